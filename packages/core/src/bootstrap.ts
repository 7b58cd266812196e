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

/** The 95% percentile interval of a statistic, from drawing `items` with replacement. */
export function bootstrapInterval<Item>(
  items: readonly Item[],
  statistic: (drawn: Item[]) => number,
  seed: number,
): [number, number] {
  const random = createRandom(seed);
  const values = Float64Array.from({ length: RESAMPLES }, () =>
    statistic(items.map(() => at(items, randomInt(random, 0, items.length - 1)))),
  ).sort();
  const tail = Math.floor(RESAMPLES * 0.025);
  return [at(values, tail), at(values, RESAMPLES - 1 - tail)];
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
  const pooledMean = (drawn: typeof clusters): number => {
    let [sum, count] = [0, 0];
    for (const cluster of drawn) {
      sum += cluster.sum;
      count += cluster.count;
    }
    return sum / Math.max(count, 1);
  };
  return {
    mean: mean(observations.map(({ value }) => value)),
    ci95: bootstrapInterval(clusters, pooledMean, seed),
    n: observations.length,
    clusters: clusters.length,
  };
}
