import { createRandom, pick, randomInt } from '@temperkit/core';
import { dequantize, fakeQuantize, quantize, SCALE_RULES } from '@temperkit/qat-mxfp4';
import { describe, expect, test } from 'vitest';
import { PRECISION, SCALE_RULE } from './addon.ts';
import { describeCpu } from './cpu.ts';
import { normals, relativeGap, testDevice } from './testing/buffers.ts';

const blank = (device, outputs, inputs, precision = PRECISION.mxfp4) => [
  device.blank(device.packedFloats(precision, outputs, inputs)),
  ...[precision, outputs, inputs],
];

function quantized(device, inputs, values, rule = 'even') {
  const matrix = blank(device, values.length / inputs, inputs);
  device.quantize(...matrix, 0, matrix[2], SCALE_RULE[rule], device.upload(values));
  return matrix;
}

function codesOf(device, matrix) {
  const size = matrix[2] * matrix[3];
  const [packed, scales] = [new Uint8Array(size / 2), new Uint8Array(size / 32)];
  device.readCodes(...matrix, 0, matrix[2], packed, scales);
  return { packed, scales };
}

function inferenceOf(device, matrix) {
  const out = device.blank(matrix[2] * matrix[3]);
  device.unpack(...matrix, Int32Array.from(Array(matrix[2]).keys()), out);
  return device.download(out, matrix[2] * matrix[3]);
}

/** Blocks at every exponent, whose short mantissas make ties, with zeros, denormals and a few non-finite values. */
function awkwardValues(blocks) {
  const random = createRandom(1);
  const int = (low, high) => randomInt(random, low, high);
  const bits = Array.from({ length: blocks }, (_, block) =>
    Array.from({ length: 32 }, () => {
      const exponent = Math.max(0, (block % 256) - pick([0, 1, 2, 3, 4, 5, int(0, 255)], random));
      const magnitude = Math.max(0, exponent * 2 ** 23 + int(0, 31) * 2 ** 18 + pick([0, 0, 1, -1], random));
      return int(0, 1) * 2 ** 31 + (random() < 0.1 ? int(0, 1) : magnitude);
    }),
  );
  return new Float32Array(Uint32Array.from(bits.flat()).buffer);
}

const AWKWARD = awkwardValues(3 * 300);
const block = (...values) => Float32Array.from({ length: 32 }, (_, i) => values[i] ?? 0);
const same = (a, b) => Buffer.from(a.buffer, 0, b.byteLength).equals(Buffer.from(b.buffer));

test('a matrix takes 4.25 bits per weight, and its width is a multiple of 32', () => {
  const device = testDevice();
  expect((32 * device.packedFloats(PRECISION.mxfp4, 64, 96)) / (64 * 96)).toBe(4.25);
  expect(() => device.packedFloats(PRECISION.mxfp4, 64, 48)).toThrow('inputs must be a multiple of 32');
});

