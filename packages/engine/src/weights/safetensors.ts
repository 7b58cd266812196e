/**
 * The safetensors format: an 8-byte header length, a JSON header, then the tensors' bytes.
 *
 * Tensors are read and written a piece at a time, so a file may be far larger than one JavaScript buffer.
 */
import { closeSync, fstatSync, fsyncSync, openSync, readFileSync, readSync, writeFileSync } from 'node:fs';
import { codeOf, InputError, messageOf } from '@temperkit/core';
import { z } from 'zod';
import { BYTES_PER_VALUE, type Dtype, encode, firstNonFinite, INTEGER_DTYPES, widen } from '../dtypes.ts';
import { parseAs } from '../parse.ts';

const LONGEST_HEADER = 100_000_000;
const count = z.int().nonnegative();
const entrySchema = z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) });

export interface StoredTensor {
  file: string;
  name: string;
  dtype: Dtype;
  shape: number[];
  /** Of its first byte in the file. */
  offset: number;
}

export interface NewTensor {
  name: string;
  dtype: Exclude<Dtype, 'F16'>;
  shape: number[];
  /** The tensor after it, of the same dtype, must be written next and to the same file. */
  keepsNext?: boolean;
  /** Its values in order, in pieces: bytes for U8, and otherwise f32. */
  pieces(): Iterable<Float32Array | Uint8Array>;
}

const isDtype = (name: string): name is Dtype => Object.hasOwn(BYTES_PER_VALUE, name);
export const valuesIn = (shape: readonly number[]): number => shape.reduce((product, size) => product * size, 1);

export const bytesOf = ({ dtype, shape }: NewTensor): number => valuesIn(shape) * BYTES_PER_VALUE[dtype];
/** How an error names a tensor. */
export const placeOf = ({ file, name }: Pick<StoredTensor, 'file' | 'name'>): string =>
  `${file}: tensor ${JSON.stringify(name)}`;

function withFile<T>(file: string, flags: string, work: (descriptor: number) => T): T {
  const descriptor = openSync(file, flags);
  try {
    return work(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function readBytes(file: string, offset: number, length: number): ArrayBuffer {
  const bytes = new Uint8Array(length);
  withFile(file, 'r', (descriptor) => {
    for (let done = 0; done < length; ) {
      const read = readSync(descriptor, bytes, done, length - done, offset + done);
      if (read === 0) throw new InputError(`${file}: the file is cut off at byte ${offset + done}. Fetch it again.`);
      done += read;
    }
  });
  return bytes.buffer;
}

function readHeader(file: string): { header: unknown; start: number; size: number } {
  try {
    const size = withFile(file, 'r', (descriptor) => fstatSync(descriptor).size);
    const length = Number(new DataView(readBytes(file, 0, 8)).getBigUint64(0, true));
    if (length > LONGEST_HEADER) {
      const pointer = size < 1024 && readFileSync(file, 'latin1').includes('git-lfs');
      throw new Error(pointer ? 'it is a Git LFS pointer: run "git lfs pull"' : 'its header is impossibly long');
    }
    return { header: JSON.parse(Buffer.from(readBytes(file, 8, length)).toString()), start: 8 + length, size };
  } catch (cause) {
    if (InputError.is(cause)) throw cause;
    const reason =
      codeOf(cause) === 'ENOENT' ? 'there is no such file' : `not a safetensors file (${messageOf(cause)})`;
    throw new InputError(`${file}: ${reason}.`, { cause });
  }
}

/** The tensors in a file, each checked to lie within it. */
export const listTensors = (file: string): StoredTensor[] => listExcept(file, INTEGER_DTYPES);
export const listTensorsWithIntegers = (file: string): StoredTensor[] => listExcept(file, []);

function listExcept(file: string, refused: readonly Dtype[]): StoredTensor[] {
  const { header, start, size } = readHeader(file);
  const entries = Object.entries(parseAs(z.record(z.string(), z.unknown()), header, `${file}: header`));
  return entries
    .filter(([name]) => name !== '__metadata__')
    .map(([name, entry]) => {
      const place = placeOf({ file, name });
      const {
        dtype,
        shape,
        data_offsets: [begin, end],
      } = parseAs(entrySchema, entry, place);
      if (!isDtype(dtype) || refused.includes(dtype))
        throw new InputError(`${place} has dtype ${dtype}. The engine reads F32, F16 and BF16, and U8 for MXFP4.`);
      if (end - begin !== valuesIn(shape) * BYTES_PER_VALUE[dtype]) {
        throw new InputError(`${place} has ${end - begin} bytes, which do not fit its shape [${shape}] in ${dtype}.`);
      }
      if (start + end > size) {
        throw new InputError(
          `${place} ends at byte ${start + end}, but the file is cut off at ${size}. Fetch it again.`,
        );
      }
      return { file, name, dtype, shape, offset: start + begin };
    });
}

/** Some of a tensor's values, by default all. One that is not finite is an error. */
export function readValues(tensor: StoredTensor, first = 0, length = valuesIn(tensor.shape) - first): Float32Array {
  if (tensor.dtype === 'U8') throw new InputError(`${placeOf(tensor)} has dtype U8, where floats are needed.`);
  const width = BYTES_PER_VALUE[tensor.dtype];
  const values = widen(readBytes(tensor.file, tensor.offset + first * width, length * width), tensor.dtype);
  const bad = firstNonFinite(values);
  if (bad < 0) return values;
  throw new InputError(`${placeOf(tensor)} holds ${values[bad]} at index ${first + bad}.`);
}

/** Some bytes of a U8 tensor. */
export function readRaw(tensor: StoredTensor, first: number, length: number): Uint8Array {
  return new Uint8Array(readBytes(tensor.file, tensor.offset + first, length));
}

/** Writes a new file, and flushes it to the disk. */
export function writeTensors(file: string, tensors: readonly NewTensor[]): void {
  // The wider values go first, so that every tensor is aligned.
  const ordered = tensors.toSorted((a, b) => BYTES_PER_VALUE[b.dtype] - BYTES_PER_VALUE[a.dtype]);
  const header: Record<string, unknown> = { __metadata__: { format: 'pt' } };
  let offset = 0;
  for (const { name, dtype, shape } of ordered) {
    const end = offset + valuesIn(shape) * BYTES_PER_VALUE[dtype];
    header[name] = { dtype, shape, data_offsets: [offset, end] };
    offset = end;
  }
  const json = Buffer.from(JSON.stringify(header));
  const start = Buffer.alloc(8 + Math.ceil(json.length / 8) * 8, ' ');
  start.writeBigUInt64LE(BigInt(start.length - 8));
  json.copy(start, 8);

  withFile(file, 'wx', (descriptor) => {
    writeFileSync(descriptor, start);
    for (const tensor of ordered) {
      for (const piece of tensor.pieces()) {
        writeFileSync(descriptor, piece instanceof Float32Array ? encode(piece, tensor.dtype) : piece);
      }
    }
    fsyncSync(descriptor);
  });
}
