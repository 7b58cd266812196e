import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PRECISION } from './addon.ts';
import { describeCpu } from './cpu.ts';
import { normals, relativeGap, testDevice } from './testing/buffers.ts';
import { packed, product } from './testing/matrices.ts';

const size = (max) => fc.integer({ min: 1, max });
const EDGES = [
  [0, 5, 7, 0],
  // Few rows read several panels at once, and the last task fewer.
  [1, 250, 20, 1],
  [2, 330, 9, 0],
  // These cross the points at which a product is cut along its depth.
  [3, 5, 2100, 1],
  [2, 1100, 9, 1],
  [700, 3, 33, 0],
  // Small matrices of whole panels have products of their own.
  [0, 32, 32, 0],
  [7, 96, 32, 1],
  [530, 32, 64, 0],
];

describe.each(describeCpu().supported)('%s', (isa) => {
  test('all three products match f64 on ragged shapes', () => {
    const device = testDevice({ isa });
    const property = fc.property(size(40), size(100), size(70), fc.nat(1), (rows, outputs, inputs, precision) => {
      const { matrix, inference } = packed(device, precision, outputs, inputs);
      const [x, dy, bias] = [normals(2, rows * inputs), normals(3, rows * outputs), normals(4, outputs)];
      const [y, dx, dw] = [device.blank(rows * outputs), device.blank(rows * inputs), device.upload(inference)];
      device.linear(...matrix, rows, y, device.upload(x), device.upload(dy), device.upload(bias));
      device.linearInputGrad(...matrix, rows, dx, device.upload(dy));
      device.linearWeightGrad(outputs, inputs, rows, dw, device.upload(dy), device.upload(x));

      const [xAt, dyAt] = [(r, i) => x[r * inputs + i], (r, o) => dy[r * outputs + o]];
      const wAt = (o, i) => inference[o * inputs + i];
      const forward = product(rows, outputs, inputs, xAt, (i, o) => wAt(o, i));
      const byWeight = product(outputs, inputs, rows, (o, r) => dyAt(r, o), xAt);
      const expected = [
        [y, forward.map((sum, index) => sum + dy[index] + bias[index % outputs])],
        [dx, product(rows, inputs, outputs, dyAt, wAt)],
        [dw, byWeight.map((sum, index) => sum + inference[index])],
      ];
      for (const [buffer, values] of expected) {
        expect(relativeGap(device.download(buffer, values.length), values)).toBeLessThan(1e-5);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 40, examples: EDGES });
  });

  test.each(['bf16', 'int16', 'int8', 'int4', 'fp4'])(
    "in %s, a row's result is the same bits in any batch and on any threads",
    (name) => {
      const [outputs, inputs, rows] = [200, 2100, 75];
      const [x, weights] = [normals(5, rows * inputs), normals(1, outputs * inputs)];
      const run = (threads, count) => {
        const device = testDevice({ isa, threads });
        const y = device.blank(count * outputs);
        const { matrix } = packed(device, PRECISION[name], outputs, inputs, weights);
        device.linear(...matrix, count, y, device.upload(x), 0, 0);
        return device.download(y, count * outputs);
      };
      const whole = run(1, rows);
      for (const [index, count] of [1, 2, 3, 5, 7, 13, 16, 40, 75].entries()) {
        expect(run(1 + (index % 4), count)).toEqual(whole.subarray(0, count * outputs));
      }
    },
  );

  test('bf16 rounds ties to even, f32 is kept exactly, and changes are counted', () => {
    const device = testDevice({ isa });
    const step = 2 ** -7;
    const values = [1 + step / 2, 1 + 1.5 * step, 1 + 0.51 * step, -1 - step / 2];
    const { matrix, inference } = packed(device, PRECISION.bf16, 2, 2, values);
    expect([...inference]).toEqual([1, 1 + 2 * step, 1 + step, -1]);
    expect(device.pack(...matrix, 0, 2, device.upload([1.001, 2, 1 + step, -1]))).toBe(1);
    const exact = packed(device, PRECISION.f32, 37, 19);
    expect(exact.inference).toEqual(exact.values);
  });
});
