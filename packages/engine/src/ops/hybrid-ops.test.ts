import { createRandom, randomInt, randomNormal } from '@temperkit/core';
import { describeCpu } from '@temperkit/native';
import { describe, expect, onTestFinished, test } from 'vitest';
import { relativeGap } from '../testing/fixtures.ts';
import { dot } from '../testing/k3-in-float64.ts';
import { openOps } from './backends.ts';
import { deltaCacheFloats } from './delta-ops.ts';
import { NativeOps } from './native.ts';

const reference = await openOps('wasm');
const SEEDS = [0, 1, 2, 3];
const ISAS = describeCpu().supported;

function native(options) {
  const ops = new NativeOps(options);
  onTestFinished(() => ops.close());
  return ops;
}

/** Makes the same seeded inputs for any operations. `nudge(values, index)` may change each before it is used. */
function inputsFor(ops, seed, nudge = (values) => values) {
  const random = createRandom(seed);
  const [activations, weights] = [[], []];
  const normals = (length, deviation = 1) => Float32Array.from({ length }, () => deviation * randomNormal(random));
  const draw = (length, deviation) => nudge(normals(length, deviation), activations.length + weights.length);
  return {
    ...{ seed, activations, weights, normals, int: (low, high) => randomInt(random, low, high) },
    x(rows, columns, deviation) {
      activations.push(ops.upload(draw(rows * columns, deviation), rows, columns));
      return activations.at(-1);
    },
    vector(columns, deviation) {
      const weight = ops.createWeight({ kind: 'vector', rows: 1, columns, precision: 'f32', trainable: true });
      weight.write('master', 0, draw(columns, deviation));
      weights.push(weight);
      return weight;
    },
  };
}

function deltaOf({ x, vector }, rows, shape, floor) {
  const { heads, size, taps } = shape;
  const inputs = [x(rows, heads * (3 * size + 1)), x(rows, heads * size, 3), x(rows, heads * size)];
  const weights = {
    convolution: vector(3 * heads * size * taps, 0.6),
    logRates: vector(heads, 0.5),
    gain: vector(size),
  };
  return [inputs, { ...shape, ...weights, floor, epsilon: 1e-3 }];
}

/** Two trees, with forks inside forks, and children that are not in depth-first order. */
const PREFIX_TREE = Int32Array.of(-1, 0, 1, 2, 3, 4, 3, 6, 1, 8, 7, 3, 9, -1, 13, 13, 14, 16);
const SHAPES = [
  { heads: 3, size: 5, taps: 4 },
  { heads: 2, size: 16, taps: 1 },
  { heads: 2, size: 27, taps: 3 },
  { heads: 1, size: 72, taps: 4 },
];
const [ROWS, WIDTHS] = [
  [1, 7, 33, 150],
  [3, 16, 37, 70],
];
const delta = (floor) => (ops, i) =>
  ops.delta.attention(...deltaOf(i, PREFIX_TREE.length, SHAPES[i.seed], floor), PREFIX_TREE);
const mix =
  (normed) =>
  (ops, { seed, x, vector }) => {
    const width = WIDTHS[seed];
    const values = Array.from({ length: [17, 3, 9, 2][seed] }, () => x(ROWS[seed], width));
    const weights = { query: vector(width, 0.3), keyGain: vector(width), gain: normed ? vector(width) : undefined };
    return ops.gates.mixResiduals(values, { ...weights, epsilon: 1e-3 });
  };
const PIECES = [
  { source: 1, from: 1, count: 2 },
  { source: -1, from: 0, count: 5 },
  { source: 0, from: 0, count: 3 },
  { source: 1, from: 0, count: 3 },
];

