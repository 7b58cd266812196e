/** A Llama-family config as llama.cpp's settings. What llama.cpp would compute differently is refused. */
import { InputError } from '@temperkit/core';
import type { Mixture } from '../models/kit/mixture.ts';
import type { LlamaConfig } from '../models/llama.ts';
import type { Metadata } from './file.ts';

type Refuse = (what: string) => never;

function ropeOf({ rope, name }: LlamaConfig, refuse: Refuse): Metadata {
  if (rope.rope_type === 'default') return {};
  // It goes into a tensor, which only this architecture reads.
  if (rope.rope_type === 'llama3') return name === 'llama' ? {} : refuse(`Llama 3's RoPE in a ${name}`);
  if (rope.rope_type === 'longrope') refuse('LongRoPE');
  const scaling = { 'rope.scaling.type': rope.rope_type, 'rope.scaling.factor': { float32: rope.factor } };
  if (rope.rope_type === 'linear') return scaling;
  const isUsual = !rope.attention_factor && (rope.beta_fast ?? 32) === 32 && (rope.beta_slow ?? 1) === 1;
  if (!isUsual || !rope.truncate) refuse('YaRN with settings of its own');
  return { ...scaling, 'rope.scaling.original_context_length': rope.original_max_position_embeddings };
}

function expertsOf(mixtures: readonly (Mixture | undefined)[], refuse: Refuse): Metadata {
  const [first] = mixtures;
  if (mixtures.length === 0) return {};
  if (!first || mixtures.includes(undefined)) refuse('a mixture with dense layers');
  if (!first.rule.normalize) refuse('a mixture without norm_topk_prob');
  return {
    expert_count: first.rule.experts,
    expert_used_count: first.rule.chosen,
    expert_feed_forward_length: first.intermediate,
  };
}

export function settingsOf(config: LlamaConfig, mixtures: readonly (Mixture | undefined)[], place: string): Metadata {
  const refuse: Refuse = (what) => {
    throw new InputError(`${place}: GGUF export does not take ${what}.`);
  };
  const { name, heads } = config;
  if (config.headNorm && config.attentionBias) refuse(`a ${name} with attention_bias`);
  const architecture = name.replace('_', '');
  const own: Metadata = {
    vocab_size: config.vocabularySize,
    context_length: config.contextLength,
    embedding_length: config.hidden,
    feed_forward_length: config.intermediate,
    block_count: config.layers,
    'attention.head_count': heads.queries,
    'attention.head_count_kv': heads.keys,
    'attention.key_length': heads.size,
    'attention.value_length': heads.size,
    'attention.layer_norm_rms_epsilon': { float32: config.norm.epsilon },
    'rope.dimension_count': heads.size,
    'rope.freq_base': { float32: config.rope.rope_theta },
    ...ropeOf(config, refuse),
    ...expertsOf(mixtures, refuse),
  };
  const prefixed = Object.entries(own).map(([key, value]) => [`${architecture}.${key}`, value]);
  return { 'general.architecture': architecture, ...Object.fromEntries(prefixed) };
}
