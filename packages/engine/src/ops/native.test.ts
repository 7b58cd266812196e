import { createRandom, randomInt, randomNormal } from '@temperkit/core';
import { describeCpu } from '@temperkit/native';
import { describe, expect, onTestFinished, test } from 'vitest';
import { relativeGap } from '../testing/fixtures.ts';
import { rowsOf } from '../testing/rows.ts';
import { openOps } from './backends.ts';
import { NativeOps } from './native.ts';

const reference = await openOps('wasm');

/** Makes the same seeded inputs for any operations. */
function inputsFor(ops, seed) {
  const random = createRandom(seed);
  const normals = (length) => Float32Array.from({ length }, () => randomNormal(random));
  const weights = [];
  const weight = (kind, rows, columns, precision = kind === 'matrix' ? 'bf16' : 'f32') => {
    weights.push(ops.createWeight({ kind, rows, columns, precision, trainable: true }));
    weights.at(-1).write('master', 0, normals(rows * columns));
    return weights.at(-1);
  };
  const int = (low, high) => randomInt(random, low, high);
  const keys = int(1, 3);
  const heads = { keys, queries: keys * int(1, 3), size: 2 * [1, 3, 8, 11, 32, 40][seed % 6] };
  const rows = seed % 3 === 0 ? int(150, 200) : int(1, 40);
  const x = (columns) => ops.upload(normals(rows * columns), rows, columns);
  return {
    ...{ weights, normals, int, heads, rows, x, width: int(1, 70) },
    qkv: () => x((heads.queries + 2 * keys) * heads.size),
    matrix: (outputs, columns, precision) => weight('matrix', outputs, columns, precision),
    vector: (columns) => weight('vector', 1, columns),
    ids: (length, limit) => Int32Array.from({ length }, () => int(0, limit - 1)),
  };
}

/** Mostly a chain, with branches and new trees here and there. */
function prefixTree({ rows, int }) {
  let root = 0;
  return Int32Array.from({ length: rows }, (_, row) => {
    const luck = int(0, 99);
    if (row === 0 || luck === 0) root = row;
    return row === root ? -1 : luck < 4 ? int(root, row - 1) : row - 1;
  });
}

/** Experts of whole panels or of odd sizes. Half of all slots go to one of them, and none to the last. */
function expertProduct(ops, i, chosen, sharing) {
  const outputs = i.int(0, 1) ? 32 : i.int(1, 40);
  const assignment = { experts: 5, choices: i.ids(i.rows * chosen, 6).map((id) => (id > 3 ? 1 : id)) };
  const slots = (rows, columns) => ops.upload(i.normals(rows * columns), rows, columns);
  const addend = sharing === 1 ? slots(i.rows * chosen, outputs) : undefined;
  return ops.experts.linear(
    slots((i.rows * chosen) / sharing, i.width),
    i.matrix(5 * outputs, i.width),
    assignment,
    addend,
  );
}

function routing(ops, i, scoring) {
  const [groups, size] = [i.int(1, 4), i.int(3, 9)];
  const rule = { experts: groups * size, chosen: i.int(2, 3), groups, chosenGroups: i.int(1, groups), scoring };
  const bias = scoring === 'sigmoid' ? i.vector(rule.experts) : undefined;
  const routed = ops.experts.route(i.x(rule.experts), { ...rule, normalize: i.int(0, 1) === 1, scale: 2.5 }, bias);
  // A bias has no gradient to compare.
  i.weights.length = 0;
  return routed;
}

const normOf = ({ rows }) => ({ epsilon: 1e-3, gainOffset: rows % 2 });

/** From a few tokens to more than a tile of keys. */
const windowed = ({ heads, rows, int }) => ({
  ...heads,
  window: int(2, Math.max(2, rows - 1)),
  scale: 0.7 / heads.size ** 0.5,
});

const OPERATIONS = {
  embed: (ops, i) => ops.embed(i.matrix(45, i.width), i.ids(i.rows, 45)),
  gatherRows: (ops, i) => ops.gatherRows(i.x(i.width), i.ids(9, i.rows)),
  joinRows: (ops, i) => ops.joinRows(i.x(i.width), i.x(i.width)),
  scale: (ops, i) => ops.scale(i.x(i.width), 0.3),
  'scale and add': (ops, i) => ops.scale(i.x(i.width), 0.3, i.x(i.width)),
  repeatColumns: (ops, i) => ops.repeatColumns(i.x(i.width), i.int(1, 20)),
  geglu: (ops, i) => ops.gates.geglu(i.x(2 * i.width)),
  multiply: (ops, i) => ops.gates.multiply(i.x(i.width), i.x(i.width)),
  convolve: (ops, i) => ops.convolution.convolve(i.x(5 * i.width), i.vector(5 * i.width * i.int(1, 4)), prefixTree(i)),
  linear: (ops, i) => ops.linear(i.x(i.width), i.matrix(37, i.width), i.vector(37), i.x(37)),
  linearMxfp4: (ops, i) => ops.linear(i.x(96), i.matrix(37, 96, 'mxfp4'), i.vector(37), i.x(37)),
  roundToMxfp8: (ops, i) => ops.roundToMxfp8(i.x(64), 'even'),
  rmsNorm: (ops, i) => ops.rmsNorm(i.x(i.width + 1), i.vector(i.width + 1), normOf(i)),
  headNorm: (ops, i) => ops.headNorm(i.qkv(), i.heads, i.vector(i.heads.size), i.vector(i.heads.size), normOf(i)),
  swiglu: (ops, i) => ops.swiglu(i.x(2 * i.width)),
  rotate: (ops, i) => ops.rotate(i.qkv(), i.heads, i.x(i.heads.size)),
  'rotating part of a head': (ops, i) => ops.rotate(i.qkv(), i.heads, i.x(2 * i.int(1, i.heads.size / 2))),
  unrolledAttention(ops, i) {
    const first = i.qkv();
    const anchors = Int32Array.from(new Set(i.ids(9, i.rows)));
    const later = [1, 1, 2].map((share) => {
      const rows = Math.ceil(anchors.length / share);
      return ops.upload(i.normals(rows * first.shape[1]), rows, first.shape[1]);
    });
    return ops.draft.unrolledAttention([first, ...later], { heads: i.heads, parents: prefixTree(i), anchors });
  },
  attention: (ops, i) => ops.attention(i.qkv(), i.heads, prefixTree(i)),
  'attention in a window': (ops, i) => ops.attention(i.qkv(), windowed(i), prefixTree(i)),
  'softmax routing': (ops, i) => routing(ops, i, 'softmax'),
  'sigmoid routing': (ops, i) => routing(ops, i, 'sigmoid'),
  'experts reading tokens': (ops, i) => expertProduct(ops, i, 2, 2),
  'experts reading slots': (ops, i) => expertProduct(ops, i, 1, 1),
  'combining experts': (ops, i) =>
    ops.experts.combine(ops.upload(i.normals(3 * i.rows * i.width), 3 * i.rows, i.width), i.x(3), i.x(i.width)),
};