const OPERATIONS = {
  'delta attention with a bounded decay': delta(-5),
  'delta attention with a softplus decay': delta(undefined),
  'delta attention whose heads share a convolution'(ops, i) {
    const shape = SHAPES[i.seed];
    const [inputs, layer] = deltaOf(i, PREFIX_TREE.length, shape);
    const convolutionBlocks = new Int32Array(3 * shape.heads).map((_, head) => (head < 2 ? 0 : head));
    return ops.delta.attention(inputs, { ...layer, convolutionBlocks }, PREFIX_TREE);
  },
  'SiTU-GLU': (ops, { seed, x }) => ops.gates.situ(x(ROWS[seed], 2 * WIDTHS[seed], 3 ** seed / 2), { gate: 4, up: 25 }),
  'the sigmoid gate': (ops, { seed, x }) => ops.gates.sigmoid(x(ROWS[seed], WIDTHS[seed]), x(ROWS[seed], WIDTHS[seed])),
  'a mixture of residuals': mix(false),
  'a mixture of residuals, and its norm': mix(true),
  joinColumns: (ops, { seed, x }) => ops.joinColumns([x(ROWS[seed], 4), x(ROWS[seed], WIDTHS[seed])], PIECES),
};

/** `results` is the output, then the gradient of each input and each weight. */
function outcome(ops, operation, seed) {
  const inputs = inputsFor(ops, seed);
  const { output, backward } = operation(ops, inputs);
  const dy = inputs.normals(output.size);
  const gradients = backward(ops.upload(dy, ...output.shape));
  const sums = inputs.weights.map((weight) => weight.read('gradient', 0, 1));
  return { dy, results: [...[output, ...gradients].map((tensor) => tensor.dataSync()), ...sums] };
}

describe.each(Object.entries(OPERATIONS))('%s', (_, operation) => {
  test('agrees with stock tfjs, forwards and backwards, and is the same bits on any number of threads', () => {
    const devices = ISAS.map((isa) => [1, 3].map((threads) => native({ isa, threads })));
    for (const seed of SEEDS) {
      const expected = outcome(reference, operation, seed).results;
      for (const pair of devices) {
        const [one, three] = pair.map((ops) => outcome(ops, operation, seed).results);
        expect(one.length).toBe(expected.length);
        for (const [index, values] of one.entries()) {
          expect(relativeGap(values, expected[index]), `seed ${seed}, result ${index}`).toBeLessThan(5e-5);
          expect(Buffer.from(values.buffer).equals(Buffer.from(three[index].buffer))).toBe(true);
        }
      }
    }
  });

  test('has the gradients that finite differences give', () => {
    const ops = native();
    const { dy, results } = outcome(ops, operation, 1);
    for (const [index, gradient] of results.slice(1).entries()) {
      const length = Math.hypot(...gradient);
      const along = (step) => {
        const nudge = (values, which) =>
          which === index ? values.map((v, i) => v + (step * gradient[i]) / length) : values;
        return dot([...dy], operation(ops, inputsFor(ops, 1, nudge)).output.dataSync());
      };
      expect((along(0.01) - along(-0.01)) / 0.02 / length, `input ${index}`).toBeCloseTo(1, 2);
    }
  });
});

test('SiTU-GLU is accurate near zero, and bounded by 100', () => {
  const ops = native();
  const values = [1e-6, -1e-3, 0.1, 1.19, 1.21, -7.4, 7.6, 50, 1e4, 1e30].map(Math.fround);
  const gateUp = ops.upload(Float32Array.from([...values, ...values]), 1, 2 * values.length);
  const actual = ops.gates.situ(gateUp, { gate: 4, up: 25 }).output.dataSync();
  for (const [i, x] of values.entries()) {
    expect(actual[i] / ((4 * Math.tanh(x / 4) * 25 * Math.tanh(x / 25)) / (1 + Math.exp(-x)))).toBeCloseTo(1, 5);
  }
  expect(actual.at(-1)).toBe(100);
});

