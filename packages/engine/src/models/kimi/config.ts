/**
 * The config.json of Kimi Linear and Kimi K3. K3's text model is a Kimi Linear with further keys, so one reader serves.
 * A setting that would change the output, and that we lack, is refused.
 */
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import type { DeltaShape } from '../../ops/delta-ops.ts';
import type { RoutingRule } from '../../ops/expert-ops.ts';
import type { SituBounds } from '../../ops/gate-ops.ts';
import type { Norm } from '../../ops/ops.ts';
import { parseAs } from '../../parse.ts';
import { absent, only, size, taps } from '../kit/config-fields.ts';
import { checkRule } from '../kit/mixture.ts';

const few = size.max(4096);
const count = z.int().min(0).max(4096);
const flag = z.boolean().nullish();
const layerNumbers = z.array(z.int().min(1, 'layers are counted from 1')).nullish();

const textSchema = z.object({
  model_type: z.literal('kimi_linear').optional(),
  vocab_size: size,
  hidden_size: size,
  intermediate_size: size,
  num_hidden_layers: few,
  max_position_embeddings: size.nullish(),
  model_max_length: size.nullish(),
  rms_norm_eps: z.number().nonnegative().default(1e-5),
  tie_word_embeddings: z.boolean().default(false),
  hidden_act: z.enum(['silu', 'swish', 'situ'], 'only "silu" and "situ" are supported').default('silu'),
  activation_situ_beta: z.number().positive().nullish(),
  activation_situ_linear_beta: z.number().positive().nullish(),
  attn_res_block_size: few.nullish(),
  num_nextn_predict_layers: only([0, 1], 'more than one such layer'),
  mtp_loss_scaling_factor: z.number().nonnegative().nullish(),

  linear_attn_config: z
    .object({
      kda_layers: layerNumbers,
      full_attn_layers: layerNumbers,
      num_heads: few.nullish(),
      head_dim: few.nullish(),
      short_conv_kernel_size: taps.nullish(),
      gate_lower_bound: z.number().negative().nullish(),
      use_full_rank_gate: flag,
    })
    .nullish(),

  num_attention_heads: few,
  num_key_value_heads: few.nullish(),
  q_lora_rank: size.nullish(),
  kv_lora_rank: size,
  qk_nope_head_dim: size.max(2048),
  qk_rope_head_dim: count.max(2048),
  v_head_dim: few,
  mla_use_output_gate: flag,
  mla_use_nope: only([true], 'rotating queries and keys'),
  attention_bias: only([false], 'a bias in attention'),

  first_k_dense_replace: count.default(1),
  num_experts: size.nullish(),
  num_experts_per_token: few.nullish(),
  num_shared_experts: count.nullish(),
  num_expert_group: few.nullish(),
  topk_group: few.nullish(),
  moe_renormalize: flag,
  moe_intermediate_size: size.nullish(),
  routed_scaling_factor: z.number().positive().nullish(),
  routed_expert_hidden_size: size.nullish(),
  latent_moe_use_norm: flag,
  moe_router_activation_func: only(['sigmoid'], 'a router other than "sigmoid"'),
  moe_layer_freq: only([1], 'leaving out the experts of some layers'),

  // What transformers calls some of the above.
  layer_types: z.array(z.enum(['linear_attention', 'full_attention'])).nullish(),
  mlp_layer_types: z.array(z.enum(['dense', 'sparse'])).nullish(),
  linear_num_heads: few.nullish(),
  linear_head_dim: few.nullish(),
  linear_conv_kernel_dim: taps.nullish(),
  num_local_experts: size.nullish(),
  num_experts_per_tok: few.nullish(),
  n_shared_experts: count.nullish(),
  n_group: few.nullish(),
  norm_topk_prob: flag,

  is_causal: only([true], 'attention in both directions'),
  quantization_config: absent('a quantised model'),
  per_layer_config: absent('a config for each layer'),
});

