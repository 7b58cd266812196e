/** What both sides of the race do. Speed does not depend on the values, so the weights are random. */
import type { Row } from '@temperkit/core';
import { sftRow } from '@temperkit/rl';

/** Qwen3-1.7B's. */
const CONFIG = {
  architectures: ['Qwen3ForCausalLM'],
  model_type: 'qwen3',
  vocab_size: 151_936,
  hidden_size: 2048,
  intermediate_size: 6144,
  num_hidden_layers: 28,
  num_attention_heads: 16,
  num_key_value_heads: 8,
  head_dim: 128,
  max_position_embeddings: 4096,
  rms_norm_eps: 1e-6,
  rope_theta: 1e6,
  tie_word_embeddings: true,
  torch_dtype: 'bfloat16',
};

const FULL = { config: CONFIG, promptTokens: 256, newTokens: 256, batch: 64, rows: 4, rowTokens: 2048 };
const TINY = { vocab_size: 256, hidden_size: 64, intermediate_size: 128, num_hidden_layers: 2, head_dim: 8 };
const REHEARSAL = { config: { ...CONFIG, ...TINY }, promptTokens: 8, newTokens: 6, batch: 3, rows: 2, rowTokens: 24 };

/** Emulated, the whole of `smoke` would take hours. This goes once through each kind of stage, and learns nothing. */
export const SMOKE_REHEARSAL = [
  ...['domains.office=', 'domains.coding=', 'sft.maxSteps=2', 'sft.batchSize=2', 'eval.tasks=2'],
  ...['rollouts.groups=2', 'rollouts.groupSize=2', 'rollouts.maxTokens=4', 'draft.prompts=4', 'draft.epochs=1'],
  ...[
    'rl.steps=1',
    'rl.annealSteps=0',
    'rl.budgetSamples=1',
    'rl.validationTasks=2',
    'rl.efforts.high=',
    'rl.efforts.low=',
  ],
  ...['mopd.steps=1', 'mopd.groups=2'],
];

export const workloadsOn = (isEmulated: boolean): typeof FULL => (isEmulated ? REHEARSAL : FULL);

/** It trains every token but the first. */
export const rowOf = (tokens: readonly number[]): Row =>
  sftRow({ tokens, mask: tokens.map((_, index) => Number(index > 0)) });