describe.each(describeCpu().supported)('%s', (isa) => {
  test.each(SCALE_RULES)('under %s, the quantisers equal the TypeScript ones', (scaleRule) => {
    const device = testDevice({ isa });
    const [ours, theirs] = [
      codesOf(device, quantized(device, 96, AWKWARD, scaleRule)),
      quantize(AWKWARD, { scaleRule, nonFinite: 'nan' }),
    ];
    expect([same(ours.scales, theirs.scales), same(ours.packed, theirs.packed)]).toEqual([true, true]);

    const out = device.blank(AWKWARD.length);
    device.roundToMxfp8(AWKWARD.length, SCALE_RULE[scaleRule], out, device.upload(AWKWARD));
    const expected = fakeQuantize(AWKWARD, { format: 'mxfp8', scaleRule, nonFinite: 'nan' });
    const agrees = (value, i) => (Math.abs(expected[i]) < 2 ** -126 ? value === 0 : Object.is(value, expected[i]));
    expect(device.download(out, AWKWARD.length).findIndex((value, i) => !agrees(value, i))).toBe(-1);
  });

  test('ties go to the even code, the rule decides what becomes of 7.5, and changes are counted', () => {
    const device = testDevice({ isa });
    const inference = (values, rule) => inferenceOf(device, quantized(device, 32, values, rule));
    expect(inference(block(6, 0.25, 0.26, 0.75, 1.25, 1.75, 2.5, 3.5, 5))).toEqual(block(6, 0, 0.5, 1, 1, 2, 2, 4, 4));
    expect(inference(block(7.5, 0.5), 'floor')).toEqual(block(6, 0.5));
    expect(inference(block(7.5, 0.5), 'even')).toEqual(block(8, 0));
    const matrix = quantized(device, 32, block(6, 1, 2));
    expect(device.quantize(...matrix, 0, 1, SCALE_RULE.even, device.upload(block(8, 1.1, 3)))).toBe(2);
  });

  test('codes that are written in pieces are used as they are', () => {
    const device = testDevice({ isa });
    const { packed, scales } = quantize(normals(1, 70 * 64));
    const matrix = blank(device, 70, 64);
    device.writeCodes(...matrix, 32, 38, packed.subarray(32 * 32), scales.subarray(32 * 2));
    device.writeCodes(...matrix, 0, 32, packed.subarray(0, 32 * 32), scales.subarray(0, 32 * 2));
    // Adding 0 drops the sign of a zero.
    expect(
      same(
        inferenceOf(device, matrix),
        dequantize({ packed, scales }).map((value) => value + 0),
      ),
    ).toBe(true);
    const whole = quantized(device, 64, normals(1, 70 * 64));
    const words = ([buffer, ...shape]) => device.download(buffer, device.packedFloats(...shape));
    expect(same(words(matrix), words(whole))).toBe(true);
  });

  test('the largest sums do not overflow, small activations keep their precision, and an infinite one is not lost', () => {
    const device = testDevice({ isa });
    const matrix = quantized(device, 32, [...Array(32).fill(6), ...Array(32).fill(-6)]);
    const values = [2 - 2 ** -23, -2 + 2 ** -23, 0x3f7f7f * 2 ** -21, -0x3f8080 * 2 ** -21, 1e-30, 1e30, 0];
    const x = [...values.flatMap((value) => Array(32).fill(value)), ...block(1, Number.POSITIVE_INFINITY)];
    const y = device.blank(16);
    device.linear(...matrix, 8, y, device.upload(x), 0, 0);
    const sums = device.download(y, 16);
    for (const [i, exact] of values.flatMap((value) => [192 * value, -192 * value]).entries()) {
      expect(Math.abs(sums[i] - exact)).toBeLessThanOrEqual(Math.abs(exact) * 2 ** -21);
    }
    expect([...sums.subarray(14)]).toEqual([Number.NaN, Number.NaN]);
  });

  // One shape is small enough for the small products, and others cross the points at which a product is cut along its depth.
  test.each([
    [64, 64],
    [203, 96],
    [37, 2112],
    [1030, 32],
  ])('products with [%i, %i] match f32, and are the same bits in any batch on any threads', (outputs, inputs) => {
    const rows = 67;
    const weights = normals(1, outputs * inputs).map((value, i) => value * 2 ** -((i >> 5) % 5));
    const [x, dy, bias] = [normals(2, rows * inputs), normals(3, rows * outputs), normals(4, outputs)];
    const run = (threads, counts, plain) => {
      const device = testDevice({ isa, threads });
      const matrix = plain ? blank(device, outputs, inputs, PRECISION.f32) : quantized(device, inputs, weights);
      if (plain) device.pack(...matrix, 0, outputs, device.upload(fakeQuantize(weights)));
      const [xs, dys, biases] = [x, dy, bias].map((values) => device.upload(values));
      return counts.map((count) => {
        const [y, dx] = [device.blank(count * outputs), device.blank(count * inputs)];
        device.linear(...matrix, count, y, xs, dys, biases);
        device.linearInputGrad(...matrix, count, dx, dys);
        return [device.download(y, count * outputs), device.download(dx, count * inputs)];
      });
    };
    const [[whole], [expected]] = [run(1, [rows]), run(1, [rows], true)];
    for (const index of [0, 1]) expect(relativeGap(whole[index], expected[index])).toBeLessThan(1e-5);
    for (const threads of [1, 3]) {
      for (const [y, dx] of run(threads, [1, 2, 5, 37, rows])) {
        expect([same(whole[0], y), same(whole[1], dx)]).toEqual([true, true]);
      }
    }
  });
});
