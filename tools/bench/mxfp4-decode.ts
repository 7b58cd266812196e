import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { at } from '@temperkit/core';
import { createRuntime, writeRandomModel } from '@temperkit/engine';
import type { Comparison } from './comparison.ts';
import { measure } from './measure.ts';
import type { SideName } from './side.ts';
import type { Workload } from './workloads.ts';

/** 634M weights, 1.27 GB in bf16. A token reads 176M, of which 151M (85.6%) are routed experts. */
const CONFIG = {
  architectures: ['Qwen3MoeForCausalLM'],
  model_type: 'qwen3_moe',
  vocab_size: 2048,
  hidden_size: 2048,
  intermediate_size: 6144,
  num_hidden_layers: 4,
  num_attention_heads: 8,
  num_key_value_heads: 2,
  head_dim: 128,
  num_experts: 32,
  num_experts_per_tok: 8,
  moe_intermediate_size: 768,
  norm_topk_prob: true,
  max_position_embeddings: 1024,
  rms_norm_eps: 1e-6,
  rope_theta: 1e6,
  tie_word_embeddings: false,
};

/** A prime, so that no two rows of a matrix are alike. */
const PERIOD = 65521;

const WORKLOAD: Workload = {
  name: 'mxfp4-decode',
  kind: 'decode',
  prompts: 1,
  promptTokens: 32,
  attempts: 1,
  newTokens: 128,
  vocabulary: CONFIG.vocab_size,
};

async function writePackedModel(directory: string): Promise<void> {
  console.error(`${WORKLOAD.name}: writing and quantising the model`);
  const [base, runtime] = [`${directory}-bf16`, createRuntime()];
  await writeRandomModel(base, CONFIG, { seed: 0, dtype: 'bf16', period: PERIOD });
  await runtime.export({ base, directory, qat: true }).finally(runtime.close);
  await rm(base, { recursive: true });
}

/** All sides read one export, so they have the same values. Our bf16 side unpacks it as it loads. */
export const mxfp4Decode: Comparison = {
  name: WORKLOAD.name,
  async run({ scratch, threads, repeats, peers }) {
    const model = join(scratch, WORKLOAD.name);
    await writePackedModel(model);
    const sides: SideName[] = ['temperkit', 'temperkit in bf16', ...(peers ? (['llama.cpp'] as const) : [])];
    const measurements = await measure(WORKLOAD, sides, { model, scratch, threads, repeats });
    const ours = at(measurements, 0);
    return measurements.slice(1).map((peer) => ({
      name: WORKLOAD.name,
      ours: ours.rate,
      peer: peer.rate,
      peerName: peer.side,
      unit: 'tokens/s',
      ratio: ours.rate / peer.rate,
      details: { ours, peer },
    }));
  },
};
