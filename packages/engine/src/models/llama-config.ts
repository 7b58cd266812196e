/** The config.json of Llama, Qwen2, Qwen3 and Qwen3-MoE. A setting that we lack and that matters is refused. */
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import type { Heads } from '../ops/ops.ts';
import { parseAs } from '../parse.ts';
import { absent, only, size } from './config-fields.ts';
import { checkRule, type Mixture } from './mixture.ts';
import { type RopeConfig, ropeSchema } from './rope.ts';

export const LLAMA_FAMILY = ['llama', 'qwen2', 'qwen3', 'qwen3_moe'] as const;

const settings = z.record(z.string(), z.unknown()).nullish();

const schema = z.object({
  model_type: z.enum(LLAMA_FAMILY),
  architectures: z.array(z.string().endsWith('ForCausalLM', 'only causal language models are supported')).nullish(),
  vocab_size: size,
  hidden_size: size,
  intermediate_size: size,
  num_hidden_layers: size.max(4096),
  num_attention_heads: size.max(4096),
  num_key_value_heads: size.nullish(),
  head_dim: size.max(4096).nullish(),
  max_position_embeddings: size.nullish(),
  original_max_position_embeddings: size.nullish(),
  rms_norm_eps: z.number().nonnegative().default(1e-6),
  tie_word_embeddings: z.boolean().default(false),
  attention_bias: z.boolean().default(false),
  mlp_bias: z.boolean().default(false),
  rope_theta: z.number().positive().nullish(),
  rope_scaling: settings,
  rope_parameters: settings,
  sliding_window: size.nullish(),
  use_sliding_window: only([false], 'sliding-window attention'),
  layer_types: z.array(z.literal('full_attention', 'only "full_attention" is supported')).nullish(),
  hidden_act: only(['silu', 'swish'], 'an activation other than "silu"'),
  partial_rotary_factor: only([1], 'rotating part of a head'),
  rope_interleaved: only([false], 'interleaved rotation'),
  is_causal: only([true], 'attention in both directions'),
  quantization_config: absent('a quantised model'),
  dual_chunk_attention_config: absent('dual chunk attention'),
  per_layer_config: absent('a config for each layer'),
  auto_map: absent('a model with its own Python code'),
});

const expertCount = z.int().min(0).max(65_536);
const expertsSchema = z.object({
  // Published configs have the first, and transformers 5 saves the second.
  num_experts: expertCount.nullish(),
  num_local_experts: expertCount.nullish(),
  num_experts_per_tok: size.default(8),
  moe_intermediate_size: size.default(768),
  norm_topk_prob: z.boolean().default(false),
  decoder_sparse_step: size.default(1),
  mlp_only_layers: z.array(z.int()).nullish(),
});

export interface LlamaConfig {
  name: (typeof LLAMA_FAMILY)[number];
  vocabularySize: number;
  contextLength: number;
  layers: number;
  hidden: number;
  intermediate: number;
  heads: Heads;
  epsilon: number;
  rope: RopeConfig;
  tied: boolean;
  headNorm: boolean;
  bias: { qkv: boolean; out: boolean; mlp: boolean };
  /** By layer. A layer without one has a dense MLP. */
  mixtures: readonly (Mixture | undefined)[];
  /**
   * What these are multiplied by, if not 1. `scores` is beside the usual 1/√(head size). `sublayers` is for the outputs
   * of attention and of dense MLPs, which must then have no bias.
   */
  scales?: Record<'embeddings' | 'scores' | 'sublayers' | 'logits', number>;
}

function parseMixtures(json: unknown, place: string, layers: number, hidden: number): (Mixture | undefined)[] {
  const raw = parseAs(expertsSchema, json, place);
  const experts = raw.num_experts ?? raw.num_local_experts ?? 128;
  if (experts !== (raw.num_local_experts ?? experts)) {
    throw new InputError(`${place}: num_experts is ${experts}, but num_local_experts is ${raw.num_local_experts}.`);
  }
  if (experts === 0) return [];
  const rule: Mixture['rule'] = {
    experts,
    chosen: raw.num_experts_per_tok,
    scoring: 'softmax',
    normalize: raw.norm_topk_prob,
    scale: 1,
    groups: 1,
    chosenGroups: 1,
  };
  checkRule(rule, `${place}: num_experts_per_tok`);
  const tensors = { gate: 'gate_proj', up: 'up_proj', down: 'down_proj' };
  const shape = { rule, hidden, width: hidden, intermediate: raw.moe_intermediate_size, tensors };
  return Array.from({ length: layers }, (_, layer) => {
    const sparse = (layer + 1) % raw.decoder_sparse_step === 0 && !raw.mlp_only_layers?.includes(layer);
    return sparse ? { prefix: `model.layers.${layer}.mlp.`, ...shape } : undefined;
  });
}

/** Defaults are those of transformers. `place` names the file in errors. */
export function parseLlamaConfig(json: unknown, place: string): LlamaConfig {
  const raw = parseAs(schema, json, place);
  const name = raw.model_type;
  const queries = raw.num_attention_heads;
  const keys = raw.num_key_value_heads ?? queries;
  const headSize = raw.head_dim ?? (name === 'qwen3' ? 128 : Math.floor(raw.hidden_size / queries));
  const contextLength = raw.max_position_embeddings ?? (name === 'llama' ? 2048 : 32768);
  if (queries % keys !== 0) {
    throw new InputError(`${place}: num_attention_heads (${queries}) is no multiple of num_key_value_heads (${keys}).`);
  }
  if (headSize === 0 || headSize % 2 !== 0)
    throw new InputError(`${place}: head_dim is ${headSize}, but must be even.`);
  // Qwen's window is off unless use_sliding_window is set.
  if (name === 'llama' && raw.sliding_window && raw.sliding_window < contextLength) {
    throw new InputError(
      `${place}: sliding_window is ${raw.sliding_window}: sliding-window attention is not supported.`,
    );
  }

  const ropeKey = raw.rope_scaling ? 'rope_scaling' : 'rope_parameters';
  const { type, ...given } = raw[ropeKey] ?? {};
  const ropeType = given.rope_type ?? type ?? 'default';
  const originalLength =
    raw.original_max_position_embeddings ?? given.original_max_position_embeddings ?? contextLength;
  const original =
    ropeType === 'yarn' || ropeType === 'llama3' ? { original_max_position_embeddings: originalLength } : {};
  const ropeSettings = { rope_theta: raw.rope_theta ?? 10_000, ...given, ...original, rope_type: ropeType };
  const rope = parseAs(ropeSchema, ropeSettings, `${place}: ${ropeKey}`);
  // YaRN is usually switched on by adding rope_scaling alone, with max_position_embeddings left as it was.
  const stretched = rope.rope_type === 'yarn' ? Math.floor(rope.factor * rope.original_max_position_embeddings) : 0;

  const attentionBias = name !== 'qwen2' && raw.attention_bias;
  return {
    name,
    vocabularySize: raw.vocab_size,
    contextLength: Math.max(contextLength, stretched),
    layers: raw.num_hidden_layers,
    hidden: raw.hidden_size,
    intermediate: raw.intermediate_size,
    heads: { queries, keys, size: headSize },
    epsilon: raw.rms_norm_eps,
    rope,
    tied: raw.tie_word_embeddings,
    headNorm: name === 'qwen3' || name === 'qwen3_moe',
    bias: { qkv: name === 'qwen2' || attentionBias, out: attentionBias, mlp: name === 'llama' && raw.mlp_bias },
    mixtures: name === 'qwen3_moe' ? parseMixtures(json, place, raw.num_hidden_layers, raw.hidden_size) : [],
  };
}
