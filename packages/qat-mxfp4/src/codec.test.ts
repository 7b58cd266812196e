import { InputError } from '@temperkit/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { E2M1, E4M3, nearestCode } from './elements.ts';
import { dequantize, dequantizeMxfp8, fakeQuantize, quantize, quantizeMxfp8, SCALE_RULES } from './index.ts';

const block = (...values: number[]) => [...values, ...Array(32 - values.length).fill(0)];
const anyBlock = fc.float32Array({ minLength: 32, maxLength: 32, noNaN: true, noDefaultInfinity: true });
const closeBlock = fc
  .tuple(fc.int16Array({ minLength: 32, maxLength: 32 }), fc.integer({ min: -160, max: 112 }))
  .map(([steps, exponent]) => Float32Array.from(steps, (step) => step * 2 ** exponent));
const blocks = fc.oneof(anyBlock, closeBlock);
const settings = fc.record({ format: fc.constantFrom('mxfp4', 'mxfp8'), scaleRule: fc.constantFrom(...SCALE_RULES) });

describe('elements', () => {
  it('has the values of the specification', () => {
    expect([...E2M1.values]).toEqual([0, 0.5, 1, 1.5, 2, 3, 4, 6, -0, -0.5, -1, -1.5, -2, -3, -4, -6]);
    const codes = [0x01, 0x08, 0x38, 0x7e, 0x7f, 0xfe];
    expect(codes.map((code) => E4M3.values[code])).toEqual([2 ** -9, 2 ** -6, 1, 448, Number.NaN, -448]);
  });

  it.each([E2M1, E4M3])('rounds at and beside every midpoint of $bits bits', (type) => {
    for (let code = 0; code < type.maxCode; code++) {
      const middle = (type.values[code] + type.values[code + 1]) / 2;
      const probes = [type.values[code], middle * (1 - 2 ** -24), middle, middle * (1 + 2 ** -24)];
      expect(probes.map((probe) => nearestCode(probe, type))).toEqual([code, code, code + (code % 2), code + 1]);
    }
    expect(nearestCode(type.max * 1.3, type)).toBe(type.maxCode);
  });
});

