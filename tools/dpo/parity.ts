/** Compares DPO's loss, metrics and gradient, and the advantage rules, with TRL's trainers on a small random Llama. */
import { spawnSync } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createRandom, randomInt, type TrainMode } from '@temperkit/core';
import { createRuntime, writeRandomModel } from '@temperkit/engine';
import { ADVANTAGE_RULES, type DpoPair, dpoRows, type Sequence, sequenceLogprob, sftRow } from '@temperkit/rl';
import { pythonWith, TRANSFORMERS } from '../peers.ts';

const CONFIG = {
  architectures: ['LlamaForCausalLM'],
  model_type: 'llama',
  vocab_size: 50,
  hidden_size: 32,
  intermediate_size: 48,
  num_hidden_layers: 2,
  num_attention_heads: 4,
  num_key_value_heads: 2,
  initializer_range: 0.1,
};
const MODES: Record<string, TrainMode> = { full: 'full', lora: { lora: { rank: 4, alpha: 8 } } };
const [PAIRS, BETA, GROUP_SIZE] = [8, 0.1, 6];
/** Id 0 pads TRL's batch, and id 1 ends a reply. */
const END = 1;

const random = createRandom(0);
const someIds = () =>
  Array.from({ length: randomInt(random, 1, 12) }, () => randomInt(random, 2, CONFIG.vocab_size - 1));
const sequenceOf = (prompt: number[], reply: number[]): Sequence => ({
  tokens: [...prompt, ...reply, END],
  mask: [...prompt.map(() => 0), ...reply.map(() => 1), 1],
});
const pairs = Array.from({ length: PAIRS }, () => ({ prompt: someIds(), chosen: someIds(), rejected: someIds() }));
const groups = [
  () => random(),
  () => randomInt(random, -1, 1),
  // A deviation near GRPO's epsilon, ungraded attempts, a single graded one, and equal rewards.
  () => random() * 1e-3,
  (index: number) => (index % 3 === 0 ? null : random()),
  (index: number) => (index === 0 ? 1 : null),
  () => 0.5,
].map((reward) => Array.from({ length: GROUP_SIZE }, (_, index) => reward(index)));

const python = pythonWith([...TRANSFORMERS, 'datasets', 'peft', 'trl']);
const scratch = await mkdtemp(join(tmpdir(), 'temperkit-dpo-'));
const base = join(scratch, 'base');
const runtime = createRuntime();

/** Saves a checkpoint that holds the policy's weights, and its DPO gradient as AdamW's mean. */
async function takeStep(name: string, train: TrainMode, scored: readonly DpoPair[]) {
  const model = await runtime.open({ base, train });
  const { learner } = model;
  if (!learner) throw new Error('The model has no learner.');
  // SFT on one side of each pair moves the policy from the reference, with margins of both signs.
  const warmUp = scored.map((pair, index) => sftRow(index % 3 === 0 ? pair.rejected : pair.chosen));
  for (let step = 0; step < 3; step++) {
    await learner.accumulate(warmUp);
    await learner.step({ learningRate: 0.01 });
  }
  const { rows, metrics } = await dpoRows(model, scored, BETA);
  await learner.accumulate(rows);
  await learner.step({ learningRate: 0, betas: [0, 0.9], maxGradNorm: Number.POSITIVE_INFINITY });
  await learner.save({ directory: join(scratch, name) });
  await model.close();
  return { name, metrics };
}

try {
  await writeRandomModel(base, CONFIG, { seed: 0 });
  const reference = await runtime.open({ base });
  const scored: DpoPair[] = [];
  for (const pair of pairs) {
    const [chosen, rejected] = [sequenceOf(pair.prompt, pair.chosen), sequenceOf(pair.prompt, pair.rejected)];
    const referenceChosen = await sequenceLogprob(reference, chosen);
    scored.push({ chosen, rejected, referenceChosen, referenceRejected: await sequenceLogprob(reference, rejected) });
  }
  const steps = [];
  for (const [name, train] of Object.entries(MODES)) steps.push(await takeStep(name, train, scored));
  const advantages = Object.entries(ADVANTAGE_RULES).map(([name, rule]) => [name, groups.flatMap(rule)]);
  const ours = { pairs, beta: BETA, steps, groups, advantages: Object.fromEntries(advantages) };
  await writeFile(join(scratch, 'ours.json'), JSON.stringify(ours));
  const peer = fileURLToPath(new URL('peer.py', import.meta.url));
  process.exitCode = spawnSync(python, [peer, scratch], { stdio: 'inherit' }).status ?? 1;
} finally {
  await runtime.close();
  await rm(scratch, { recursive: true });
}
