/** The small floats that a block's values are stored as: a sign bit, an exponent and a mantissa, with no infinity. */
export interface ElementType {
  readonly bits: 4 | 8;
  readonly mantissaBits: number;
  /** Of the smallest normal value. */
  readonly minExponent: number;
  /** Of the largest value. */
  readonly maxExponent: number;
  readonly max: number;
  readonly maxCode: number;
  /** By code. */
  readonly values: Float32Array;
}

function elementType(bits: 4 | 8, mantissaBits: number, minExponent: number, maxCode: number): ElementType {
  const steps = 1 << mantissaBits;
  const signBit = 1 << (bits - 1);
  const magnitudeOf = (code: number): number => {
    if (code > maxCode) return Number.NaN;
    const binade = Math.max(0, (code >> mantissaBits) - 1);
    return ((code - binade * steps) / steps) * 2 ** (minExponent + binade);
  };
  const values = Float32Array.from({ length: 2 * signBit }, (_, code) =>
    code < signBit ? magnitudeOf(code) : -magnitudeOf(code - signBit),
  );
  const maxExponent = minExponent + (maxCode >> mantissaBits) - 1;
  return { bits, mantissaBits, minExponent, maxExponent, max: magnitudeOf(maxCode), maxCode, values };
}

/** 0, 0.5, 1, 1.5, 2, 3, 4 and 6. */
export const E2M1 = elementType(4, 1, 0, 0x7);
/** From 2⁻⁹ to 448. The code after that is NaN. */
export const E4M3 = elementType(8, 3, -6, 0x7e);

/** From here on a double has no fraction, so adding it rounds half to even. `Math.round` rounds half up. */
const NO_FRACTION = 2 ** 52;

/** The code nearest to a magnitude. A tie goes to the even code, and anything past the largest value saturates. */
export function nearestCode(magnitude: number, { mantissaBits, minExponent, max, maxCode }: ElementType): number {
  if (magnitude >= max) return maxCode;
  const normals = magnitude * (1 << -minExponent);
  // Subnormals are spaced like the first binade, so they count as part of it.
  const binade = 31 - Math.clz32(normals | 1);
  const steps = (normals * (1 << mantissaBits)) / (1 << binade);
  return (binade << mantissaBits) + (steps + NO_FRACTION - NO_FRACTION);
}

/** Rounding to three bits of mantissa, or to fewer, depends on four of them, and on whether any of the rest is set. */
const REST_BITS = 19;
const REST = 2 ** REST_BITS - 1;

/** Where a magnitude lies in a `codeTable`, from its bits as an f32. */
export const tableIndex = (bits: number): number => ((bits >> REST_BITS) << 1) | (((bits & REST) + REST) >> REST_BITS);

const tables = new Map<ElementType, Uint8Array>();

/** The nearest code to every finite magnitude. */
export function codeTable(type: ElementType): Uint8Array {
  const known = tables.get(type);
  if (known) return known;
  const bits = Int32Array.from({ length: 2 ** (32 - REST_BITS) }, (_, i) => ((i >> 1) << REST_BITS) | (i & 1));
  const table = Uint8Array.from(new Float32Array(bits.buffer), (magnitude) => nearestCode(magnitude, type));
  tables.set(type, table);
  return table;
}
