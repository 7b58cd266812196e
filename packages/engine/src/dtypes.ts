/** The number formats of safetensors files, to and from f32. */

export const BYTES_PER_VALUE = { F32: 4, F16: 2, BF16: 2, U8: 1, I64: 8, BOOL: 1 } as const;
export type Dtype = keyof typeof BYTES_PER_VALUE;
/** U8 holds only the codes and scales of packed MXFP4. */
export type FloatDtype = Exclude<Dtype, 'U8'>;
/** For maps between vocabularies, and never for weights. Ids stay below 2²⁴, so f32 holds them exactly. */
export const INTEGER_DTYPES: readonly Dtype[] = ['I64', 'BOOL'];

const bitsOf = (values: Float32Array): Uint32Array => new Uint32Array(values.buffer, values.byteOffset, values.length);

function halfToNumber(half: number): number {
  const [exponent, fraction] = [(half >> 10) & 31, half & 1023];
  const special = fraction === 0 ? Number.POSITIVE_INFINITY : Number.NaN;
  const magnitude =
    exponent === 31 ? special : exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
  return half & 0x8000 ? -magnitude : magnitude;
}

let halves: Float32Array | undefined;

export function widen(bytes: ArrayBuffer, dtype: FloatDtype): Float32Array {
  if (dtype === 'F32') return new Float32Array(bytes);
  if (dtype === 'I64') return Float32Array.from(new BigInt64Array(bytes), Number);
  if (dtype === 'BOOL') return Float32Array.from(new Uint8Array(bytes));
  const narrow = new Uint16Array(bytes);
  const values = new Float32Array(narrow.length);
  if (dtype === 'BF16') {
    const bits = bitsOf(values);
    for (let i = 0; i < narrow.length; i++) bits[i] = (narrow[i] ?? 0) << 16;
  } else {
    halves ??= Float32Array.from({ length: 2 ** 16 }, (_, half) => halfToNumber(half));
    for (let i = 0; i < narrow.length; i++) values[i] = halves[narrow[i] ?? 0] ?? 0;
  }
  return values;
}

/** To nearest, ties to even, as the native packer rounds. */
export function toBf16(values: Float32Array): Uint16Array<ArrayBuffer> {
  const bits = bitsOf(values);
  const narrow = new Uint16Array(values.length);
  for (let i = 0; i < bits.length; i++) {
    const word = bits[i] ?? 0;
    narrow[i] = (word & 0x7fffffff) > 0x7f800000 ? 0x7fc0 : (word + 0x7fff + ((word >>> 16) & 1)) >>> 16;
  }
  return narrow;
}

export function encode(values: Float32Array, dtype: Exclude<Dtype, 'F16'>): NodeJS.TypedArray {
  if (dtype === 'I64') return BigInt64Array.from(values, BigInt);
  if (dtype === 'BOOL') return Uint8Array.from(values);
  return dtype === 'BF16' ? toBf16(values) : values;
}

export function roundToBf16(values: Float32Array): Float32Array {
  return widen(toBf16(values).buffer, 'BF16');
}

/** The index of the first NaN or infinity, or -1. */
export function firstNonFinite(values: Float32Array): number {
  const bits = bitsOf(values);
  for (let i = 0; i < bits.length; i++) if (((bits[i] ?? 0) & 0x7f800000) === 0x7f800000) return i;
  return -1;
}