describe('quantize', () => {
  it.each(SCALE_RULES)('rounds ties to even under %s', (scaleRule) => {
    const values = block(6, 0.25, 0.26, 0.75, 1.25, 1.75, 2.5, 3.5, 5);
    expect([...dequantize(quantize(values, { scaleRule }))]).toEqual(block(6, 0, 0.5, 1, 1, 2, 2, 4, 4));
  });

  it('saturates 7.5 under floor, and doubles the scale under even, the default', () => {
    expect([...dequantize(quantize(block(7.5, 0.5), { scaleRule: 'floor' }))]).toEqual(block(6, 0.5));
    expect([...dequantize(quantize(block(7.5, 0.5), { scaleRule: 'even' }))]).toEqual(block(8, 0));
    expect([...dequantize(quantize(block(7.5, 0.5)))]).toEqual(block(8, 0));
  });

  it.each([
    [quantize, 6, [127, 127, 127]],
    [quantize, 6 + 2 ** -21, [127, 127, 128]],
    [quantize, 7 - 2 ** -21, [127, 127, 128]],
    [quantize, 7, [128, 127, 128]],
    [quantize, 8, [128, 128, 128]],
    [quantizeMxfp8, 448, [127, 127, 127]],
    [quantizeMxfp8, 495, [127, 127, 128]],
    [quantizeMxfp8, 496, [128, 127, 128]],
  ])('%o scales a largest value of %d by the bytes %j under even, floor and rceil', (codec, largest, bytes) => {
    expect(SCALE_RULES.map((scaleRule) => codec(block(-largest), { scaleRule }).scales[0])).toEqual(bytes);
  });

  it('puts the first value of a pair in the low half', () => {
    expect(quantize(block(0.5, -6)).packed[0]).toBe(0xf1);
  });

  it('gives zeros the scale byte 0, which still holds subnormal values', () => {
    expect(quantize(block())).toEqual({ packed: new Uint8Array(16), scales: new Uint8Array(1) });
    const tiny = block(3 * 2 ** -127, -(2 ** -128));
    expect(quantize(tiny).scales[0]).toBe(0);
    expect([...dequantize(quantize(tiny))]).toEqual(tiny);
  });

  it("signs a zero as each rule's own tool does", () => {
    const codes = SCALE_RULES.map((scaleRule) => quantize(block(-0, -0.1, 6), { scaleRule }).packed[0]);
    expect(codes).toEqual([0x80, 0x88, 0x88]);
  });

  it.each(SCALE_RULES)('keeps the largest f32 finite under %s', (scaleRule) => {
    const values = block((2 - 2 ** -23) * 2 ** 127);
    expect(dequantize(quantize(values, { scaleRule }))[0]).toBe(6 * 2 ** 125);
    expect(dequantizeMxfp8(quantizeMxfp8(values, { scaleRule }))[0]).toBe(448 * 2 ** 119);
  });

  it('rounds a double to f32 first', () => {
    expect(dequantize(quantize(block(6, 0.25 + 1e-12)))[1]).toBe(0);
  });

  it('writes a NaN block when asked to, and spares its neighbour', () => {
    const quantized = quantize([...block(1, Number.POSITIVE_INFINITY), ...block(3)], { nonFinite: 'nan' });
    expect([...quantized.scales]).toEqual([255, 126]);
    expect([...dequantize(quantized)]).toEqual([...Array(32).fill(Number.NaN), ...block(3)]);
  });

  it('takes an empty tensor', () => {
    expect(dequantize(quantize([]))).toEqual(new Float32Array());
  });

  it('picks the nearest value that the block can hold', () => {
    const property = fc.property(blocks, settings, (values, { format, scaleRule }) => {
      const [codec, type] = format === 'mxfp4' ? [quantize, E2M1] : [quantizeMxfp8, E4M3];
      const scale = 2 ** (codec(values, { scaleRule }).scales[0] - 127);
      const grid = [...type.values].filter(Number.isFinite);
      return fakeQuantize(values, { format, scaleRule }).every((rounded, i) =>
        grid.every((point) => Math.abs(rounded - values[i]) <= Math.abs(point * scale - values[i])),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('leaves quantised values as they are, under any rule', () => {
    const property = fc.property(blocks, settings, fc.constantFrom(...SCALE_RULES), (values, options, scaleRule) => {
      const once = fakeQuantize(values, options);
      return fakeQuantize(once, { ...options, scaleRule }).every((value, i) => value === once[i]);
    });
    fc.assert(property, { seed: 2, numRuns: 300 });
  });

  it('gives a split tensor the bytes of the whole', () => {
    const property = fc.property(blocks, blocks, (a, b) => {
      const whole = quantize([...a, ...b]);
      expect([...whole.packed]).toEqual([...quantize(a).packed, ...quantize(b).packed]);
      expect([...whole.scales]).toEqual([...quantize(a).scales, ...quantize(b).scales]);
    });
    fc.assert(property, { seed: 3 });
  });
});

describe('errors', () => {
  const name = 'experts.3.w1';

  it('names a tensor whose rows are no whole blocks, even if its size is', () => {
    const call = () => quantize(new Float32Array(96), { name, shape: [2, 48] });
    expect(call).toThrow('Tensor "experts.3.w1" is 48 wide, which is no multiple of 32');
    expect(call).toThrow(InputError);
    expect(() => quantize([1, 2, 3])).toThrow('The tensor is 3 wide');
  });

  it.each([Number.NaN, Number.NEGATIVE_INFINITY, 1e39])('names the tensor and the place of %d', (value) => {
    const values = Array(128)
      .fill(1)
      .with(64 + 37, value);
    expect(() => quantize(values, { name, shape: [2, 64] })).toThrow(`"${name}" holds ${value} at [1, 37]`);
  });

  it('refuses a wrong shape, cut-off bytes and an unknown setting', () => {
    expect(() => quantize(block(), { name, shape: [2, 32] })).toThrow('has 32 values, but its shape [2, 32] needs 64');
    expect(() => quantize(block(), { shape: [-1, -32] })).toThrow('has the shape [-1, -32]');
    const cut = { name, packed: new Uint8Array(31), scales: new Uint8Array(2) };
    expect(() => dequantize(cut)).toThrow(`"${name}" has 31 packed bytes, but its 2 scales need 32`);
    expect(() => dequantize(quantizeMxfp8(block()))).toThrow('another format');
    expect(() => quantize(block(), { scaleRule: 'ceil' })).toThrow('"ceil". Choose from: even, floor, rceil');
    expect(() => fakeQuantize(block(), { format: 'nvfp4' })).toThrow('format is "nvfp4"');
  });
});
