/** RoPE's settings, which published configs spell in one way and transformers 5 saves in another. */
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import { parseAs } from '../../parse.ts';
import { size } from './config-fields.ts';
import { type RopeConfig, ropeSchema, rotatedWidth } from './rope.ts';

export const ropeSettings = z.record(z.string(), z.unknown()).nullish();

export const ropeKeys = {
  rope_theta: z.number().positive().nullish(),
  rope_scaling: ropeSettings,
  rope_parameters: ropeSettings,
  original_max_position_embeddings: size.nullish(),
  partial_rotary_factor: z.number().positive().max(1).nullish(),
};

interface Model {
  headSize: number;
  /** Its `max_position_embeddings`. */
  declared: number;
  /** Whether its family can rotate part of a head. */
  partial?: boolean;
}

/** The settings, and the longest sequence that they serve. */
export function ropeOf(
  raw: z.output<z.ZodObject<typeof ropeKeys>>,
  { headSize, declared, partial }: Model,
  place: string,
): { rope: RopeConfig; contextLength: number; longAfter?: number } {
  const key = raw.rope_scaling ? 'rope_scaling' : 'rope_parameters';
  // The sections of multimodal RoPE all turn alike for text.
  const { type, mrope_section: _sections, mrope_interleaved: _order, ...given } = raw[key] ?? {};
  const kind = given.rope_type ?? type ?? 'default';
  const original = raw.original_max_position_embeddings ?? given.original_max_position_embeddings ?? declared;
  const settings = {
    rope_theta: raw.rope_theta ?? 10_000,
    ...(raw.partial_rotary_factor && { partial_rotary_factor: raw.partial_rotary_factor }),
    ...(kind === 'longrope' && { factor: declared / Number(original) }),
    ...given,
    ...(['yarn', 'llama3', 'longrope'].includes(String(kind)) && { original_max_position_embeddings: original }),
    rope_type: kind,
  };
  const rope = parseAs(ropeSchema, settings, `${place}: ${key}`);
  const width = rotatedWidth(rope, headSize);
  const refuse = (problem: string): never => {
    throw new InputError(`${place}: ${problem}.`);
  };
  const share = `partial_rotary_factor is ${rope.partial_rotary_factor}`;
  if (width < headSize && !partial) refuse(`${share}: rotating part of a head is not supported in this family`);
  if (width === 0 || width % 2 !== 0) refuse(`${share}, which rotates ${width} features, but they must be even`);
  if (rope.rope_type === 'longrope') {
    for (const name of ['short_factor', 'long_factor'] as const) {
      if (rope[name].length !== width / 2)
        refuse(`${key}.${name} has ${rope[name].length} values for ${width / 2} pairs`);
    }
    return { rope, contextLength: declared, longAfter: rope.original_max_position_embeddings };
  }
  // YaRN is usually switched on by adding rope_scaling alone, with max_position_embeddings left as it was.
  const stretched = rope.rope_type === 'yarn' ? Math.floor(rope.factor * rope.original_max_position_embeddings) : 0;
  return { rope, contextLength: Math.max(declared, stretched) };
}
