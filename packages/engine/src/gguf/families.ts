/** Each family in llama.cpp's terms. Those with a recurrent state are in `recurrent.ts`. */
import { at } from '@temperkit/core';
import { readGemma3 } from '../models/gemma3.ts';
import { graniteSchema } from '../models/granite.ts';
import { hybridSchema, moeSchema } from '../models/granite-moe.ts';
import { type DecoderConfig, readDecoder } from '../models/kit/config.ts';
import { textSection } from '../models/kit/wrapper.ts';
import { readLfm2 } from '../models/lfm2.ts';
import { parseLlamaConfig } from '../models/llama.ts';
import { readMistral } from '../models/mistral.ts';
import { readPhi3 } from '../models/phi3.ts';
import { parseMixtures } from '../models/qwen3-moe.ts';
import { readSmollm3 } from '../models/smollm3.ts';
import type { Metadata } from './file.ts';
import { kimiLinear, qwen35 } from './recurrent.ts';
import { decoder, type Family, type Mapping, type Refuse } from './settings.ts';
import { type Edit, indices, mapped, withTaps } from './tensors.ts';

/** llama.cpp's Llama and its kin rotate neighbouring rows of a head, where transformers pairs its two halves. */
function interleaved({ heads: { size } }: DecoderConfig): Record<string, Edit> {
  const edit: Edit = (whole) => ({
    ...whole,
    rows: indices(at(whole.shape, 0), (row) => row - (row % size) + ((row % size) >> 1) + (row % 2) * (size / 2)),
  });
  return { attn_q: edit, attn_k: edit };
}

/** Parts a matrix of gates and then ups, or a stack of such. */
const gateAndUp: Edit = ({ name, shape }) => {
  const [experts, half] = [shape.length === 3 ? at(shape, 0) : 1, at(shape, shape.length - 2) / 2];
  return ['gate', 'up'].map((part, which) => ({
    name: name.replace('gate_up', part),
    shape: shape.with(-2, half),
    rows: indices(experts * half, (row) => row + (Math.floor(row / half) + which) * half),
  }));
};

function requireFullHeads({ name, heads, hidden }: DecoderConfig, refuse: Refuse): void {
  if (heads.queries * heads.size !== hidden) refuse(`a ${name} whose heads do not add up to hidden_size`);
}

const llama: Family = (json, place, refuse) => {
  const config = parseLlamaConfig(json, place);
  return decoder('llama', config, refuse, { edits: interleaved(config) });
};

const qwen: Family = (json, place, refuse) => {
  const config = parseLlamaConfig(json, place);
  if (config.headNorm && config.attentionBias) refuse(`a ${config.name} with attention_bias`);
  if (config.name !== 'qwen3_moe') return decoder(config.name, config, refuse);
  const mixtures = parseMixtures(json, place, config);
  const [first] = mixtures;
  if (!first || mixtures.includes(undefined)) return refuse('a mixture with dense layers');
  if (!first.rule.normalize) refuse('a mixture without norm_topk_prob');
  const { rule, intermediate } = first;
  const settings = {
    expert_count: rule.experts,
    expert_used_count: rule.chosen,
    expert_feed_forward_length: intermediate,
  };
  return decoder('qwen3moe', config, refuse, { settings });
};

const mistral: Family = (json, place, refuse) => {
  const { raw, config } = readMistral(json, place);
  const window = raw.layer_types?.includes('sliding_attention') === false ? null : raw.sliding_window;
  return decoder('llama', config, refuse, { window, edits: interleaved(config) });
};

const smollm3: Family = (json, place, refuse) => {
  const { raw, config, rotates } = readSmollm3(json, place);
  if (raw.attention_bias || raw.mlp_bias) refuse('a smollm3 with attention_bias or mlp_bias');
  if (rotates.some((has, layer) => has === (layer % 4 === 3))) refuse('no_rope_layers other than every fourth');
  return decoder('smollm3', config, refuse, { edits: interleaved(config) });
};

const phi3: Family = (json, place, refuse) => {
  const { raw, config } = readPhi3(json, place);
  requireFullHeads(config, refuse);
  const names = { qkv_proj: 'attn_qkv', gate_up_proj: 'ffn_up' };
  return decoder('phi3', config, refuse, { window: raw.sliding_window, names });
};

const GRANITE_NAMES = {
  'router.layer': 'ffn_gate_inp',
  'block_sparse_moe.input_linear': 'ffn_gate_up_exps',
  'block_sparse_moe.output_linear': 'ffn_down_exps',
};

type GraniteKeys = typeof graniteSchema.shape;
type Granite = Record<Extract<keyof GraniteKeys, `${string}_multiplier` | 'logits_scaling'>, number> &
  Partial<Record<'num_local_experts' | 'num_experts_per_tok', number>>;