const schema = z.discriminatedUnion('model_type', [
  textSchema.extend({
    model_type: z.literal('kimi_linear'),
    architectures: z.array(z.string().endsWith('ForCausalLM', 'only causal language models are supported')).nullish(),
  }),
  z.object({
    model_type: z.literal('kimi_k3'),
    text_config: textSchema,
    quantization_config: absent('a quantised model'),
  }),
]);

type Raw = z.output<typeof textSchema>;
type Refuse = (key: string, problem: string) => never;

export interface DeltaConfig extends DeltaShape {
  floor: number | undefined;
  fullRankGate: boolean;
}

/** Multi-head latent attention. A head's key is `own` columns of its own, then `shared` that all heads have. */
export interface LatentConfig {
  heads: number;
  queryRank: number | undefined;
  rank: number;
  own: number;
  shared: number;
  value: number;
  gated: boolean;
}

export interface ExpertsConfig {
  rule: RoutingRule;
  intermediate: number;
  shared: number;
  /** The narrower width that the routed experts work in. */
  latent: { width: number; normed: boolean } | undefined;
}

/** A layer has latent attention unless it has `delta`, and one MLP unless it has `experts`. */
export interface LayerConfig {
  delta: DeltaConfig | undefined;
  experts: ExpertsConfig | undefined;
}

export interface KimiConfig {
  name: 'kimi_linear' | 'kimi_k3';
  vocabularySize: number;
  contextLength: number;
  hidden: number;
  intermediate: number;
  norm: Norm;
  tied: boolean;
  layers: LayerConfig[];
  latent: LatentConfig;
  /** Without them, the activation is SwiGLU. */
  situ: SituBounds | undefined;
  /** The layers in a block of Attention Residuals. Without it, residuals are plain sums. */
  blockSize: number | undefined;
  hasNextToken: boolean;
  nextTokenLossWeight: number;
}

/** For each layer, whether it is one of Kimi Delta Attention. */
function deltaLayers(raw: Raw, refuse: Refuse): boolean[] {
  const layers = raw.num_hidden_layers;
  if (raw.layer_types) return raw.layer_types.map((type) => type === 'linear_attention');
  const lists = raw.linear_attn_config;
  const delta = lists?.kda_layers ?? refuse('linear_attn_config.kda_layers', 'is missing');
  const full = lists?.full_attn_layers ?? refuse('linear_attn_config.full_attn_layers', 'is missing');
  const all = [...delta, ...full];
  const both = 'linear_attn_config.kda_layers and full_attn_layers';
  const rule = `They must name each of the layers 1 to ${layers} once`;
  const odd = all.find((layer, index) => layer > layers || all.indexOf(layer) < index);
  if (odd) refuse(both, `name layer ${odd}${odd > layers ? '' : ' twice'}. ${rule}`);
  return Array.from({ length: layers }, (_, index) =>
    all.includes(index + 1) ? delta.includes(index + 1) : refuse(both, `leave out layer ${index + 1}. ${rule}`),
  );
}

function deltaOf(raw: Raw, refuse: Refuse): DeltaConfig {
  const given = raw.linear_attn_config;
  return {
    heads: given?.num_heads ?? raw.linear_num_heads ?? refuse('linear_attn_config.num_heads', 'is missing'),
    size: given?.head_dim ?? raw.linear_head_dim ?? refuse('linear_attn_config.head_dim', 'is missing'),
    taps: given?.short_conv_kernel_size ?? raw.linear_conv_kernel_dim ?? 4,
    floor: given?.gate_lower_bound ?? undefined,
    fullRankGate: given?.use_full_rank_gate ?? false,
  };
}

