import type { Task } from '@temperkit/core';
import type { Split } from '../../split.ts';
import { TEST_KERNELS, VALIDATION_KERNELS } from './held-out.ts';
import { VALUES } from './scripts.ts';

/** In each, the work grows faster than the inputs and outputs, so that moving those is a small part of the time. */
const KERNELS = [
  {
    id: 'matrix-product',
    goal: 'the product of two square matrices, stored by rows',
    inputs: `${VALUES}module.exports = (random, size) => [values(random, size * size), values(random, size * size), size];\n`,
    reference: `module.exports = function product(a, b, n) {
  const c = new Float64Array(n * n);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) {
      for (let k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  }
  return c;
};
`,
  },
  {
    id: 'window-maximum',
    goal: 'the maximum of each window of a series',
    inputs: `${VALUES}module.exports = (random, size) => [values(random, size), Math.ceil(size * (0.3 + random() * 0.05))];\n`,
    reference: `module.exports = function windowMaximum(series, width) {
  const maxima = new Float64Array(series.length - width + 1);
  for (let start = 0; start < maxima.length; start++) {
    let maximum = -Infinity;
    for (let i = start; i < start + width; i++) maximum = Math.max(maximum, series[i]);
    maxima[start] = maximum;
  }
  return maxima;
};
`,
  },
  {
    id: 'inversions',
    goal: 'a count, for each item of a list, of the earlier items that are greater',
    inputs:
      'module.exports = (random, size) => [Int32Array.from({ length: size }, () => Math.floor(random() * size))];\n',
    reference: `module.exports = function inversions(items) {
  const counts = new Int32Array(items.length);
  for (let i = 0; i < items.length; i++) {
    for (let j = 0; j < i; j++) if (items[j] > items[i]) counts[i]++;
  }
  return counts;
};
`,
  },
  {
    id: 'linear-attention',
    goal: 'causal linear attention with decay, over keys of 4 numbers and values of 1',
    inputs: `${VALUES}module.exports = (random, size) => [
  values(random, size * 4),
  values(random, size * 4),
  values(random, size),
  0.999 + random() * 0.001,
];
`,
    reference: `module.exports = function attention(queries, keys, values, decay) {
  const outputs = new Float64Array(values.length);
  for (let t = 0; t < values.length; t++) {
    let weight = 1;
    for (let s = t; s >= 0; s--) {
      let score = 0;
      for (let d = 0; d < 4; d++) score += queries[t * 4 + d] * keys[s * 4 + d];
      outputs[t] += weight * score * values[s];
      weight *= decay;
    }
  }
  return outputs;
};
`,
  },
];

/** Each split has kernels of its own. */
export function kernelTasks({ split = 'train' }: { split?: Split } = {}): Task[] {
  return { train: KERNELS, validation: VALIDATION_KERNELS, test: TEST_KERNELS }[split].map(
    ({ id, goal, ...metadata }) => ({
      id,
      messages: [{ role: 'user', content: `reference.js computes ${goal}. Write the fastest version that you can.` }],
      metadata,
    }),
  );
}
