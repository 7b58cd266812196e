/** The GGUF format, version 3: typed metadata, a table of tensors, then their bytes. */
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { valuesIn } from '../weights/safetensors.ts';
import { ENCODINGS, type GgmlType } from './encodings.ts';

const ALIGNMENT = 32;
const CODES = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };

/** A bare number is a uint32. */
export type Value = string | boolean | number | { float32: number } | { strings: string[] } | Int32Array | Float32Array;
export type Metadata = Record<string, Value>;

export interface Tensor {
  name: string;
  type: GgmlType;
  /** Row-major, as in safetensors. */
  shape: number[];
  pieces(): Iterable<NodeJS.TypedArray>;
}

export const bytesOf = ({ buffer, byteOffset, byteLength }: NodeJS.TypedArray): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength);
const uint32 = (...values: number[]): Buffer => bytesOf(Uint32Array.from(values));
const uint64 = (...values: number[]): Buffer => bytesOf(BigUint64Array.from(values, BigInt));
const text = (value: string): Buffer[] => [uint64(Buffer.byteLength(value)), Buffer.from(value)];
const paddingAfter = (length: number): Buffer => Buffer.alloc((ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT);

function encodeValue(value: Value): Buffer[] {
  if (typeof value === 'string') return [uint32(CODES.string), ...text(value)];
  if (typeof value === 'boolean') return [uint32(CODES.bool), Buffer.of(Number(value))];
  if (typeof value === 'number') return [uint32(CODES.uint32, value)];
  if ('float32' in value) return [uint32(CODES.float32), bytesOf(Float32Array.of(value.float32))];
  if (ArrayBuffer.isView(value)) {
    const code = value instanceof Int32Array ? CODES.int32 : CODES.float32;
    return [uint32(CODES.array, code), uint64(value.length), bytesOf(value)];
  }
  return [uint32(CODES.array, CODES.string), uint64(value.strings.length), Buffer.concat(value.strings.flatMap(text))];
}

const sizeOf = ({ type, shape }: Tensor): number => (valuesIn(shape) / 32) * ENCODINGS[type].bytesOf32;

export function writeGgufFile(file: string, metadata: Metadata, tensors: readonly Tensor[]): void {
  const entries = Object.entries(metadata);
  let offset = 0;
  const table = tensors.flatMap((tensor) => {
    const { name, shape, type } = tensor;
    const place = [uint32(shape.length), uint64(...shape.toReversed()), uint32(ENCODINGS[type].code), uint64(offset)];
    offset += sizeOf(tensor) + paddingAfter(sizeOf(tensor)).length;
    return [...text(name), ...place];
  });
  const header = Buffer.concat([
    ...[Buffer.from('GGUF'), uint32(3), uint64(tensors.length, entries.length)],
    ...entries.flatMap(([key, value]) => [...text(key), ...encodeValue(value)]),
    ...table,
  ]);
  const descriptor = openSync(file, 'wx');
  try {
    writeFileSync(descriptor, Buffer.concat([header, paddingAfter(header.length)]));
    for (const tensor of tensors) {
      for (const piece of tensor.pieces()) writeFileSync(descriptor, piece);
      writeFileSync(descriptor, paddingAfter(sizeOf(tensor)));
    }
  } finally {
    closeSync(descriptor);
  }
}
