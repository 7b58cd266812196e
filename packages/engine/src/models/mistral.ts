/** Mistral is Llama with a sliding window. Ministral names the layers that have it. */
import type { Architecture } from './architecture.ts';
import { attention } from './kit/attention.ts';
import { decoderSchema, readDecoder, windowedLayers } from './kit/config.ts';
import { size } from './kit/config-fields.ts';
import { decoder } from './kit/decoder.ts';
import { layer } from './kit/layers.ts';
import { mlp } from './kit/mlp.ts';

const schema = decoderSchema.extend({ sliding_window: size.nullable(), layer_types: windowedLayers });
const DEFAULTS = { num_key_value_heads: 8, max_position_embeddings: 131_072, sliding_window: 4096 };

export const readMistral = (json: unknown, place: string) => readDecoder(schema, json, place, DEFAULTS);

export function mistral(json: unknown, place: string): Architecture {
  const { raw, config } = readMistral(json, place);
  return decoder(config, (at) => {
    const window = raw.layer_types?.[at.index] === 'full_attention' ? undefined : (raw.sliding_window ?? undefined);
    return layer(at, config, attention(at, { ...config, window }), mlp(`${at.prefix}mlp.`, config));
  });
}