function expertsOf(raw: Raw, refuse: Refuse): ExpertsConfig {
  const missing = (key: string): never => refuse(key, 'is missing, and some layers have experts');
  const width = raw.routed_expert_hidden_size;
  return {
    rule: {
      experts: raw.num_experts ?? raw.num_local_experts ?? missing('num_experts'),
      chosen: raw.num_experts_per_token ?? raw.num_experts_per_tok ?? missing('num_experts_per_token'),
      scoring: 'sigmoid',
      normalize: raw.moe_renormalize ?? raw.norm_topk_prob ?? true,
      scale: raw.routed_scaling_factor ?? missing('routed_scaling_factor'),
      groups: raw.num_expert_group ?? raw.n_group ?? 1,
      chosenGroups: raw.topk_group ?? 1,
    },
    intermediate: raw.moe_intermediate_size ?? missing('moe_intermediate_size'),
    shared: raw.num_shared_experts ?? raw.n_shared_experts ?? missing('num_shared_experts'),
    latent: width ? { width, normed: raw.latent_moe_use_norm ?? false } : undefined,
  };
}

function situOf(raw: Raw, refuse: Refuse): SituBounds {
  const missing = (key: string): never => refuse(key, 'is missing, and hidden_act is "situ"');
  return {
    gate: raw.activation_situ_beta ?? missing('activation_situ_beta'),
    up: raw.activation_situ_linear_beta ?? missing('activation_situ_linear_beta'),
  };
}

/** `place` names the file in errors. */
export function parseKimiConfig(json: unknown, place: string): KimiConfig {
  const parsed = parseAs(schema, json, place);
  const [raw, path] = parsed.model_type === 'kimi_k3' ? [parsed.text_config, 'text_config.'] : [parsed, ''];
  const refuse: Refuse = (key, problem) => {
    throw new InputError(`${place}: ${path}${key} ${problem}.`);
  };
  const heads = raw.num_attention_heads;
  if ((raw.num_key_value_heads ?? heads) !== heads) {
    refuse('num_key_value_heads', `is ${raw.num_key_value_heads}, but must equal num_attention_heads (${heads})`);
  }
  if (raw.mtp_loss_scaling_factor && !raw.num_nextn_predict_layers) {
    refuse('mtp_loss_scaling_factor', `is ${raw.mtp_loss_scaling_factor}, but num_nextn_predict_layers is not 1`);
  }
  for (const key of ['layer_types', 'mlp_layer_types'] as const) {
    const length = raw[key]?.length ?? raw.num_hidden_layers;
    if (length !== raw.num_hidden_layers) refuse(key, `has ${length} entries for ${raw.num_hidden_layers} layers`);
  }
  const layers = deltaLayers(raw, refuse).map((isDelta, layer): LayerConfig => {
    const isSparse = raw.mlp_layer_types ? raw.mlp_layer_types[layer] === 'sparse' : layer >= raw.first_k_dense_replace;
    return {
      delta: isDelta ? deltaOf(raw, refuse) : undefined,
      experts: isSparse ? expertsOf(raw, refuse) : undefined,
    };
  });
  const rule = layers.find(({ experts }) => experts)?.experts?.rule;
  if (rule) checkRule(rule, `${place}: ${path}num_experts, num_experts_per_token, num_expert_group and topk_group`);
  return {
    name: parsed.model_type,
    vocabularySize: raw.vocab_size,
    contextLength: raw.max_position_embeddings ?? raw.model_max_length ?? 2 ** 20,
    hidden: raw.hidden_size,
    intermediate: raw.intermediate_size,
    norm: { epsilon: raw.rms_norm_eps },
    tied: raw.tie_word_embeddings,
    layers,
    latent: {
      heads,
      queryRank: raw.q_lora_rank ?? undefined,
      rank: raw.kv_lora_rank,
      own: raw.qk_nope_head_dim,
      shared: raw.qk_rope_head_dim,
      value: raw.v_head_dim,
      gated: raw.mla_use_output_gate ?? false,
    },
    situ: raw.hidden_act === 'situ' ? situOf(raw, refuse) : undefined,
    blockSize: raw.attn_res_block_size ?? undefined,
    hasNextToken: raw.num_nextn_predict_layers === 1,
    nextTokenLossWeight: raw.mtp_loss_scaling_factor ?? 0,
  };
}
