/** Rotary position embeddings, and the ways in which a config may stretch them. */
import { at } from '@temperkit/core';
import { z } from 'zod';

const positive = z.number().positive();
const base = { rope_theta: positive, partial_rotary_factor: positive.max(1).nullish() };

export const ropeSchema = z.discriminatedUnion('rope_type', [
  z.strictObject({ ...base, rope_type: z.literal('default') }),
  z.strictObject({ ...base, rope_type: z.literal('linear'), factor: positive }),
  z.strictObject({
    ...base,
    rope_type: z.literal('llama3'),
    factor: positive,
    low_freq_factor: positive,
    high_freq_factor: positive,
    original_max_position_embeddings: positive,
  }),
  z.strictObject({
    ...base,
    rope_type: z.literal('yarn'),
    factor: positive,
    original_max_position_embeddings: positive,
    attention_factor: positive.nullish(),
    beta_fast: positive.nullish(),
    beta_slow: positive.nullish(),
    truncate: z.boolean().default(true),
  }),
  z.strictObject({
    ...base,
    rope_type: z.literal('longrope'),
    factor: positive,
    original_max_position_embeddings: positive,
    attention_factor: positive.nullish(),
    short_factor: z.array(positive),
    long_factor: z.array(positive),
  }),
]);

export type RopeConfig = z.infer<typeof ropeSchema>;

const clampToUnit = (value: number): number => Math.min(1, Math.max(0, value));

/** How much of the stretch the `pair`-th frequency takes: 0 leaves it, 1 divides it by the whole factor. */
function stretchShare(rope: RopeConfig, frequency: number, pair: number, headSize: number): number {
  if (rope.rope_type === 'default' || rope.rope_type === 'longrope') return 0;
  if (rope.rope_type === 'linear') return 1;
  const turnsAtFrequencyOne = rope.original_max_position_embeddings / (2 * Math.PI);
  if (rope.rope_type === 'llama3') {
    const turns = turnsAtFrequencyOne * frequency;
    return clampToUnit((rope.high_freq_factor - turns) / (rope.high_freq_factor - rope.low_freq_factor || 1e-9));
  }
  const pairThatTurns = (turns: number, round: (value: number) => number): number => {
    const exact = ((headSize / 2) * Math.log(turnsAtFrequencyOne / turns)) / Math.log(rope.rope_theta);
    return rope.truncate ? round(exact) : exact;
  };
  const first = Math.max(0, pairThatTurns(rope.beta_fast ?? 32, Math.floor));
  const last = Math.min(headSize - 1, pairThatTurns(rope.beta_slow ?? 1, Math.ceil));
  return clampToUnit((pair - first) / (last - first || 0.001));
}

/** For each pair of a head: its frequency, rounded to f32 where transformers rounds it, and what scaling leaves of it. */
function pairsOf(rope: RopeConfig, headSize: number, long = false): { frequency: number; kept: number }[] {
  const half = headSize / 2;
  const factor = rope.rope_type === 'default' ? 1 : rope.factor;
  return Array.from({ length: half }, (_, pair) => {
    const frequency = 1 / Math.fround(rope.rope_theta ** Math.fround(pair / half));
    if (rope.rope_type === 'longrope')
      return { frequency, kept: 1 / at(long ? rope.long_factor : rope.short_factor, pair) };
    const share = stretchShare(rope, frequency, pair, headSize);
    return { frequency, kept: 1 - share + share / factor };
  });
}

/** What each pair's frequency is divided by. */
export const ropeStretches = (rope: RopeConfig, headSize: number): Float32Array =>
  Float32Array.from(pairsOf(rope, headSize), ({ kept }) => 1 / kept);

/** What the rotated features are multiplied by. */
function gainOf(rope: RopeConfig): number {
  if (rope.rope_type !== 'yarn' && rope.rope_type !== 'longrope') return 1;
  const log = Math.log(Math.max(1, rope.factor));
  if (rope.rope_type === 'yarn') return rope.attention_factor ?? 1 + 0.1 * log;
  return rope.attention_factor ?? Math.sqrt(1 + log / Math.log(rope.original_max_position_embeddings));
}

export const rotatedWidth = (rope: RopeConfig, headSize: number): number =>
  Math.floor(headSize * (rope.partial_rotary_factor ?? 1));

export interface Rotation {
  /** How many of a head's features turn. */
  width: number;
  /** Of each pair, in a sequence that is not long. `gain` multiplies the cosines and sines. */
  frequencies: Float32Array;
  gain: number;
  /** For each position, half of `width` in cosines and then in sines. Angles are f32, which shows at long positions. */
  angles(positions: Int32Array, isLong?: (row: number) => boolean): Float32Array;
}

export function rotationOf(rope: RopeConfig, headSize: number): Rotation {
  const width = rotatedWidth(rope, headSize);
  const [half, gain] = [width / 2, gainOf(rope)];
  const frequenciesOf = (long: boolean): Float32Array =>
    Float32Array.from(pairsOf(rope, width, long), ({ frequency, kept }) => frequency * kept);
  const short = frequenciesOf(false);
  // A GPU would wait for the cosines, so each position's are kept.
  const rowsOf = (frequencies: Float32Array) => {
    const rows: Float32Array[] = [];
    return (position: number): Float32Array => {
      rows[position] ??= new Float32Array(width).map((_, i) => {
        const angle = Math.fround(position * at(frequencies, i % half));
        return gain * (i < half ? Math.cos(angle) : Math.sin(angle));
      });
      return at(rows, position);
    };
  };
  const [shortRow, longRow] = [rowsOf(short), rowsOf(frequenciesOf(true))];
  return {
    width,
    frequencies: short,
    gain,
    angles(positions, isLong) {
      const table = new Float32Array(positions.length * width);
      for (const [row, position] of positions.entries())
        table.set((isLong?.(row) ? longRow : shortRow)(position), row * width);
      return table;
    },
  };
}
