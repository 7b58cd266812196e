import { createRandom, deriveSeed, randomNormal } from '@temperkit/core';

/** Logits that depend on the whole text, so that one stale token in a cache shows. `noise` makes a draft for them. */
export function hashedLogits(size: number, noise = 0): (tokens: readonly number[]) => number[] {
  const known = new Map<string, number[]>();
  return (tokens) => {
    const key = tokens.join();
    const random = createRandom(deriveSeed(key));
    const row =
      known.get(key) ?? Array.from({ length: size }, () => randomNormal(random) + noise * randomNormal(random));
    known.set(key, row);
    return row;
  };
}