describe("delta attention's cache", () => {
  /** A sequence's outputs without a cache, and a way to feed stretches of its rows to caches, in one batch. */
  function sequence(ops, seed, rows, shape) {
    const made = inputsFor(ops, seed);
    const [inputs, layer] = deltaOf(made, rows, shape, seed % 2 ? -5 : undefined);
    const chain = Int32Array.from({ length: rows }, (_, row) => row - 1);
    const whole = ops.delta.attention(inputs, layer, chain).output.dataSync();
    const feed = (caches, starts, counts) => {
      const ids = Int32Array.from(starts.flatMap((start, i) => [...Array(counts[i]).keys()].map((row) => start + row)));
      const picked = inputs.map((x) => ops.gatherRows(x, ids).output);
      const output = ops.delta.cachedAttention(picked, layer, caches, counts);
      const values = output.dataSync();
      for (const tensor of [output, ...picked]) tensor.dispose();
      return values;
    };
    const width = shape.heads * shape.size;
    return { int: made.int, feed, rowsOf: (start, count) => whole.slice(start * width, (start + count) * width) };
  }

  function wander(ops, seed, rows, check) {
    const shape = SHAPES[seed % SHAPES.length];
    const { int, feed, rowsOf } = sequence(ops, seed, rows, shape);
    const before = ops.usedBytes?.();
    let cache = ops.delta.createCache(shape);
    while (cache.length < rows) {
      const [start, count] = [cache.length, Math.min(rows - cache.length, int(0, 2) ? int(1, 9) : int(10, rows / 3))];
      // In the same batch, one fork goes back and then follows the sequence, and one goes its own way.
      const [early, stray] = [cache.fork(), cache.fork()];
      early.truncate(early.reach(int(0, start)));
      const from = early.length;
      const values = feed([stray, cache, early], [0, start, from], [3, count, 1]);
      const expected = Float32Array.from([...rowsOf(start, count), ...rowsOf(from, 1)]);
      check(values.slice(-expected.length), expected);
      early.dispose();
      stray.dispose();
      if (int(0, 1) && cache.length < rows) cache.truncate(cache.length - int(0, Math.min(count - 1, 16)));
      if (int(0, 3) > 0) continue;
      const saved = cache.save();
      cache.dispose();
      cache = ops.delta.createCache(shape, saved);
    }
    cache.dispose();
    expect(ops.usedBytes?.()).toBe(before);
  }

  test.each(ISAS)('on %s gives the bits of training, through forks, rollbacks and saving, and leaks nothing', (isa) => {
    const ops = native({ isa, threads: 3 });
    const same = (a, b) => expect(Buffer.from(a.buffer).equals(Buffer.from(b.buffer))).toBe(true);
    for (let seed = 0; seed < 4; seed++) wander(ops, seed, 180, same);
  });

  test('does so within rounding in stock tfjs', () => {
    wander(reference, 4, 31, (actual, expected) => expect(relativeGap(actual, expected)).toBeLessThan(1e-5));
  });

  test('goes back 16 tokens exactly and further to a checkpoint, at a fraction of a state per token', () => {
    const ops = native();
    const shape = { heads: 1, size: 64, taps: 4 };
    const { feed } = sequence(ops, 1, 640, shape);
    const before = ops.usedBytes();
    const cache = ops.delta.createCache(shape);
    feed([cache], [0], [500]);
    while (cache.length < 640) {
      feed([cache], [cache.length], [1]);
      expect([1, 16].map((back) => cache.length - cache.reach(cache.length - back))).toEqual([1, 16]);
    }
    expect([15, 20, 63, 100, 500, 700].map((length) => cache.reach(length))).toEqual([0, 16, 32, 64, 448, 640]);
    expect(() => cache.truncate(100)).toThrow('a recurrent cache of 640 tokens cannot go back to 100');
    const floats = (ops.usedBytes() - before) / 4;
    expect(cache.footprint * deltaCacheFloats(shape)).toBeCloseTo(floats, -2);
    // Less than keys and values would take.
    expect(floats / 640).toBeLessThan(2 * 64);
  });
});
