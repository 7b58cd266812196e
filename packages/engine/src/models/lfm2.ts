/** LFM2: most layers are a gated convolution, and the rest attention with normalised queries and keys. */
import { z } from 'zod';
import type { Architecture } from './architecture.ts';
import { attention } from './kit/attention.ts';
import { decoderSchema, readDecoder } from './kit/config.ts';
import { only, size, taps } from './kit/config-fields.ts';
import { gatedConvolution } from './kit/convolution.ts';
import { decoder } from './kit/decoder.ts';
import { layer } from './kit/layers.ts';
import { mlp } from './kit/mlp.ts';

const schema = decoderSchema.extend({
  layer_types: z.array(z.enum(['conv', 'full_attention'])).nullish(),
  full_attn_idxs: z.array(z.int()).nullish(),
  norm_eps: z.number().nonnegative().default(1e-5),
  conv_L_cache: taps.default(3),
  conv_bias: only([false], 'a bias in the convolution'),
  tie_embedding: z.boolean().optional(),
  block_ff_dim: size.optional(),
  block_auto_adjust_ff_dim: z.boolean().default(true),
  block_ffn_dim_multiplier: z.number().positive().nullable().default(1),
  block_multiple_of: size.default(256),
});
const DEFAULTS = {
  intermediate_size: 12_288,
  num_key_value_heads: 8,
  max_position_embeddings: 128_000,
  rope_theta: 1e6,
  tie_word_embeddings: true,
};
const HEAD_NAMES = { output: 'out_proj', queryNorm: 'q_layernorm', keyNorm: 'k_layernorm' };
const MATRICES = { gate: 'w1', up: 'w3', down: 'w2' };

function intermediateOf(raw: z.output<typeof schema>): number {
  const {
    block_ff_dim: given = raw.intermediate_size,
    block_ffn_dim_multiplier: factor,
    block_multiple_of: step,
  } = raw;
  if (!raw.block_auto_adjust_ff_dim) return given;
  const narrowed = Math.floor((2 * given) / 3);
  return factor === null ? narrowed : step * Math.ceil(Math.floor(factor * narrowed) / step);
}

/** `attends` says of each layer whether it is one of attention. */
export function readLfm2(json: unknown, place: string) {
  const { raw, config } = readDecoder(schema, json, place, DEFAULTS);
  const own = { norm: { epsilon: raw.norm_eps }, tied: raw.tie_embedding ?? config.tied };
  const attends = Array.from({ length: config.layers }, (_, index) =>
    raw.layer_types ? raw.layer_types[index] !== 'conv' : (raw.full_attn_idxs?.includes(index) ?? true),
  );
  return { raw, config: { ...config, ...own, intermediate: intermediateOf(raw) }, attends };
}

export function lfm2(json: unknown, place: string): Architecture {
  const { raw, config, attends } = readLfm2(json, place);
  const shape = { ...config, names: MATRICES };
  return decoder({ ...config, normName: 'embedding_norm' }, (at) => {
    const mixer = attends[at.index]
      ? attention(at, { ...config, headNorm: true, names: HEAD_NAMES })
      : gatedConvolution(at, { ...config, taps: raw.conv_L_cache });
    return layer(
      at,
      { ...config, before: ['operator_norm', 'ffn_norm'] },
      mixer,
      mlp(`${at.prefix}feed_forward.`, shape),
    );
  });
}
