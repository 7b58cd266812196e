/** Seeded blocks of the values that quantisers get wrong. */
import { at, createRandom, type Random, randomInt, randomNormal, shuffled } from '@temperkit/core';
import { BLOCK_SIZE } from '@temperkit/qat-mxfp4';

type Maker = (random: Random) => number[];

const ULP = 2 ** -23;
const pick = (random: Random, choices: readonly number[]) => at(choices, randomInt(random, 0, choices.length - 1));

/** The largest magnitude is `mantissa` · 2^`exponent`. `share` draws the others, as parts of 2^`exponent`. */
function blockUnder(random: Random, mantissa: number, exponent: number, share = () => random() * mantissa): number[] {
  const shares = [mantissa, ...Array.from({ length: BLOCK_SIZE - 1 }, () => Math.min(mantissa, share()))];
  return shuffled(shares, random).map((value) => pick(random, [1, -1]) * value * 2 ** exponent);
}

/** From where every format's scale byte is above 0, to the last binade but one. */
const anyExponent = (random: Random) => randomInt(random, -118, 126);

/** Values with one bit more than an element holds, which makes them ties or exact, and the f32 on either side. */
function ties(mantissaBits: number, binades: number): Maker {
  return (random) =>
    blockUnder(random, pick(random, [1.25, 1.5, 1.875]), anyExponent(random), () => {
      const steps = 2 << mantissaBits;
      const tie = (randomInt(random, steps, 2 * steps - 1) / steps) * 2 ** -randomInt(random, 0, binades);
      return tie * pick(random, [1, 1, 1 - ULP, 1 + ULP]);
    });
}

const THRESHOLDS = [1, 1.5, 1.75, 1.9375].flatMap((edge) => [edge, edge - ULP, edge + 2 ** -12]);

/** Every tool must agree on these. */
export const ORDINARY: Maker[] = [
  (random) => Array.from({ length: BLOCK_SIZE }, () => 0.02 * randomNormal(random)),
  ties(1, 5),
  ties(3, 19),
  (random) => blockUnder(random, pick(random, THRESHOLDS), randomInt(random, -117, 126)),
  (random) => blockUnder(random, pick(random, [0, 1, 1.5]), anyExponent(random), () => pick(random, [0, 0, 2 ** -5])),
  (random) => blockUnder(random, 1 + random(), anyExponent(random), () => 2 ** -(random() * 200)),
  (random) => blockUnder(random, 1 + 0.74 * random(), pick(random, [-118, 127])),
  (random) => blockUnder(random, 1 + random(), anyExponent(random)),
];

/** Where a peer loses values, or strays from its own rule. */
export const CORNERS = {
  /** At scale byte 0, torchao divides by 2⁻¹²⁶ or by 1, and reads back with 2⁻¹²⁷. */
  tiny: (random) => blockUnder(random, 1 + random(), randomInt(random, -149, -119)),
  /** Rounding up to 2¹²⁸ gives torchao an infinity, and compressed-tensors a block of zeros. */
  huge: (random) => blockUnder(random, 1.75 + (0.25 - ULP) * random(), 127),
  /** torchao's rceil takes a logarithm in f32, which misses that these would saturate. */
  edge: (random) => blockUnder(random, pick(random, [1.5, 1.75]) + randomInt(random, 1, 8) * ULP, anyExponent(random)),
} satisfies Record<string, Maker>;

export function seededValues(makers: readonly Maker[], blocks: number): Float32Array {
  const random = createRandom(1);
  const values = new Float32Array(blocks * BLOCK_SIZE);
  for (let block = 0; block < blocks; block++)
    values.set(at(makers, block % makers.length)(random), block * BLOCK_SIZE);
  return values;
}
