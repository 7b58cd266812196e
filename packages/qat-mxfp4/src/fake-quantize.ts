/**
 * Quantisation-aware training, for any trainer: compute with `fakeQuantize(masters)`, and update the masters with
 * `straightThrough` of the gradient. Both go through the codec itself, so training sees exactly what an export holds.
 */
import { BLOCK_SIZE, checkShape, tensorError } from './blocks.ts';
import { checkChoice, decode, elementTypeOf, encode, type Format, type QuantizeOptions } from './codec.ts';
import type { ElementType } from './elements.ts';
import { largestUnder, NAN_SCALE } from './scales.ts';

export interface FakeQuantizeOptions extends QuantizeOptions {
  /** Default `mxfp4`. */
  format?: Format;
}

export interface StraightThroughOptions extends FakeQuantizeOptions {
  /** The gradient of a value past the largest that its block can hold. Default `pass`. */
  saturated?: 'pass' | 'zero';
}

function isSaturated(value: number, scaleByte: number, type: ElementType): boolean {
  return Math.abs(Math.fround(value)) > largestUnder(scaleByte, type);
}

/** The values as they would be read back after quantising. */
export function fakeQuantize(values: ArrayLike<number>, options: FakeQuantizeOptions = {}): Float32Array {
  const type = elementTypeOf(options.format);
  return decode(encode(values, type, options), type);
}

/**
 * The gradient at `values`, from the gradient at `fakeQuantize(values)`. Rounding has slope 0 almost everywhere, so it
 * is treated as the identity, and the scales as constants.
 */
export function straightThrough(
  values: ArrayLike<number>,
  gradient: ArrayLike<number>,
  options: StraightThroughOptions = {},
): Float32Array {
  const type = elementTypeOf(options.format);
  checkShape(values.length, options);
  if (gradient.length !== values.length) {
    throw tensorError(options, `has ${values.length} values, but its gradient has ${gradient.length}.`);
  }
  const passed = Float32Array.from(gradient);
  if (checkChoice('saturated', options.saturated ?? 'pass', ['pass', 'zero']) === 'pass') return passed;
  const { scales } = encode(values, type, options);
  return passed.map((slope, i) =>
    isSaturated(values[i] ?? 0, scales[Math.floor(i / BLOCK_SIZE)] ?? NAN_SCALE, type) ? 0 : slope,
  );
}
