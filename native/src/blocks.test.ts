import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PRECISION } from './addon.ts';
import { describeCpu } from './cpu.ts';
import { normals, relativeError, relativeGap, testDevice } from './testing/buffers.ts';
import { packed, product } from './testing/matrices.ts';

/** Rows that 8 bits hold exactly: each block has a 127, times a power of two of its own. */
function exactRows(rows, width) {
  return normals(2, rows * width).map((value, index) => {
    const [row, column] = [Math.floor(index / width), index % width];
    const whole = column % 32 === 0 ? 127 : Math.max(-127, Math.min(127, Math.round(50 * value)));
    return whole * 2 ** (((row + (column >> 5)) % 5) - 9);
  });
}

function forward(device, name, [rows, outputs, inputs], x, weights) {
  const { matrix, inference } = packed(device, PRECISION[name], outputs, inputs, weights);
  const [y, addend, bias] = [device.blank(rows * outputs), normals(3, rows * outputs), normals(4, outputs)];
  device.linear(...matrix, rows, y, device.upload(x), device.upload(addend), device.upload(bias));
  const exact = product(
    rows,
    outputs,
    inputs,
    (r, i) => x[r * inputs + i],
    (i, o) => inference[o * inputs + i],
  );
  return [device.download(y, rows * outputs), exact.map((sum, i) => sum + addend[i] + bias[i % outputs])];
}

const size = (min, max) => fc.integer({ min, max });
const cases = describeCpu().supported.flatMap((isa) => ['int8', 'int4', 'fp4'].map((name) => [isa, name]));

describe.each(cases)('%s %s', (isa, name) => {
  test('the forward product matches f64 on ragged shapes', () => {
    const device = testDevice({ isa });
    const property = fc.property(size(1, 20), size(1, 100), size(1, 100), (...shape) => {
      expect(relativeGap(...forward(device, name, shape, exactRows(shape[0], shape[2])))).toBeLessThan(2e-6);
    });
    fc.assert(property, {
      seed: 1,
      numRuns: 25,
      examples: [
        [200, 40, 33],
        [2, 5, 2100],
      ],
    });
  });

  test.each([
    [1, 1],
    [1, -1],
    [-1, 1],
    [-1, -1],
  ])('no sum saturates when every value is an extreme: %d by %d', (w, x) => {
    // Under `even`, 6 is MXFP4's largest value.
    const [weights, rows] = [new Float32Array(32 * 64).fill(6 * w), new Float32Array(64).fill(x)];
    expect(relativeGap(...forward(testDevice({ isa }), name, [1, 32, 64], rows, weights))).toBeLessThan(2e-6);
  });

  test('the backward product is within 1.5% of f64', () => {
    const device = testDevice({ isa });
    const property = fc.property(size(3, 20), size(1, 100), size(8, 70), (rows, outputs, inputs) => {
      const { matrix, inference } = packed(device, PRECISION[name], outputs, inputs);
      const [dx, dy] = [device.blank(rows * inputs), normals(3, rows * outputs)];
      device.linearInputGrad(...matrix, rows, dx, device.upload(dy));
      const exact = product(
        rows,
        inputs,
        outputs,
        (r, o) => dy[r * outputs + o],
        (o, i) => inference[o * inputs + i],
      );
      expect(relativeError(device.download(dx, rows * inputs), exact)).toBeLessThan(0.015);
    });
    fc.assert(property, {
      seed: 1,
      numRuns: 20,
      examples: [
        [3, 2100, 9],
        [110, 32, 64],
      ],
    });
  });

  test('a row of zeros gives zeros, and one that is not finite spoils itself alone', () => {
    const device = testDevice({ isa });
    const x = [0, Number.NaN, Number.POSITIVE_INFINITY, 1].flatMap((value) => [value, ...Array(39).fill(0)]);
    const [{ matrix }, y] = [packed(device, PRECISION[name], 3, 40), device.blank(12)];
    device.linear(...matrix, 4, y, device.upload(x), 0, 0);
    const kinds = [...device.download(y, 12)].map((value) =>
      Number.isFinite(value) ? Math.sign(Math.abs(value)) : '?',
    );
    expect(kinds.slice(0, 9).join('')).toBe('000??????');
    expect(kinds.slice(9)).not.toContain('?');
  });
});
