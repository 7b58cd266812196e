import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  dequantize,
  fakeQuantize,
  fromCompressedTensors,
  fromGguf,
  fromGptOss,
  parseQuantizationConfig,
  quantizationConfig,
  quantize,
  SCALE_RULES,
  toCompressedTensors,
  toGguf,
  toGptOss,
} from './index.ts';

const name = 'up.weight';
const tensor = { name, shape: [3, 2, 64], ...quantize(Array.from({ length: 384 }, (_, i) => Math.sin(i))) };
const shapes = (tensors) => Object.fromEntries(Object.entries(tensors).map(([key, { shape }]) => [key, shape]));

it('names and shapes the parts as each tool does', () => {
  expect(shapes(toCompressedTensors(tensor))).toEqual({ 'up.weight_packed': [3, 2, 32], 'up.weight_scale': [3, 2, 2] });
  expect(shapes(toGptOss(tensor))).toEqual({ 'up.weight_blocks': [3, 2, 2, 16], 'up.weight_scales': [3, 2, 2] });
  expect(Object.keys(toGptOss(tensor, { separator: '.' }))).toEqual(['up.weight.blocks', 'up.weight.scales']);
  expect(toGguf(tensor)).toMatchObject({ name, type: 39, dimensions: [64, 2, 3] });
  expect((toGguf(tensor).data.length * 8) / 384).toBe(4.25);
});

it('reads back whatever it wrote', () => {
  const packed = fc.uint8Array({ minLength: 64, maxLength: 64 });
  const scales = fc.uint8Array({ minLength: 4, maxLength: 4, max: 254 });
  const shape = fc.constantFrom([128], [4, 32], [2, 1, 64]);
  const property = fc.property(packed, scales, shape, (packed, scales, shape) => {
    const saved = { name, shape, packed, scales };
    expect(fromCompressedTensors(name, toCompressedTensors(saved))).toEqual(saved);
    expect(fromGptOss(name, toGptOss(saved))).toEqual(saved);
    expect(fromGptOss(name, toGptOss(saved, { separator: '.' }))).toEqual(saved);
    expect(fromGguf(toGguf(saved))).toEqual(saved);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

it.each(SCALE_RULES)('exports what training saw under %s, and the file names the rule', (rule) => {
  const masters = [7.5, 0.5, ...Array(30).fill(0), 6.5, 0.5, ...Array(30).fill(0)];
  const file = JSON.stringify(quantizationConfig({ scaleRule: rule }));
  const { scaleRule } = parseQuantizationConfig(JSON.parse(file));
  const exported = toCompressedTensors({ name, shape: [2, 32], ...quantize(masters, { scaleRule }) });
  const loaded = dequantize(fromCompressedTensors(name, exported));
  expect(SCALE_RULES.filter((other) => `${fakeQuantize(masters, { scaleRule: other })}` === `${loaded}`)).toEqual([
    rule,
  ]);
});

describe('errors name the tensor', () => {
  const parts = toCompressedTensors(tensor);
  const changed = (key, change) => () => fromCompressedTensors(name, { ...parts, [key]: { ...parts[key], ...change } });

  it('for a cut-off file', () => {
    expect(changed('up.weight_packed', { data: tensor.packed.subarray(1) })).toThrow(
      '"up.weight_packed" has 191 bytes, but its shape [3, 2, 32] needs 192. The file is cut off',
    );
    const gguf = toGguf(tensor);
    expect(() => fromGguf({ ...gguf, data: gguf.data.subarray(17) })).toThrow(/"up.weight" has 187 bytes.*cut off/);
  });

  it('for a missing part', () => {
    expect(() => fromGptOss(name, parts)).toThrow('"up.weight" has no "up.weight_blocks"');
  });

  it('for another block size or type', () => {
    expect(changed('up.weight_scale', { shape: [3, 2, 4], data: new Uint8Array(24) })).toThrow(
      '"up.weight" has codes of shape [3, 2, 32] and scales of shape [3, 2, 4]',
    );
    expect(() => fromGguf({ ...toGguf(tensor), type: 2 })).toThrow('"up.weight" has GGUF type 2');
    expect(() => fromGguf({ ...toGguf(tensor), dimensions: [48, 8] })).toThrow('"up.weight" is 48 wide');
    expect(() => toGptOss({ ...tensor, shape: [8, 48] })).toThrow('"up.weight" is 48 wide');
  });

  it('for a NaN scale', () => {
    const scales = tensor.scales.with(7, 255);
    const message = '"up.weight" has a NaN scale (byte 255) for the block at [1, 1, 32]';
    expect(changed('up.weight_scale', { data: scales })).toThrow(message);
    expect(() => toGguf({ ...tensor, scales })).toThrow(message);
  });
});

it('refuses the config of another scheme, by file and field', () => {
  const config = quantizationConfig();
  config.config_groups.group_0.weights.group_size = 16;
  expect(() => parseQuantizationConfig(config, 'm/config.json')).toThrow(/m\/config.json.*group_0.weights.group_size/s);
  expect(() => parseQuantizationConfig(undefined)).toThrow('is not MXFP4');
});
