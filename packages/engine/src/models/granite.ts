/** Granite is Llama with four scalars. */
import { z } from 'zod';
import type { Architecture, Projection } from './architecture.ts';
import { type AttentionOptions, attention } from './kit/attention.ts';
import { type DecoderConfig, decoderSchema, readDecoder } from './kit/config.ts';
import { only } from './kit/config-fields.ts';
import { decoder } from './kit/decoder.ts';
import { layer } from './kit/layers.ts';
import { mlp } from './kit/mlp.ts';
import type { Piece, Place } from './kit/pieces.ts';

const scalar = z.number().positive().default(1);
const scalars = {
  embedding_multiplier: scalar,
  attention_multiplier: scalar,
  residual_multiplier: scalar,
  logits_scaling: scalar,
};

export const graniteSchema = decoderSchema.extend({
  ...scalars,
  attention_bias: only([false], 'a bias in Granite'),
  mlp_bias: only([false], 'a bias in Granite'),
});

export function graniteOf(
  raw: Record<keyof typeof scalars, number>,
  config: Omit<DecoderConfig, 'rotation'> & Pick<AttentionOptions, 'rotation'>,
  mlpAt: (at: Place) => Piece<Projection>,
): Architecture {
  const ends = { embeddingScale: raw.embedding_multiplier, logitScale: 1 / raw.logits_scaling };
  const inner = { ...config, scale: raw.attention_multiplier, residualScale: raw.residual_multiplier };
  return decoder({ ...config, ...ends }, (at) => layer(at, inner, attention(at, inner), mlpAt(at)));
}

export function granite(json: unknown, place: string): Architecture {
  const { raw, config } = readDecoder(graniteSchema, json, place);
  return graniteOf(raw, config, ({ prefix }) => mlp(`${prefix}mlp.`, config));
}
