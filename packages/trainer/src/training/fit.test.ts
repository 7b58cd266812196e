import { expect, it } from 'vitest';
import { fitOf } from './fit.ts';

const rowOf = (versions: number[], keptCacheSince?: number) => ({
  objective: { kind: 'policy', samplerLogprobs: versions.map(() => -1), ratioBounds: [0.5, 2] },
  versions,
  keptCacheSince,
});

it('counts staleness by token, and keeps the gap of kept caches out of the exact one', () => {
  const rows = [rowOf([2, 4, 5, 5], 2), rowOf([5], 5)];
  const results = [[-3, -1, -1.5, -1.25], [-1]].map((values) => ({ logprobs: Float32Array.from(values) }));
  expect(fitOf(rows, results, 5)).toEqual({
    comparedTokens: 1,
    logprobGap: 0,
    keptCacheGap: 0.375,
    maxKeptCacheGap: 0.5,
    maskedShare: 0.2,
    staleness: 0.8,
    maxStaleness: 3,
    staleShare: 0.4,
  });
  expect(fitOf([rowOf([2, 4, 5, 5])], results, 5).logprobGap).toBe(0.5);
});
