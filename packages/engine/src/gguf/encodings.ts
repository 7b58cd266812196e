/** The number formats of ggml that an export uses. */
import { at, InputError } from '@temperkit/core';
import { GGUF_MXFP4_TYPE } from '@temperkit/qat-mxfp4';

export const ENCODINGS = {
  f32: { code: 0, bytesOf32: 128 },
  f16: { code: 1, bytesOf32: 64 },
  q8_0: { code: 8, bytesOf32: 34 },
  mxfp4: { code: GGUF_MXFP4_TYPE, bytesOf32: 17 },
};
export type GgmlType = keyof typeof ENCODINGS;

const INFINITY = 0x7c00;
const float = new Float32Array(1);
const bits = new Uint32Array(float.buffer);

/** To nearest, ties to even. `name` is for the error. */
function toHalf(value: number, name: string): number {
  float[0] = value;
  const sign = ((bits[0] ?? 0) >>> 16) & 0x8000;
  const magnitude = (bits[0] ?? 0) & 0x7fffffff;
  if (magnitude < 0x38800000) {
    // Below 2⁻¹⁴. Beside 0.5 an f32 has steps of 2⁻²⁴, as these halves do, so the addition rounds it.
    float[0] = Math.abs(float[0] ?? 0) + 0.5;
    return sign | ((bits[0] ?? 0) - 0x3f000000);
  }
  const half = (magnitude - 0x38000000 + 0xfff + ((magnitude >>> 13) & 1)) >>> 13;
  if (half >= INFINITY) throw new InputError(`Tensor "${name}" needs ${value}, which is too large for f16.`);
  return sign | half;
}

export function toF16(values: Float32Array, name: string): Uint16Array {
  const halves = new Uint16Array(values.length);
  for (let i = 0; i < values.length; i++) halves[i] = toHalf(values[i] ?? 0, name);
  return halves;
}

/** Each block of 32 is an f16 scale and 32 signed bytes, rounded away from zero at a tie, as ggml does. */
export function toQ8(values: Float32Array, name: string): Int8Array {
  const blocks = new Int8Array((values.length / 32) * ENCODINGS.q8_0.bytesOf32);
  const view = new DataView(blocks.buffer);
  for (let from = 0, to = 0; from < values.length; from += 32, to += ENCODINGS.q8_0.bytesOf32) {
    let largest = 0;
    for (let i = 0; i < 32; i++) largest = Math.max(largest, Math.abs(at(values, from + i)));
    const scale = Math.fround(largest / 127);
    const inverse = scale && Math.fround(1 / scale);
    view.setUint16(to, toHalf(scale, name), true);
    for (let i = 0; i < 32; i++) {
      const scaled = Math.fround(at(values, from + i) * inverse);
      blocks[to + 2 + i] = Math.sign(scaled) * Math.round(Math.abs(scaled));
    }
  }
  return blocks;
}
