/**
 * A block's scale is one E8M0 byte, worth 2^(byte − 127). With the block's largest magnitude written m · 2^e, 1 ≤ m < 2,
 * every rule starts from the scale that puts it in the element type's top binade, and may double that:
 *
 *   floor  never, so the largest values may saturate (the OCP specification's rule, and ggml's)
 *   even   if m, rounded to the element type's precision, is 2 (compressed-tensors)
 *   rceil  if the largest value would otherwise saturate (cuBLAS)
 */
import type { ElementType } from './elements.ts';

export const SCALE_RULES = ['even', 'floor', 'rceil'] as const;
export type ScaleRule = (typeof SCALE_RULES)[number];
export const DEFAULT_SCALE_RULE: ScaleRule = 'even';

/** Makes every value of its block NaN. There is no byte for a scale of zero: 0 is 2⁻¹²⁷. */
export const NAN_SCALE = 255;

const SCALES = Float64Array.from({ length: NAN_SCALE }, (_, byte) => 2 ** (byte - 127));
const LAST_F32_EXPONENT = 254;

export function scaleOf(byte: number): number {
  return SCALES[byte] ?? Number.NaN;
}

/** The largest magnitude that a block can hold. Anything past it saturates. */
export const largestUnder = (byte: number, type: ElementType): number => type.max * scaleOf(byte);

/** From the bits of the largest magnitude as an f32: a logarithm would round, and misplace values at a threshold. */
export function scaleByte(bits: number, type: ElementType, rule: ScaleRule): number {
  const exponent = bits >>> 23;
  if (exponent > LAST_F32_EXPONENT) return NAN_SCALE;
  const mantissa = 1 + (bits & 0x7fffff) / 0x800000;
  const roundsUp = mantissa >= 2 - 1 / (2 << type.mantissaBits);
  const saturates = mantissa * (1 << type.maxExponent) > type.max;
  const doubled = rule === 'even' ? roundsUp : rule === 'rceil' && saturates;
  // Doubling here would round a finite value up to 2¹²⁸, which is infinite in f32.
  const overflows = roundsUp && exponent === LAST_F32_EXPONENT;
  return Math.max(0, exponent - type.maxExponent + (doubled && !overflows ? 1 : 0));
}
