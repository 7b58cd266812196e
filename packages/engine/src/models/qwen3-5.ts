/** Qwen3.5's text model. Three layers in four are Gated DeltaNet, and the fourth is gated attention. */
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import type { Architecture } from './architecture.ts';
import { attention } from './kit/attention.ts';
import { decoderSchema, flag, readDecoder } from './kit/config.ts';
import { only, size, taps } from './kit/config-fields.ts';
import { alsoNamed, decoder } from './kit/decoder.ts';
import { gatedDeltaNet } from './kit/delta.ts';
import { layer } from './kit/layers.ts';
import { mlp } from './kit/mlp.ts';
import { textSection } from './kit/wrapper.ts';

const few = size.max(4096);
const schema = decoderSchema.extend({
  attention_bias: flag,
  attn_output_gate: only([true], 'attention without its gate'),
  output_gate_type: only(['silu', 'swish'], 'a gate other than "silu"'),
  layer_types: z.array(z.enum(['linear_attention', 'full_attention'])).nullish(),
  full_attention_interval: size.default(4),
  linear_conv_kernel_dim: taps.default(4),
  linear_key_head_dim: few.default(128),
  linear_value_head_dim: few.default(128),
  linear_num_key_heads: few.default(16),
  linear_num_value_heads: few.default(32),
});
const DEFAULTS = {
  num_key_value_heads: 4,
  head_dim: 256,
  max_position_embeddings: 32_768,
  partial_rotary_factor: 0.25,
};
const WRAPPED = 'model.language_model.';

/** `attends` says of each layer whether it is one of attention. */
export function readQwen35(json: unknown, place: string) {
  const { raw, config } = readDecoder(schema, json, place, DEFAULTS);
  const attends = Array.from({ length: config.layers }, (_, index) =>
    raw.layer_types ? raw.layer_types[index] === 'full_attention' : (index + 1) % raw.full_attention_interval === 0,
  );
  return { raw, config, attends };
}

function textModel(json: unknown, place: string, root: string): Architecture {
  const { raw, config: common, attends } = readQwen35(json, place);
  const { linear_num_value_heads: heads, linear_num_key_heads: keyHeads, linear_key_head_dim: size } = raw;
  if (raw.linear_value_head_dim !== size) {
    throw new InputError(
      `${place}: linear_value_head_dim is ${raw.linear_value_head_dim}, but must equal linear_key_head_dim (${size}).`,
    );
  }
  if (heads % keyHeads !== 0) {
    throw new InputError(
      `${place}: linear_num_value_heads (${heads}) is no multiple of linear_num_key_heads (${keyHeads}).`,
    );
  }
  const config = { ...common, root, norm: { ...common.norm, gainOffset: 1 } };
  const model = decoder(config, (at) => {
    const mixer = attends[at.index]
      ? attention(at, { ...config, headNorm: true, gated: true, attentionBias: raw.attention_bias })
      : gatedDeltaNet(at, { ...config, heads, keyHeads, size, taps: raw.linear_conv_kernel_dim });
    return layer(at, config, mixer, mlp(`${at.prefix}mlp.`, config));
  });
  return { ...model, copied: /^(model\.visual|mtp)\./ };
}

export const qwen35 = (json: unknown, place: string): Architecture => textModel(...textSection(json, place), WRAPPED);

/** transformers saves a text model that it took out of the whole under the names that it had there. */
export const qwen35Text = (json: unknown, place: string): Architecture =>
  alsoNamed(textModel(json, place, 'model.'), 'model.', WRAPPED);
