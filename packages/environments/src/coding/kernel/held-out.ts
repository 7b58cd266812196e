/** Kernels that are never drawn for training. */
import { VALUES } from './scripts.ts';

const WHOLE_NUMBERS =
  'module.exports = (random, size) => [Int32Array.from({ length: size }, () => Math.floor(random() * size))];\n';

export const VALIDATION_KERNELS = [
  {
    id: 'nearest-gap',
    goal: 'the distance from each point on a line to its nearest neighbour, up to 1',
    inputs: `${VALUES}module.exports = (random, size) => [values(random, size)];\n`,
    reference: `module.exports = function nearestGap(points) {
  const gaps = new Float64Array(points.length).fill(1);
  for (let i = 0; i < points.length; i++) {
    for (let j = 0; j < points.length; j++) {
      if (j !== i) gaps[i] = Math.min(gaps[i], Math.abs(points[i] - points[j]));
    }
  }
  return gaps;
};
`,
  },
  {
    id: 'distinct-suffixes',
    goal: 'a count, for each place in a list, of the different items from there on',
    inputs: WHOLE_NUMBERS,
    reference: `module.exports = function distinctSuffixes(items) {
  const counts = new Int32Array(items.length);
  for (let start = 0; start < items.length; start++) {
    const seen = new Uint8Array(items.length);
    for (let i = start; i < items.length; i++) {
      if (!seen[items[i]]) counts[start]++;
      seen[items[i]] = 1;
    }
  }
  return counts;
};
`,
  },
];

export const TEST_KERNELS = [
  {
    id: 'rising-lengths',
    goal: 'the length of the longest rising subsequence that ends at each item of a list',
    inputs: WHOLE_NUMBERS,
    reference: `module.exports = function risingLengths(items) {
  const lengths = new Int32Array(items.length).fill(1);
  for (let i = 0; i < items.length; i++) {
    for (let j = 0; j < i; j++) if (items[j] < items[i]) lengths[i] = Math.max(lengths[i], lengths[j] + 1);
  }
  return lengths;
};
`,
  },
  {
    id: 'best-stretch',
    goal: 'the greatest sum of a stretch of a series that starts at each place',
    inputs: `${VALUES}module.exports = (random, size) => [values(random, size)];\n`,
    reference: `module.exports = function bestStretch(series) {
  const best = new Float64Array(series.length).fill(-Infinity);
  for (let start = 0; start < series.length; start++) {
    let sum = 0;
    for (let i = start; i < series.length; i++) {
      sum += series[i];
      best[start] = Math.max(best[start], sum);
    }
  }
  return best;
};
`,
  },
  {
    id: 'divisor-counts',
    goal: 'the number of divisors of one more than each item of a list',
    inputs: WHOLE_NUMBERS,
    reference: `module.exports = function divisorCounts(items) {
  const counts = new Int32Array(items.length);
  for (let i = 0; i < items.length; i++) {
    for (let divisor = 1; divisor <= items[i] + 1; divisor++) if ((items[i] + 1) % divisor === 0) counts[i]++;
  }
  return counts;
};
`,
  },
  {
    id: 'mean-square-distance',
    goal: 'the mean squared distance from each point in a plane to all of them',
    inputs: `${VALUES}module.exports = (random, size) => [values(random, size), values(random, size)];\n`,
    reference: `module.exports = function meanSquareDistance(xs, ys) {
  const means = new Float64Array(xs.length);
  for (let i = 0; i < xs.length; i++) {
    for (let j = 0; j < xs.length; j++) means[i] += ((xs[i] - xs[j]) ** 2 + (ys[i] - ys[j]) ** 2) / xs.length;
  }
  return means;
};
`,
  },
];
