/** The families whose layers carry a state, in llama.cpp's terms. */
import { at } from '@temperkit/core';
import { type LatentConfig, parseKimiConfig } from '../models/kimi/config.ts';
import { readQwen35 } from '../models/qwen3-5.ts';
import { decoder, type Family, sizesOf } from './settings.ts';
import { type Edit, indices, mapped, type View, withTaps } from './tensors.ts';

const negativeRates = (logRates: Float32Array): Float32Array => logRates.map((log) => -Math.exp(log));

const QWEN_NAMES = {
  post_attention_layernorm: 'post_attention_norm',
  in_proj_qkv: 'attn_qkv',
  in_proj_z: 'attn_gate',
  in_proj_a: 'ssm_alpha',
  in_proj_b: 'ssm_beta',
  conv1d: 'ssm_conv1d',
  'linear_attn.norm': 'ssm_norm',
  out_proj: 'ssm_out',
};

export const qwen35: Family = (json, place, refuse) => {
  const { raw, config, attends } = readQwen35(json, place);
  const { linear_num_value_heads: heads, linear_num_key_heads: keyHeads, linear_key_head_dim: size } = raw;
  const [taps, interval] = [raw.linear_conv_kernel_dim, attends.indexOf(true) + 1];
  if (raw.attention_bias) refuse('a qwen3_5 with attention_bias');
  if (interval < 2 || attends.some((has, layer) => has !== ((layer + 1) % interval === 0))) {
    refuse('layer_types in which full attention does not come at an interval');
  }
  // In transformers, neighbouring heads share a key. In llama.cpp, the heads take the keys in turn.
  const source = (index: number, unit: number): number => {
    const head = Math.floor(index / unit);
    return index + unit * ((head % keyHeads) * (heads / keyHeads) + Math.floor(head / keyHeads) - head);
  };
  /** The heads are the last rows, `unit` for each. */
  const reordered =
    (unit: number) =>
    (whole: View): View => {
      const [count, first] = [at(whole.shape, 0), at(whole.shape, 0) - heads * unit];
      return { ...whole, rows: indices(count, (row) => (row < first ? row : first + source(row - first, unit))) };
    };
  const [width, pairs] = [heads * size, config.rotation.width / 2];
  const byColumn = (values: Float32Array): Float32Array =>
    values.map((_, i) => at(values, i - (i % width) + source(i % width, size)));
  const norms = ['output', 'attn', 'attn_q', 'attn_k', 'post_attention'];
  return decoder('qwen35', config, refuse, {
    settings: {
      full_attention_interval: interval,
      // The sections of multimodal RoPE all turn alike for text. They take the pairs in turn, and must cover them all.
      'rope.dimension_sections': Int32Array.of(...indices(3, (first) => Math.ceil((pairs - first) / 3)), 0),
      'ssm.conv_kernel': taps,
      'ssm.state_size': size,
      'ssm.group_count': keyHeads,
      'ssm.time_step_rank': heads,
      'ssm.inner_size': width,
    },
    names: QWEN_NAMES,
    edits: {
      ...Object.fromEntries(norms.map((norm) => [`${norm}_norm`, mapped((gain) => 1 + gain)])),
      attn_qkv: reordered(size),
      attn_gate: reordered(size),
      ssm_alpha: reordered(1),
      ssm_beta: reordered(1),
      ssm_dt: reordered(1),
      ssm_a: (whole) => ({ ...reordered(1)(whole), change: negativeRates }),
      ssm_conv1d: (whole) => withTaps(taps)(reordered(size * taps)(whole)),
      ssm_out: (whole) => (heads === keyHeads ? whole : { ...whole, change: byColumn }),
    },
  });
};