function graniteOf({ raw, config }: { raw: Granite; config: DecoderConfig }, refuse: Refuse, own?: Metadata): Mapping {
  const { num_local_experts: experts, num_experts_per_tok: chosen = 0 } = raw;
  const shared = experts ? '_shexp' : '';
  return decoder(experts ? 'granitemoe' : 'granite', config, refuse, {
    settings: {
      embedding_scale: { float32: raw.embedding_multiplier },
      'attention.scale': { float32: raw.attention_multiplier },
      residual_scale: { float32: raw.residual_multiplier },
      logit_scale: { float32: raw.logits_scaling },
      ...(experts && { expert_count: experts, expert_used_count: chosen }),
      ...own,
    },
    names: { ...GRANITE_NAMES, input_linear: `ffn_gate_up${shared}`, output_linear: `ffn_down${shared}` },
    edits: { ...interleaved(config), ffn_gate_up_exps: gateAndUp, [`ffn_gate_up${shared}`]: gateAndUp },
  });
}

const graniteHybrid: Family = (json, place, refuse) => {
  const read = readDecoder(hybridSchema, json, place);
  const { num_local_experts: experts, shared_intermediate_size: shared, position_embedding_type: positions } = read.raw;
  return graniteOf(read, refuse, {
    [experts ? 'expert_shared_feed_forward_length' : 'feed_forward_length']: shared,
    // Granite's loader reads this as whether there is RoPE at all.
    'rope.scaling.finetuned': positions === 'rope',
  });
};

const GEMMA_27B_LAYERS = 62;

const gemma3: Family = (json, place, refuse) => {
  const { raw, config, slides, localRope } = readGemma3(json, place);
  const { hidden, heads, layers, rope } = config;
  if (raw.attention_bias) refuse('a gemma3 with attention_bias');
  // llama.cpp could take another period, but Ollama would silently keep to this one.
  if (slides.some((has, layer) => has === (layer % 6 === 5))) refuse('full attention other than in every sixth layer');
  if (localRope.rope_type !== 'default' || rope.rope_type === 'yarn') refuse('a gemma3 with such a RoPE scaling');
  // llama.cpp has no setting for the scale of the queries, so their norm's gains make up the difference.
  const assumed = layers === GEMMA_27B_LAYERS ? Math.floor(hidden / heads.queries) : heads.size;
  const scale = Math.sqrt(assumed / raw.query_pre_attn_scalar);
  const norms = ['output', 'attn', 'attn_k', 'post_attention', 'ffn', 'post_ffw'];
  return decoder('gemma3', config, refuse, {
    settings: {
      'attention.sliding_window': raw.sliding_window,
      'rope.freq_base_swa': { float32: localRope.rope_theta },
      // Ollama's name for it.
      'rope.local.freq_base': { float32: localRope.rope_theta },
    },
    names: {
      post_attention_layernorm: 'post_attention_norm',
      pre_feedforward_layernorm: 'ffn_norm',
      post_feedforward_layernorm: 'post_ffw_norm',
    },
    edits: {
      ...Object.fromEntries(norms.map((norm) => [`${norm}_norm`, mapped((gain) => 1 + gain)])),
      attn_q_norm: mapped((gain) => (1 + gain) * scale),
    },
  });
};

const LFM2_NAMES = {
  embedding_norm: 'token_embd_norm',
  operator_norm: 'attn_norm',
  ffn_norm: 'ffn_norm',
  q_layernorm: 'attn_q_norm',
  k_layernorm: 'attn_k_norm',
  'self_attn.out_proj': 'attn_output',
  'conv.conv': 'shortconv.conv',
  'conv.in_proj': 'shortconv.in_proj',
  'conv.out_proj': 'shortconv.out_proj',
};

const lfm2: Family = (json, place, refuse) => {
  const { raw, config, attends } = readLfm2(json, place);
  requireFullHeads(config, refuse);
  return decoder('lfm2', config, refuse, {
    settings: {
      'attention.head_count_kv': Int32Array.from(attends, (has) => (has ? config.heads.keys : 0)),
      'shortconv.l_cache': raw.conv_L_cache,
    },
    names: LFM2_NAMES,
    edits: { 'shortconv.conv': withTaps(raw.conv_L_cache) },
  });
};

/** By `model_type`. */
export const FAMILIES: Record<string, Family> = {
  llama,
  qwen2: qwen,
  qwen3: qwen,
  qwen3_moe: qwen,
  qwen3_5: (json, place, refuse) => qwen35(...textSection(json, place), refuse),
  qwen3_5_text: qwen35,
  granite: (json, place, refuse) => graniteOf(readDecoder(graniteSchema, json, place), refuse),
  granitemoe: (json, place, refuse) => graniteOf(readDecoder(moeSchema, json, place), refuse),
  granitemoehybrid: graniteHybrid,
  gemma3: (json, place, refuse) => gemma3(...textSection(json, place), refuse),
  gemma3_text: gemma3,
  lfm2,
  smollm3,
  mistral,
  ministral: mistral,
  phi3,
  kimi_linear: kimiLinear,
};
