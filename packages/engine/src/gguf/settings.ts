/** The settings that most families share, as llama.cpp names them. */
import { at } from '@temperkit/core';
import type { DecoderConfig } from '../models/kit/config.ts';
import { ropeStretches, rotatedWidth } from '../models/kit/rope.ts';
import type { Metadata } from './file.ts';
import type { Layout } from './tensors.ts';

/** A model in llama.cpp's terms. */
export interface Mapping extends Layout {
  architecture: string;
  /** Without the architecture's prefix. */
  settings: Metadata;
}

/** Throws for what llama.cpp lacks, or would compute differently. */
export type Refuse = (what: string) => never;

/** `place` names the config in errors. */
export type Family = (config: unknown, place: string, refuse: Refuse) => Mapping;

type Sizes = Pick<DecoderConfig, 'vocabularySize' | 'contextLength' | 'hidden' | 'intermediate' | 'layers' | 'norm'>;

export const sizesOf = (config: Sizes): Metadata => ({
  vocab_size: config.vocabularySize,
  context_length: config.contextLength,
  embedding_length: config.hidden,
  feed_forward_length: config.intermediate,
  block_count: config.layers,
  'attention.layer_norm_rms_epsilon': { float32: config.norm.epsilon },
});

function ropeOf(architecture: string, config: DecoderConfig, refuse: Refuse): Pick<Mapping, 'settings' | 'vectors'> {
  const { rope, heads, rotation, name } = config;
  if (rope.rope_type === 'default') return { settings: {} };
  // These two go into tensors, which only one architecture reads.
  const stretches = ropeStretches(rope, rotatedWidth(rope, heads.size));
  if (rope.rope_type === 'llama3') {
    if (architecture !== 'llama') refuse(`Llama 3's RoPE in a ${name}`);
    return { settings: {}, vectors: { rope_freqs: stretches } };
  }
  const scaling = { 'rope.scaling.type': rope.rope_type, 'rope.scaling.factor': { float32: rope.factor } };
  if (rope.rope_type === 'linear') return { settings: scaling };
  const original = { 'rope.scaling.original_context_length': rope.original_max_position_embeddings };
  if (rope.rope_type === 'longrope') {
    if (architecture !== 'phi3') refuse(`LongRoPE in a ${name}`);
    // llama.cpp chooses the factors by the size of its context, and not by a sequence's length. So it gets only the short.
    const gain = at(
      rotation.angles(Int32Array.of(0), () => false),
      0,
    );
    return {
      settings: { ...original, 'rope.scaling.attn_factor': { float32: gain } },
      vectors: { rope_factors_short: stretches, rope_factors_long: stretches },
    };
  }
  const isUsual = !rope.attention_factor && (rope.beta_fast ?? 32) === 32 && (rope.beta_slow ?? 1) === 1;
  if (!isUsual || !rope.truncate) refuse('YaRN with settings of its own');
  return { settings: { ...scaling, ...original } };
}

interface Own extends Partial<Mapping> {
  /** A sliding window that llama.cpp would ignore. */
  window?: number | null;
}

/** A model with grouped-query attention and RoPE. Its context ends where llama.cpp would start to differ. */
export function decoder(architecture: string, config: DecoderConfig, refuse: Refuse, own: Own = {}): Mapping {
  const { heads, contextLength, longAfter = contextLength } = config;
  const { settings: scaling, vectors } = ropeOf(architecture, config, refuse);
  const settings = {
    ...sizesOf({ ...config, contextLength: Math.min(contextLength, longAfter, own.window ?? contextLength) }),
    'attention.head_count': heads.queries,
    'attention.head_count_kv': heads.keys,
    'attention.key_length': heads.size,
    'attention.value_length': heads.size,
    'rope.dimension_count': config.rotation.width,
    'rope.freq_base': { float32: config.rope.rope_theta },
    ...scaling,
    ...own.settings,
  };
  return { ...own, architecture, settings, vectors };
}
