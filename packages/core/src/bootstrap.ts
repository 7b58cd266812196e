import { at } from './arrays.ts';
import { createRandom, randomInt } from './random.ts';
import { mean } from './statistics.ts';

const RESAMPLES = 4000;

export interface Observation {
  cluster: string;
  value: number;
}

export interface Estimate {
  mean: number;
  ci95: [number, number];
  n: number;
  clusters: number;
}

/**
 * The mean, with a percentile interval from resampling whole clusters.
 *
 * Variants of one problem succeed and fail together, so resampling them one by one would give too narrow an interval.
 */
export function clusterBootstrap(observations: readonly Observation[], seed: number): Estimate {
  const byName = new Map<string, { sum: number; count: number }>();
  for (const { cluster, value } of observations) {
    const { sum, count } = byName.get(cluster) ?? { sum: 0, count: 0 };
    byName.set(cluster, { sum: sum + value, count: count + 1 });
  }
  const clusters = [...byName.values()];
  const random = createRandom(seed);
  const means = Float64Array.from({ length: RESAMPLES }, () => {
    let sum = 0;
    let count = 0;
    for (let drawn = 0; drawn < clusters.length; drawn++) {
      const cluster = at(clusters, randomInt(random, 0, clusters.length - 1));
      sum += cluster.sum;
      count += cluster.count;
    }
    return sum / Math.max(count, 1);
  }).sort();
  const tail = Math.floor(RESAMPLES * 0.025);
  return {
    mean: mean(observations.map(({ value }) => value)),
    ci95: [at(means, tail), at(means, RESAMPLES - 1 - tail)],
    n: observations.length,
    clusters: clusters.length,
  };
}
