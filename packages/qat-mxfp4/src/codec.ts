import { InputError } from '@temperkit/core';
import { BLOCK_SIZE, checkBlocks, checkShape, placeOf, type TensorInfo, tensorError } from './blocks.ts';
import { codeTable, E2M1, E4M3, type ElementType, tableIndex } from './elements.ts';
import { DEFAULT_SCALE_RULE, NAN_SCALE, SCALE_RULES, type ScaleRule, scaleByte, scaleOf } from './scales.ts';

export interface Quantized {
  /** MXFP4: value 2j is the low half of byte j, and value 2j + 1 the high half. MXFP8: a byte per value. */
  packed: Uint8Array;
  /** A byte a block. */
  scales: Uint8Array;
}

export interface QuantizedInput extends TensorInfo {
  packed: ArrayLike<number>;
  scales: ArrayLike<number>;
}

export interface QuantizeOptions extends TensorInfo {
  /** Default `even`. */
  scaleRule?: ScaleRule;
  /** Default `throw`. With `nan`, a NaN or an infinity makes its whole block NaN, for a trainer to drop the step. */
  nonFinite?: 'throw' | 'nan';
}

export type Format = 'mxfp4' | 'mxfp8';

/** All of an f32's bits but its sign. As integers, these are in the order of the magnitudes, with NaN on top. */
const MAGNITUDE = 0x7fffffff;

export function checkChoice<T extends string>(option: string, value: T, choices: readonly T[]): T {
  if (choices.includes(value)) return value;
  throw new InputError(`${option} is ${JSON.stringify(value)}. Choose from: ${choices.join(', ')}.`);
}

export function elementTypeOf(format: Format = 'mxfp4'): ElementType {
  return checkChoice('format', format, ['mxfp4', 'mxfp8']) === 'mxfp4' ? E2M1 : E4M3;
}

export function encode(values: ArrayLike<number>, type: ElementType, options: QuantizeOptions): Quantized {
  const rule = checkChoice('scaleRule', options.scaleRule ?? DEFAULT_SCALE_RULE, SCALE_RULES);
  const nonFinite = checkChoice('nonFinite', options.nonFinite ?? 'throw', ['throw', 'nan']);
  checkShape(values.length, options);
  const packed = new Uint8Array((values.length * type.bits) / 8);
  const scales = new Uint8Array(values.length / BLOCK_SIZE);
  const [{ bits }, codes] = [type, codeTable(type)];
  // compressed-tensors writes a quotient of −0 as +0, and torchao keeps its sign. Each rule gives its own tool's bytes.
  const signedZero = type !== E2M1 || rule !== 'even';
  // Going through f32 gives a plain array the same bytes as a Float32Array of its numbers.
  const block = new Float32Array(BLOCK_SIZE);
  const words = new Int32Array(block.buffer);

  for (let start = 0; start < values.length; start += BLOCK_SIZE) {
    let largest = 0;
    for (let i = 0; i < BLOCK_SIZE; i++) {
      block[i] = values[start + i] ?? Number.NaN;
      largest = Math.max(largest, (words[i] ?? 0) & MAGNITUDE);
    }
    const byte = scaleByte(largest, type, rule);
    scales[start / BLOCK_SIZE] = byte;
    if (byte === NAN_SCALE) {
      if (nonFinite === 'nan') continue;
      const index = start + block.findIndex((value) => !Number.isFinite(value));
      throw tensorError(options, `holds ${values[index]} at ${placeOf(index, options)}, which is no finite f32.`);
    }
    const inverse = 1 / scaleOf(byte);
    for (let i = 0; i < BLOCK_SIZE; i++) {
      block[i] = (block[i] ?? 0) * inverse;
      const magnitude = (words[i] ?? 0) & MAGNITUDE;
      const sign = signedZero || magnitude !== 0 ? (words[i] ?? 0) >>> 31 : 0;
      const code = (codes[tableIndex(magnitude)] ?? 0) | (sign << (bits - 1));
      const index = start + i;
      if (bits === 8) packed[index] = code;
      else packed[index >>> 1] = (packed[index >>> 1] ?? 0) | (code << (4 * (i & 1)));
    }
  }
  return { packed, scales };
}

export function decode(input: QuantizedInput, type: ElementType): Float32Array {
  const { packed, scales } = input;
  checkBlocks(packed, scales, type.bits, input);
  const values = new Float32Array(scales.length * BLOCK_SIZE);
  for (let start = 0; start < values.length; start += BLOCK_SIZE) {
    const scale = scaleOf(scales[start / BLOCK_SIZE] ?? NAN_SCALE);
    for (let i = start; i < start + BLOCK_SIZE; i++) {
      const code = type.bits === 8 ? (packed[i] ?? 0) : ((packed[i >>> 1] ?? 0) >> (4 * (i & 1))) & 0xf;
      values[i] = (type.values[code] ?? Number.NaN) * scale;
    }
  }
  return values;
}

/** To MXFP4: 4.25 bits per value. */
export function quantize(values: ArrayLike<number>, options: QuantizeOptions = {}): Quantized {
  return encode(values, E2M1, options);
}

/** From MXFP4. Exact: no scale rule or rounding is involved. */
export function dequantize(input: QuantizedInput): Float32Array {
  return decode(input, E2M1);
}

/** To MXFP8 with E4M3 elements: 8.25 bits per value. */
export function quantizeMxfp8(values: ArrayLike<number>, options: QuantizeOptions = {}): Quantized {
  return encode(values, E4M3, options);
}

export function dequantizeMxfp8(input: QuantizedInput): Float32Array {
  return decode(input, E4M3);
}
