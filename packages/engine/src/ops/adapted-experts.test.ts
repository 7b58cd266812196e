import { createRandom, randomInt, randomNormal } from '@temperkit/core';
import { describeCpu } from '@temperkit/native';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Tape } from '../tape.ts';
import { relativeGap } from '../testing/fixtures.ts';
import { NativeOps } from './native.ts';

const EXPERTS = 5;

/** The output and every gradient, by one call or by three products. The first expert takes most slots, and the last none. */
function outcome(options, { rank, outputs, inputs, tokens, sharing, precision = 'bf16', trainable = false }, fused) {
  const ops = new NativeOps(options);
  onTestFinished(() => ops.close());
  const random = createRandom(rank);
  const normals = (length) => Float32Array.from({ length }, () => randomNormal(random));
  const matrix = (rows, columns, precision, trainable) => {
    const weight = ops.createWeight({ kind: 'matrix', rows: EXPERTS * rows, columns, precision, trainable });
    weight.write('master', 0, normals(weight.rows * columns));
    return weight;
  };
  const stack = matrix(outputs, inputs, precision, trainable);
  const [down, up] = [matrix(rank, inputs, 'f32', true), matrix(outputs, rank, 'f32', true)];
  const slots = tokens * sharing;
  const assignment = {
    experts: EXPERTS,
    choices: new Int32Array(slots).map(() => Math.max(0, randomInt(random, -4, 3))),
  };
  const [x, dy] = [
    ops.upload(normals(tokens * inputs), tokens, inputs),
    ops.upload(normals(slots * outputs), slots, outputs),
  ];
  const adapted = ops.experts.adapted(stack, { down, up, scale: 0.5 });
  return Tape.with(ops, 'keep', (tape) => {
    const product = (rows, weight, ...addend) =>
      tape.record(ops.experts.linear(rows, weight, assignment, ...addend), rows, ...addend);
    const narrow = fused || product(x, down);
    const y = fused
      ? tape.record(adapted(x, assignment), x)
      : product(tape.record(ops.scale(narrow, 0.5), narrow), up, product(x, stack));
    const first = { ...assignment, choices: assignment.choices.slice(0, sharing) };
    const alone = adapted(ops.gatherRows(x, Int32Array.of(0)).output, first).output.dataSync();
    const output = y.dataSync();
    const [dx] = tape.backward(y, dy, [x]);
    return {
      alone,
      results: [
        output,
        dx.dataSync(),
        ...[down, up, ...(trainable ? [stack] : [])].map((weight) => weight.read('gradient', 0, weight.rows)),
      ],
    };
  });
}

const bytesOf = (arrays) => Buffer.concat(arrays.map((values) => Buffer.from(values.buffer)));

describe.each(describeCpu().supported)("on %s, experts' adapters in place", (isa) => {
  test.each([
    { rank: 16, outputs: 64, inputs: 48, tokens: 400, sharing: 2 },
    { rank: 4, outputs: 32, inputs: 16, tokens: 9, sharing: 1 },
    { rank: 48, outputs: 160, inputs: 80, tokens: 70, sharing: 3 },
    { rank: 8, outputs: 96, inputs: 64, tokens: 50, sharing: 2, precision: 'int8' },
  ])('equal separate products, with the same bits for a token alone and on any threads: %j', (sizes) => {
    const { alone, results } = outcome({ isa, threads: 3 }, sizes, true);
    const expected = outcome({ isa }, sizes, false).results;
    for (const [index, values] of results.entries()) expect(relativeGap(values, expected[index])).toBeLessThan(1e-5);
    expect(alone).toEqual(results[0].slice(0, alone.length));
    expect(bytesOf(outcome({ isa, threads: 1 }, sizes, true).results).equals(bytesOf(results))).toBe(true);
  });
});

test.each([true, false])(
  "a large expert's backward product in 16 bits is within their rounding (in place: %s)",
  (fused) => {
    const sizes = { rank: 16, outputs: 544, inputs: 512, tokens: 40, sharing: 2, trainable: !fused };
    const [usual, exact] = [{}, { matmul: 'f32' }].map((options) => outcome(options, sizes, fused).results);
    expect(bytesOf([usual[0]]).equals(bytesOf([exact[0]]))).toBe(true);
    for (const [index, values] of usual.entries()) expect(relativeGap(values, exact[index])).toBeLessThan(2 ** -8);
  },
);
