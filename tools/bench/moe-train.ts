import { join } from 'node:path';
import { writeRandomModel } from '@temperkit/engine';
import type { Comparison } from './comparison.ts';
import { compare } from './measure.ts';
import type { Workload } from './workloads.ts';

const SHARED = {
  architectures: ['Qwen3MoeForCausalLM'],
  model_type: 'qwen3_moe',
  vocab_size: 512,
  intermediate_size: 256,
  num_hidden_layers: 4,
  num_attention_heads: 4,
  norm_topk_prob: true,
  max_position_embeddings: 1024,
  tie_word_embeddings: false,
};

function training(name: string, shape: object, batch: Pick<Workload, 'prompts' | 'promptTokens'>): Comparison {
  const workload: Workload = {
    name,
    kind: 'train',
    ...batch,
    attempts: 1,
    newTokens: 0,
    vocabulary: SHARED.vocab_size,
  };
  return {
    name,
    async run(context) {
      const model = join(context.scratch, name);
      await writeRandomModel(model, { ...SHARED, ...shape }, { seed: 0, dtype: 'bf16' });
      return compare(workload, ['transformers'], { ...context, model });
    },
  };
}

/** Four layers of Qwen3-30B-A3B at an eighth of their width, on the batch of `train`. */
export const moeTrain = training(
  'moe-train',
  {
    hidden_size: 256,
    num_key_value_heads: 1,
    head_dim: 128,
    num_experts: 128,
    num_experts_per_tok: 8,
    moe_intermediate_size: 96,
  },
  { prompts: 1, promptTokens: 512 },
);

/** Fewer experts and a larger batch, so that an expert has eight times the tokens and costs a peer less overhead. */
export const moeTrainMini = training(
  'moe-train-mini',
  {
    hidden_size: 128,
    num_key_value_heads: 2,
    head_dim: 32,
    num_experts: 32,
    num_experts_per_tok: 4,
    moe_intermediate_size: 64,
  },
  { prompts: 16, promptTokens: 128 },
);
