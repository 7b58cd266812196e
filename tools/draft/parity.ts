/** Compares a saved head, its unrolled loss and that loss's gradient with PyTorch, which reads the folder as vLLM does. */
import { spawnSync } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createRandom, randomInt } from '@temperkit/core';
import { createRuntime, writeRandomModel } from '@temperkit/engine';
import { sftRow } from '@temperkit/rl';
import { pythonWith, TRANSFORMERS } from '../peers.ts';

const CONFIG = {
  architectures: ['LlamaForCausalLM'],
  model_type: 'llama',
  vocab_size: 50,
  hidden_size: 32,
  intermediate_size: 48,
  num_hidden_layers: 9,
  num_attention_heads: 4,
  num_key_value_heads: 2,
  initializer_range: 0.25,
  rope_theta: 300,
  rope_scaling: { rope_type: 'linear', factor: 2 },
};
const [PROMPT_TOKENS, TOKENS] = [5, 24];

const python = pythonWith(TRANSFORMERS);
const scratch = await mkdtemp(join(tmpdir(), 'temperkit-draft-'));
const runtime = createRuntime();
try {
  const base = join(scratch, 'target');
  await writeRandomModel(base, CONFIG, { seed: 0 });
  const random = createRandom(0);
  const tokens = Array.from({ length: TOKENS }, () => randomInt(random, 0, CONFIG.vocab_size - 1));
  const rows = [sftRow({ tokens, mask: tokens.map((_, index) => Number(index >= PROMPT_TOKENS)) })];
  const vocabulary = [...new Array(CONFIG.vocab_size).keys()].filter((id) => id % 5 !== 1);
  const { learner } = await runtime.trainDraft({ base, vocabulary });
  if (!learner) throw new Error('The model has no learner.');

  // A few steps move every weight from its start. The last moves none, and leaves the gradient as AdamW's mean.
  let logprobs: number[] = [];
  for (const learningRate of [0.02, 0.02, 0.02, 0]) {
    logprobs = (await learner.accumulate(rows)).flatMap((row) => [...row.logprobs]);
    await learner.step({ learningRate, betas: [0, 0.9], maxGradNorm: Number.POSITIVE_INFINITY });
  }
  await learner.save({ directory: join(scratch, 'draft') });
  await writeFile(join(scratch, 'row.json'), JSON.stringify({ tokens, first: PROMPT_TOKENS, logprobs }));
  const peer = fileURLToPath(new URL('peer.py', import.meta.url));
  process.exitCode = spawnSync(python, [peer, scratch], { stdio: 'inherit' }).status ?? 1;
} finally {
  await runtime.close();
  await rm(scratch, { recursive: true });
}
