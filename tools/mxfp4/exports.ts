/**
 * Checks that transformers loads our MXFP4 exports, agrees with the models that they came from, and trains to the same:
 * `npm run mxfp4:exports -- [--model NAME_OR_FOLDER]`. A model that is named is also quantised and compared.
 */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { at, createRandom, type OpenOptions, randomInt } from '@temperkit/core';
import { createRuntime, writeRandomModel } from '@temperkit/engine';
import { z } from 'zod';
import { type Case, checkAgainstTransformers, exportedCase, inPython, report, STEPS } from '../parity/compare.ts';
import { pythonWith, TRANSFORMERS } from '../peers.ts';

const SHARED = {
  ...{ vocab_size: 67, hidden_size: 64, intermediate_size: 96, num_hidden_layers: 3, max_position_embeddings: 64 },
  ...{ num_attention_heads: 2, num_key_value_heads: 2, initializer_range: 0.15, tie_word_embeddings: false },
};
const MODELS = {
  Llama: { ...SHARED, model_type: 'llama', mlp_bias: true },
  'Qwen3-MoE': {
    ...{ ...SHARED, model_type: 'qwen3_moe', head_dim: 32, mlp_only_layers: [1] },
    ...{ num_experts: 6, num_experts_per_tok: 2, moe_intermediate_size: 32 },
  },
  GraniteMoE: { ...SHARED, model_type: 'granitemoe', num_local_experts: 4, attention_multiplier: 0.2 },
};
const WIDE_HEADS = { ...SHARED, head_dim: 32, pad_token_id: null };
/** Only their exports are checked. */
const OTHER_FAMILIES = {
  'Granite 4': {
    ...{ ...SHARED, model_type: 'granitemoehybrid', num_local_experts: 0, shared_intermediate_size: 64 },
    ...{ layer_types: ['attention', 'attention', 'attention'], mamba_n_heads: 8, attention_multiplier: 0.2 },
  },
  'Qwen3.5': {
    ...{ ...WIDE_HEADS, model_type: 'qwen3_5_text', full_attention_interval: 2 },
    ...{ linear_num_key_heads: 1, linear_num_value_heads: 2, linear_key_head_dim: 32, linear_value_head_dim: 32 },
  },
  'Gemma 3': { ...WIDE_HEADS, model_type: 'gemma3_text', sliding_window: 8 },
  LFM2: { ...WIDE_HEADS, model_type: 'lfm2', full_attn_idxs: [1] },
  SmolLM3: { ...WIDE_HEADS, model_type: 'smollm3', bos_token_id: 1, eos_token_id: 2 },
  Mistral: { ...WIDE_HEADS, model_type: 'mistral', sliding_window: 8 },
  'Phi-3': { ...WIDE_HEADS, model_type: 'phi3', eos_token_id: 2 },
};
const LEARNING_RATE = 3e-3;
const AFTERWARDS = 'quantised afterwards';
const WAYS: Record<string, Pick<OpenOptions, 'train' | 'qat'>> = {
  [AFTERWARDS]: { qat: true },
  'full QAT': { train: 'full', qat: { scaleRule: 'floor' } },
  'QAT with LoRA': { train: { lora: { rank: 4 } }, qat: { weights: 'mlp' } },
};

const { model: named } = parseArgs({ options: { model: { type: 'string' } } }).values;
const python = pythonWith([...TRANSFORMERS, 'compressed-tensors']);
process.chdir(process.env.INIT_CWD ?? '.');
const random = createRandom(1);
const tokens = Array.from({ length: 40 }, () => randomInt(random, 3, SHARED.vocab_size - 1));
const runtime = createRuntime();
const scratch = await mkdtemp(join(tmpdir(), 'temperkit-mxfp4-'));

async function caseOf(name: string, options: OpenOptions, shardBytes: number): Promise<Case> {
  return {
    name,
    ...(await exportedCase(runtime, scratch, { ...options, tokens, learningRate: LEARNING_RATE, shardBytes })),
  };
}

/** Both sides start from f32, since we would serve a 16-bit model's new weights rounded. */
async function compareTraining(): Promise<void> {
  const trained = [];
  for (const [name, config] of Object.entries(MODELS)) {
    const base = join(scratch, `${config.model_type}-f32`);
    await writeRandomModel(base, config, { seed: 0, dtype: 'f32' });
    const { ours } = await caseOf(name, { base, train: 'full', qat: true }, 5e4);
    const quantized = config.model_type === 'llama' ? 'mlp.*weight' : 'experts';
    trained.push({
      name,
      ours,
      job: { directory: base, tokens, steps: STEPS, learningRate: LEARNING_RATE, quantized },
    });
  }
  const jobs = trained.map(({ job }) => job);
  const theirs = z.array(z.array(z.number())).parse(inPython(python, '../mxfp4/straight_through.py', jobs));
  for (const [index, { name, ours }] of trained.entries())
    report(`${name}, after ${STEPS} steps of our QAT and of PyTorch's`, ours, at(theirs, index));
}

try {
  const cases: Case[] = [];
  for (const [name, config] of Object.entries({ ...MODELS, ...OTHER_FAMILIES })) {
    const base = join(scratch, config.model_type);
    await writeRandomModel(base, config, { seed: 0, dtype: 'bf16' });
    for (const [way, options] of Object.entries(WAYS))
      cases.push(await caseOf(`${name}, ${way}`, { base, ...options }, 5e4));
  }
  if (named) cases.push(await caseOf(`${named}, ${AFTERWARDS}`, { base: named, qat: true }, 1e8));
  checkAgainstTransformers(python, cases);
  await compareTraining();
} finally {
  await runtime.close();
  await rm(scratch, { recursive: true });
}
