import type { LayerCache } from './ops.ts';

/** The longest prefix, of at most `length` tokens, that every layer's cache can be truncated to. */
export function reachOf(caches: readonly LayerCache[], length: number): number {
  const reached = caches.reduce((most, cache) => cache.reach(most), length);
  return reached === length ? length : reachOf(caches, reached);
}
