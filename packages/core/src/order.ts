import { createRandom, deriveSeed, shuffled } from './random.ts';

/** Passes over `items` for ever, in a fresh seeded order each time. */
export function* endlessly<T>(items: readonly T[], seed: number): Generator<T, void> {
  for (let epoch = 0; items.length > 0; epoch++) yield* shuffled(items, createRandom(deriveSeed(seed, epoch)));
}

/** The first `count` items of one seeded order, so a larger draw contains a smaller one. With no count, all. */
export function draw<T>(items: readonly T[], count: number | undefined, seed: number): T[] {
  if (count === undefined || count >= items.length) return [...items];
  return shuffled(items, createRandom(deriveSeed(seed, 0))).slice(0, count);
}
