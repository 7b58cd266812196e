import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PRECISION } from './addon.ts';
import { describeCpu } from './cpu.ts';
import { normals, relativeGap, testDevice } from './testing/buffers.ts';
import { packed, product } from './testing/matrices.ts';

/** Half of bf16's rounding, which is 2^-8. */
const TOLERANCE = 2 ** -9;

/** Each product, beside the same in f64 from the weights as they were before packing. */
function products(device, [rows, outputs, inputs], weights, x, dy) {
  const { matrix } = packed(device, PRECISION.int16, outputs, inputs, weights);
  const [y, dx] = [device.blank(rows * outputs), device.blank(rows * inputs)];
  device.linear(...matrix, rows, y, device.upload(x), 0, 0);
  device.linearInputGrad(...matrix, rows, dx, device.upload(dy));
  const [xAt, dyAt] = [(r, i) => x[r * inputs + i], (r, o) => dy[r * outputs + o]];
  const wAt = (o, i) => weights[o * inputs + i];
  return [
    [device.download(y, rows * outputs), product(rows, outputs, inputs, xAt, (i, o) => wAt(o, i))],
    [device.download(dx, rows * inputs), product(rows, inputs, outputs, dyAt, wAt)],
  ];
}

describe.each(describeCpu().supported)('%s', (isa) => {
  test('both products match f64 on ragged shapes', () => {
    const device = testDevice({ isa });
    const size = (max) => fc.integer({ min: 1, max });
    const property = fc.property(size(40), size(100), size(70), (...shape) => {
      const [rows, outputs, inputs] = shape;
      const operands = [normals(1, outputs * inputs), normals(2, rows * inputs), normals(3, rows * outputs)];
      for (const pair of products(device, shape, ...operands)) expect(relativeGap(...pair)).toBeLessThan(TOLERANCE);
    });
    // These cross the points at which a product is cut, and the last has the size of the small products.
    const examples = [
      [3, 5, 2100],
      [2, 1100, 9],
      [150, 3, 1100],
      [7, 96, 32],
    ];
    fc.assert(property, { seed: 1, numRuns: 30, examples });
  });

  test.each([
    ['parallel rows', () => 1],
    ['one long column', (i) => (i % 600 === 0 ? -1 : 1e-3)],
  ])('no sum overflows on %s', (_, value) => {
    const of = (length) => Float32Array.from({ length }, (_, i) => value(i));
    const operands = [of(1024 * 600), of(600), new Float32Array(1024).fill(1)];
    for (const pair of products(testDevice({ isa }), [1, 1024, 600], ...operands)) {
      expect(relativeGap(...pair)).toBeLessThan(0.01);
    }
  });

  test('a row keeps its precision at any magnitude, and one that is not finite spoils itself alone', () => {
    const magnitudes = [1e-25, 1e25, 0, Number.NaN, Number.POSITIVE_INFINITY];
    const x = magnitudes.flatMap((magnitude) => [...normals(2, 40).map((value) => value * magnitude)]);
    for (const [ours, exact] of products(testDevice({ isa }), [5, 40, 40], normals(1, 1600), x, x)) {
      const row = (values, index, by = 1) => [...values.subarray(40 * index, 40 * index + 40)].map((v) => v / by);
      for (const index of [0, 1]) {
        const by = magnitudes[index];
        expect(relativeGap(row(ours, index, by), row(exact, index, by))).toBeLessThan(TOLERANCE);
      }
      expect(row(ours, 2)).toEqual(Array(40).fill(0));
      expect([...row(ours, 3), ...row(ours, 4)]).toEqual(Array(80).fill(Number.NaN));
    }
  });

  test('adds a bias and an addend, and looks rows up', () => {
    const device = testDevice({ isa });
    const { matrix, values, inference } = packed(device, PRECISION.int16, 35, 19);
    expect(relativeGap(inference, values)).toBeLessThan(1e-4);
    const [y, addend, bias] = [device.blank(35), normals(2, 35), normals(3, 35)];
    device.linear(...matrix, 1, y, device.upload(new Float32Array(19)), device.upload(addend), device.upload(bias));
    expect(device.download(y, 35)).toEqual(addend.map((value, i) => value + bias[i]));
  });
});