const KIMI_NAMES = {
  q_conv1d: 'ssm_conv1d_q',
  k_conv1d: 'ssm_conv1d_k',
  v_conv1d: 'ssm_conv1d_v',
  f_a_proj: 'ssm_f_a',
  f_b_proj: 'ssm_f_b',
  g_a_proj: 'ssm_g_a',
  g_b_proj: 'ssm_g_b',
  b_proj: 'ssm_beta',
  o_norm: 'ssm_norm',
  kv_a_proj_with_mqa: 'attn_kv_a_mqa',
  kv_a_layernorm: 'attn_kv_a_norm',
  kv_b_proj: 'attn_kv_b',
};
const SIGMOID_ROUTER = 2;

/** llama.cpp caches the latent. It takes each head's rows for keys, transposed, apart from those for values. */
const keysAndValues =
  ({ heads, rank, own, value }: LatentConfig): Edit =>
  ({ name }) => {
    const rowsOf = (first: number, count: number): number[] =>
      indices(heads * count, (row) => Math.floor(row / count) * (own + value) + first + (row % count));
    const each = own * rank;
    const transposed = (values: Float32Array): Float32Array =>
      values.map((_, i) => at(values, i - (i % each) + (i % own) * rank + Math.floor((i % each) / own)));
    return [
      { name: name.replace('kv_b', 'k_b'), shape: [heads, rank, own], rows: rowsOf(0, own), change: transposed },
      { name: name.replace('kv_b', 'v_b'), shape: [heads, value, rank], rows: rowsOf(own, value) },
    ];
  };

export const kimiLinear: Family = (json, place, refuse) => {
  const config = parseKimiConfig(json, place);
  const { layers, latent } = config;
  const dense = layers.findIndex(({ experts }) => experts);
  const experts = layers[dense]?.experts ?? refuse('a kimi_linear without experts');
  const delta = layers.find((layer) => layer.delta)?.delta ?? refuse('a kimi_linear without kda_layers');
  const { rule } = experts;
  const lacking = {
    tie_word_embeddings: config.tied,
    q_lora_rank: latent.queryRank,
    mla_use_output_gate: latent.gated,
    gate_lower_bound: delta.floor,
    use_full_rank_gate: delta.fullRankGate,
    attn_res_block_size: config.blockSize,
    routed_expert_hidden_size: experts.latent,
    'hidden_act "situ"': config.situ,
    'groups of experts': rule.chosenGroups < rule.groups,
    'moe_renormalize false': !rule.normalize,
    'no shared expert': experts.shared === 0,
    'a dense layer after the first experts': layers.slice(dense).some((layer) => !layer.experts),
    'other numbers of heads in KDA and MLA': delta.heads !== latent.heads,
  };
  for (const [what, has] of Object.entries(lacking)) if (has) refuse(`a kimi_linear with ${what}`);
  const taps = withTaps(delta.taps, [1]);
  return {
    architecture: 'kimi-linear',
    settings: {
      ...sizesOf({ ...config, layers: layers.length }),
      'attention.head_count': latent.heads,
      'attention.head_count_kv': Int32Array.from(layers, (layer) => (layer.delta ? 0 : 1)),
      'attention.kv_lora_rank': latent.rank,
      'attention.key_length': latent.rank + latent.shared,
      'attention.value_length': latent.rank,
      'attention.key_length_mla': latent.own + latent.shared,
      'attention.value_length_mla': latent.value,
      'rope.dimension_count': latent.shared,
      'ssm.conv_kernel': delta.taps,
      'kda.head_dim': delta.size,
      leading_dense_block_count: dense,
      expert_count: rule.experts,
      expert_used_count: rule.chosen,
      expert_shared_count: experts.shared,
      expert_feed_forward_length: experts.intermediate,
      expert_weights_scale: { float32: rule.scale },
      expert_gating_func: SIGMOID_ROUTER,
    },
    names: KIMI_NAMES,
    edits: {
      ssm_conv1d_q: taps,
      ssm_conv1d_k: taps,
      ssm_conv1d_v: taps,
      ssm_a: (whole) => ({ ...whole, shape: [delta.heads, 1], change: negativeRates }),
      attn_kv_b: keysAndValues(latent),
    },
  };
};
