/** Phi-3 and Phi-4: Llama with fused projections, an optional window, LongRoPE, and rotation of part of a head. */
import { z } from 'zod';
import type { Architecture } from './architecture.ts';
import { attention } from './kit/attention.ts';
import { decoderSchema, readDecoder } from './kit/config.ts';
import { only, size } from './kit/config-fields.ts';
import { decoder } from './kit/decoder.ts';
import { layer } from './kit/layers.ts';
import { mlp } from './kit/mlp.ts';
import { ropeSettings } from './kit/rope-config.ts';

/** The first configs have other names for it. */
const longRope = ropeSettings.transform((given) =>
  ['su', 'yarn'].includes(String(given?.rope_type ?? given?.type)) ? { ...given, rope_type: 'longrope' } : given,
);
const schema = decoderSchema.extend({
  sliding_window: size.nullish(),
  attention_bias: only([false], 'a bias in Phi-3'),
  mlp_bias: only([false], 'a bias in Phi-3'),
  lm_head_bias: only([false], 'a bias in Phi-3'),
  rope_scaling: longRope.optional(),
  rope_parameters: longRope.optional(),
  // The published folders hold a copy of transformers' own code.
  auto_map: z.unknown().optional(),
});
const DEFAULTS = {
  rms_norm_eps: 1e-5,
  max_position_embeddings: 4096,
  original_max_position_embeddings: 4096,
  partial_rotary_factor: 1,
};
const MATRICES = { gateUp: 'gate_up_proj', down: 'down_proj' };

export const readPhi3 = (json: unknown, place: string) => readDecoder(schema, json, place, DEFAULTS);

export function phi3(json: unknown, place: string): Architecture {
  const { raw, config } = readPhi3(json, place);
  const model = decoder(config, (at) => {
    const mixer = attention(at, { ...config, fused: true, window: raw.sliding_window ?? undefined });
    return layer(at, config, mixer, mlp(`${at.prefix}mlp.`, { ...config, names: MATRICES }));
  });
  return { ...model, droppedKeys: ['auto_map'] };
}
