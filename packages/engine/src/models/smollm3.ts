/** SmolLM3 is Llama with no RoPE in every fourth layer. */
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import type { Architecture } from './architecture.ts';
import { attention } from './kit/attention.ts';
import { decoderSchema, flag, readDecoder } from './kit/config.ts';
import { only, size } from './kit/config-fields.ts';
import { decoder } from './kit/decoder.ts';
import { layer } from './kit/layers.ts';
import { mlp } from './kit/mlp.ts';

const schema = decoderSchema.extend({
  attention_bias: flag,
  mlp_bias: flag,
  // Despite its name, a 1 means that the layer has RoPE.
  no_rope_layers: z.array(z.literal([0, 1])).nullish(),
  no_rope_layer_interval: size.default(4),
  use_sliding_window: only([false], 'sliding-window attention'),
});
const DEFAULTS = {
  num_key_value_heads: 4,
  max_position_embeddings: 32_768,
  rope_theta: 2e6,
  tie_word_embeddings: true,
};

/** `rotates` says of each layer whether it has RoPE. */
export function readSmollm3(json: unknown, place: string) {
  const { raw, config } = readDecoder(schema, json, place, DEFAULTS);
  const { no_rope_layers: listed } = raw;
  if (listed && listed.length < config.layers) {
    throw new InputError(`${place}: no_rope_layers has ${listed.length} entries for ${config.layers} layers.`);
  }
  const rotates = Array.from({ length: config.layers }, (_, index) =>
    Boolean(listed?.[index] ?? (index + 1) % raw.no_rope_layer_interval),
  );
  return { raw, config, rotates };
}

export function smollm3(json: unknown, place: string): Architecture {
  const { raw, config, rotates } = readSmollm3(json, place);
  const { attention_bias: attentionBias, mlp_bias: mlpBias } = raw;
  return decoder(config, (at) => {
    const rotation = rotates[at.index] ? config.rotation : undefined;
    const mixer = attention(at, { ...config, attentionBias, rotation });
    return layer(at, config, mixer, mlp(`${at.prefix}mlp.`, { ...config, mlpBias }));
  });
}
