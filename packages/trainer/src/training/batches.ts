import { createRandom, deriveSeed, shuffled } from '@temperkit/core';

export interface Epochs<T> {
  /** In one epoch. */
  steps: number;
  /** A batch is a function of its step alone, so there is no state to save. */
  at(step: number): { items: T[]; epoch: number };
}

/**
 * Batches over epochs, each shuffled anew. The items of a bundle stay in one batch, if they fit.
 *
 * Epochs are cut at every `batchSize` items, and a cut inside a bundle moves to the bundle's end. So the number of steps
 * does not depend on the shuffle.
 */
export function inEpochs<T>(bundles: readonly T[][], batchSize: number, seed: number): Epochs<T> {
  const pieces = bundles.flatMap((bundle) => (bundle.length === 1 ? [bundle] : chunks(bundle, batchSize)));
  const steps = Math.max(1, Math.ceil(pieces.flat().length / batchSize));
  let current: { epoch: number; batches: T[][] } | undefined;

  const batchesOf = (epoch: number): T[][] => {
    const batches = Array.from({ length: steps }, (): T[] => []);
    let placed = 0;
    for (const piece of shuffled(pieces, createRandom(deriveSeed(seed, epoch)))) {
      batches[Math.floor(placed / batchSize)]?.push(...piece);
      placed += piece.length;
    }
    return batches;
  };

  return {
    steps,
    at(step) {
      const epoch = Math.floor(step / steps);
      if (current?.epoch !== epoch) current = { epoch, batches: batchesOf(epoch) };
      return { items: current.batches[step % steps] ?? [], epoch: epoch + 1 };
    },
  };
}

function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