const cachedAttention = (ops, spec) => ({
  create: (saved) => ops.createCache(spec, saved),
  overTree: (x, parents) => ops.attention(x, spec, parents),
  overCaches: (x, ...rest) => ops.cachedAttention(x, spec, ...rest),
});

const CACHED = {
  attention: (ops, i) => cachedAttention(ops, i.heads),
  'attention in a window': (ops, i) => cachedAttention(ops, windowed(i)),
  'a convolution'({ convolution }, i, width) {
    const taps = i.vector(width * i.int(1, 4));
    return {
      create: (saved) => convolution.createCache(width, saved),
      overTree: (x, parents) => convolution.convolve(x, taps, parents),
      overCaches: (x, ...rest) => convolution.cachedConvolve(x, taps, ...rest),
    };
  },
};

/** The output, then the gradient of each input and each weight. */
function outcome(ops, operation, seed) {
  const inputs = inputsFor(ops, seed);
  const { output, backward } = operation(ops, inputs);
  const gradients = backward(ops.upload(inputs.normals(output.size), ...output.shape));
  const sums = inputs.weights.map((weight) => weight.read('gradient', 0, weight.rows));
  return [...[output, ...gradients].map((tensor) => tensor.dataSync()), ...sums];
}

function native(options) {
  const ops = new NativeOps(options);
  onTestFinished(() => ops.close());
  return ops;
}

describe.each(describeCpu().supported)('%s against stock tfjs', (isa) => {
  test.each(Object.keys(OPERATIONS))('%s, forwards and backwards, the same on any number of threads', (name) => {
    const [one, three] = [native({ isa, threads: 1 }), native({ isa, threads: 3 })];
    for (let seed = 0; seed < 7; seed++) {
      const [actual, expected] = [outcome(one, OPERATIONS[name], seed), outcome(reference, OPERATIONS[name], seed)];
      expect(actual.length).toBe(expected.length);
      for (const [index, values] of actual.entries()) expect(relativeGap(values, expected[index])).toBeLessThan(5e-5);
      const bytes = (arrays) => Buffer.concat(arrays.map((values) => Buffer.from(values.buffer)));
      expect(bytes(outcome(three, OPERATIONS[name], seed)).equals(bytes(actual))).toBe(true);
    }
  });

  test('log-probabilities at several temperatures, and their gradient', () => {
    const [actual, expected] = [native({ isa }), reference].map((ops) => {
      const { x, rows, ids, normals } = inputsFor(ops, 1);
      const temperatures = normals(rows).map((value) => 0.3 + Math.abs(value));
      const { values, backward } = ops.logprobs(x(601), ids(rows, 601), temperatures);
      return [values, backward(normals(rows)).dataSync()];
    });
    expect(relativeGap(actual[0], expected[0])).toBeLessThan(1e-5);
    expect(relativeGap(actual[1], expected[1])).toBeLessThan(1e-5);
  });

  test.each(Object.keys(CACHED))(
    '%s over a cache that is forked, truncated and saved is the same bits as without one',
    (name) => {
      const ops = native({ isa });
      for (let seed = 0; seed < 12; seed++) {
        const inputs = inputsFor(ops, seed);
        const { rows, qkv, int } = inputs;
        const all = qkv();
        const { create, overTree, overCaches } = CACHED[name](ops, inputs, all.shape[1]);
        const chain = new Int32Array(rows).map((_, row) => row - 1);
        const whole = rowsOf(overTree(all, chain).output);
        const feed = (cache, ids) =>
          rowsOf(overCaches(ops.gatherRows(all, Int32Array.from(ids)).output, [cache], [ids.length]));
        let cache = create();
        while (cache.length < rows) {
          const [start, count] = [cache.length, Math.min(rows - cache.length, int(0, 1) ? 1 : int(2, 50))];
          expect(
            feed(
              cache,
              [...Array(count).keys()].map((row) => start + row),
            ),
          ).toEqual(whole.slice(start, start + count));
          // A fork that goes its own way must not disturb the original.
          const fork = cache.fork();
          fork.truncate(int(0, cache.length));
          feed(fork, [0, 0, 0]);
          fork.dispose();
          if (int(0, 3) === 0) cache = create(cache.save());
        }
      }
    },
  );
});
