import { at } from './arrays.ts';

/** Uniform on [0, 1), like `Math.random`. */
export type Random = () => number;

const TWO_TO_32 = 2 ** 32;

/** A bijection on 32 bits in which every input bit reaches every output bit (MurmurHash3's finaliser). */
function avalanche(value: number): number {
  let x = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return (x ^ (x >>> 16)) >>> 0;
}

/**
 * A 53-bit seed that depends on every part and on their order: `deriveSeed(seed, 'rollout', step, attempt)`.
 *
 * Deriving, unlike drawing from one shared stream, gives the same numbers after a resume and in any order of work.
 */
export function deriveSeed(...parts: readonly (number | string)[]): number {
  let low = 0x243f6a88;
  let high = 0x13198a2e;
  const absorb = (word: number): void => {
    low = avalanche((low ^ word) + high);
    high = avalanche(high + low + 0x9e3779b9);
  };
  for (const part of parts) {
    if (typeof part === 'number' && Number.isSafeInteger(part)) {
      absorb(part);
      absorb(Math.floor(part / TWO_TO_32));
    } else {
      const text = String(part);
      for (let i = 0; i < text.length; i++) absorb(text.charCodeAt(i));
      absorb(~text.length);
    }
  }
  return (high >>> 11) * TWO_TO_32 + low;
}

/** The number at `position` in the stream of `seed`, without drawing those before it. */
export function uniformAt(seed: number, position: number): number {
  return deriveSeed(seed, position) / 2 ** 53;
}

export function createRandom(seed: number): Random {
  let position = 0;
  return () => uniformAt(seed, position++);
}

/** Uniform on the integers from `low` to `high`, both included. */
export function randomInt(random: Random, low: number, high: number): number {
  return low + Math.floor(random() * (high - low + 1));
}

/** One of the items, each as likely as another. */
export function pick<T>(items: readonly T[], random: Random): T {
  return at(items, randomInt(random, 0, items.length - 1));
}

/** A standard normal draw (Box–Muller). */
export function randomNormal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

/** A shuffled copy (Fisher–Yates). */
export function shuffled<T>(items: readonly T[], random: Random): T[] {
  const copy = [...items];
  for (let i = copy.length - 1; i > 0; i--) {
    const j = randomInt(random, 0, i);
    [copy[i], copy[j]] = [at(copy, j), at(copy, i)];
  }
  return copy;
}
