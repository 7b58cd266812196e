/** MXFP4 in a file, as compressed-tensors stores it: in place of NAME, its codes in NAME_packed and NAME_scale. */
import { InputError } from '@temperkit/core';
import { BLOCK_SIZE, dequantize, type Quantized } from '@temperkit/qat-mxfp4';
import { firstNonFinite } from '../dtypes.ts';
import { type NewTensor, placeOf, readRaw, type StoredTensor } from './safetensors.ts';

export interface PackedTensor {
  codes: StoredTensor;
  scales: StoredTensor;
}

export const packedNames = (tensor: string): [codes: string, scales: string] => [`${tensor}_packed`, `${tensor}_scale`];

/** Under a larger scale byte, some codes are infinite in f32. */
const LAST_SAFE_SCALE = 252;

export function checkWidth(place: string, columns: number): void {
  if (columns % BLOCK_SIZE === 0) return;
  throw new InputError(`${place} is ${columns} wide, which is no multiple of ${BLOCK_SIZE}, so MXFP4 cannot hold it.`);
}

export function checkPacked({ codes, scales }: PackedTensor, rows: number, columns: number): void {
  checkWidth(placeOf(codes), columns);
  for (const [tensor, width] of [
    [codes, columns / 2],
    [scales, columns / BLOCK_SIZE],
  ] as const) {
    if (tensor.dtype === 'U8' && String(tensor.shape) === String([rows, width])) continue;
    const needed = `in MXFP4 the config asks for U8 [${rows},${width}]`;
    throw new InputError(`${placeOf(tensor)} is ${tensor.dtype} [${tensor.shape}], but ${needed}.`);
  }
}

/** Some rows' bytes. A value that is not finite is an error. */
export function readCodes(tensor: PackedTensor, first: number, count: number): Quantized {
  const blocks = tensor.scales.shape[1] ?? 0;
  const packed = readRaw(tensor.codes, (first * blocks * BLOCK_SIZE) / 2, (count * blocks * BLOCK_SIZE) / 2);
  const scales = readRaw(tensor.scales, first * blocks, count * blocks);
  const bad = scales.some((scale) => scale > LAST_SAFE_SCALE) ? firstNonFinite(dequantize({ packed, scales })) : -1;
  if (bad < 0) return { packed, scales };
  const block = Math.floor(bad / BLOCK_SIZE);
  const found = `holds byte ${scales[block]} at index ${first * blocks + block}`;
  throw new InputError(`${placeOf(tensor.scales)} ${found}, which makes a weight NaN or infinite.`);
}

/** The two tensors of a matrix. `pieces` is read once: the scales wait while the codes are written. */
export function packedTensors(name: string, rows: number, columns: number, pieces: Iterable<Quantized>): NewTensor[] {
  const [codesName, scalesName] = packedNames(name);
  const waiting: Uint8Array[] = [];
  function* codes(): Generator<Uint8Array> {
    for (const { packed, scales } of pieces) {
      waiting.push(scales);
      yield packed;
    }
  }
  return [
    { name: codesName, dtype: 'U8', shape: [rows, columns / 2], keepsNext: true, pieces: codes },
    { name: scalesName, dtype: 'U8', shape: [rows, columns / BLOCK_SIZE], pieces: () => waiting.splice(0) },
  ];
}
