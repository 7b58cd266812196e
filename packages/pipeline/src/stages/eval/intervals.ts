/** The intervals of reported scores, and of their differences. */
import { clusterBootstrap, deriveSeed, type Observation } from '@temperkit/core';

type Estimate = ReturnType<typeof clusterBootstrap>;

/**
 * If every task scored alike, resampling gives an interval of no width, though 12 out of 12 is far from proof of 100%.
 * The share of tasks that could score otherwise, and yet all have been missed, is Clopper and Pearson's exact bound.
 */
export function widenedWithin([least, most]: [number, number], estimate: Estimate): Estimate {
  const { mean, ci95, clusters } = estimate;
  if (ci95[0] < ci95[1] || !(mean >= least && mean <= most)) return estimate;
  const missed = 1 - 0.025 ** (1 / clusters);
  return { ...estimate, ci95: [mean - missed * (mean - least), mean + missed * (most - mean)] };
}

export const scoreOf = (observations: Iterable<Observation>, seed: number): Estimate =>
  widenedWithin([0, 1], clusterBootstrap([...observations], deriveSeed(seed, 'bootstrap')));
