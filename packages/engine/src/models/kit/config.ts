/** The keys of config.json that most families share. A setting that would change the output, and that we lack, is refused. */
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import type { Heads } from '../../ops/ops.ts';
import { parseAs } from '../../parse.ts';
import { absent, only, size } from './config-fields.ts';
import type { DecoderOptions } from './decoder.ts';
import { type RopeConfig, type Rotation, rotationOf } from './rope.ts';
import { ropeKeys, ropeOf } from './rope-config.ts';

export const causalLanguageModels = (ending: string) =>
  z.array(z.string().endsWith(ending, 'only causal language models are supported')).nullish();

/** A family extends this with its own keys, and with those that it takes and others refuse. Defaults are transformers'. */
export const decoderSchema = z.object({
  model_type: z.string(),
  architectures: causalLanguageModels('ForCausalLM'),
  vocab_size: size,
  hidden_size: size,
  intermediate_size: size,
  num_hidden_layers: size.max(4096),
  num_attention_heads: size.max(4096),
  num_key_value_heads: size.nullish(),
  head_dim: size.max(4096).nullish(),
  max_position_embeddings: size.nullish(),
  rms_norm_eps: z.number().nonnegative().default(1e-6),
  tie_word_embeddings: z.boolean().default(false),
  ...ropeKeys,
  layer_types: z.array(z.literal('full_attention', 'only "full_attention" is supported')).nullish(),
  hidden_act: only(['silu', 'swish'], 'an activation other than "silu"'),
  rope_interleaved: only([false], 'interleaved rotation'),
  is_causal: only([true], 'attention in both directions'),
  quantization_config: absent('a quantised model'),
  dual_chunk_attention_config: absent('dual chunk attention'),
  per_layer_config: absent('a config for each layer'),
  auto_map: absent('a model with its own Python code'),
});

export const flag = z.boolean().default(false);
export const windowedLayers = z.array(z.enum(['full_attention', 'sliding_attention'])).nullish();

type Keys = Omit<z.output<typeof decoderSchema>, 'layer_types' | 'auto_map' | 'hidden_act'> & {
  layer_types?: readonly string[] | null;
};

export interface DecoderConfig extends DecoderOptions {
  layers: number;
  intermediate: number;
  heads: Heads;
  rope: RopeConfig;
  rotation: Rotation;
}

/** `place` names the file in errors. A family that rotates part of a head has a `partial_rotary_factor` in `defaults`. */
export function readDecoder<Raw extends Keys>(
  schema: z.ZodType<Raw>,
  json: unknown,
  place: string,
  defaults: Partial<Raw> = {},
): { raw: Raw; config: DecoderConfig } {
  const raw = parseAs(schema, { ...defaults, ...Object(json) }, place);
  const { num_attention_heads: queries, num_hidden_layers: layers, hidden_size: hidden } = raw;
  const heads = {
    queries,
    keys: raw.num_key_value_heads ?? queries,
    size: raw.head_dim ?? Math.floor(hidden / queries),
  };
  const refuse = (problem: string): never => {
    throw new InputError(`${place}: ${problem}.`);
  };
  if (queries % heads.keys !== 0) {
    refuse(`num_attention_heads (${queries}) is no multiple of num_key_value_heads (${heads.keys})`);
  }
  if (heads.size === 0 || heads.size % 2 !== 0) refuse(`head_dim is ${heads.size}, but must be even`);
  if (raw.layer_types && raw.layer_types.length !== layers) {
    refuse(`layer_types has ${raw.layer_types.length} entries for ${layers} layers`);
  }
  const declared = raw.max_position_embeddings ?? defaults.max_position_embeddings ?? 2048;
  const positions = ropeOf(
    raw,
    { headSize: heads.size, declared, partial: 'partial_rotary_factor' in defaults },
    place,
  );
  const config = {
    ...{ name: raw.model_type, vocabularySize: raw.vocab_size, layers, hidden, heads },
    ...positions,
    intermediate: raw.intermediate_size,
    norm: { epsilon: raw.rms_norm_eps },
    tied: raw.tie_word_embeddings,
    rotation: rotationOf(positions.rope, heads.size),
  };
  return { raw, config };
}
