import { InputError } from '@temperkit/core';
import { BLOCK_SIZE, dequantize, type Quantized } from '@temperkit/qat-mxfp4';
import { isVector, type ParameterSpec, type Part, rowsOf } from '../models/architecture.ts';
import type { PlainPrecision } from '../ops/ops.ts';
import { checkPacked, type PackedTensor, packedNames, readCodes } from './packed.ts';
import { readValues, type StoredTensor, valuesIn } from './safetensors.ts';

const PIECE_VALUES = 2 ** 20;
const PIECE_ALIGNMENT = 32;

/** Cuts rows into pieces of about 4 MB. Each but the last is a multiple of 32 rows, as packing needs. */
export function* rowPieces(rows: number, columns: number): Generator<[first: number, count: number]> {
  const each = Math.ceil(PIECE_VALUES / columns / PIECE_ALIGNMENT) * PIECE_ALIGNMENT;
  for (let first = 0; first < rows; first += each) yield [first, Math.min(each, rows - first)];
}

/** The shape in a file of one part of a parameter. */
export function partShape(spec: ParameterSpec, { rows, shape }: Part): number[] {
  return [...(shape ?? (isVector(spec) ? [rows] : [rows, spec.columns]))];
}

function checkPadding(tensor: StoredTensor, used: number): void {
  const size = valuesIn(tensor.shape);
  if (size >= used && readValues(tensor, used, size - used).every((value) => value === 0)) return;
  const asked = `the config asks for ${used} values, which only zeros may follow`;
  throw new InputError(`${tensor.file}: tensor "${tensor.name}" has shape [${tensor.shape}], but ${asked}.`);
}

/** The parts that hold `count` of a parameter's rows from `first` on: which of their rows, and where those go. */
export function* stretchesOf(
  spec: ParameterSpec,
  first: number,
  count: number,
): Generator<{ tensor: string; from: number; rows: number; to: number }> {
  let start = 0;
  for (const { tensor, rows } of spec.parts) {
    const [begin, end] = [Math.max(first, start), Math.min(first + count, start + rows)];
    if (begin < end) yield { tensor, from: begin - start, rows: end - begin, to: begin - first };
    start += rows;
  }
}

/** Tensors by name, from one file or several, read as the engine's parameters. */
export class TensorSet {
  readonly tensors: ReadonlyMap<string, StoredTensor>;
  readonly #place: string;

  /** A tensor that is there only under an alias also goes by its own name. */
  constructor(tensors: readonly StoredTensor[], place: string, aliases: Readonly<Record<string, string>> = {}) {
    const byName = new Map(tensors.map((tensor) => [tensor.name, tensor]));
    for (const [alias, name] of Object.entries(aliases)) {
      const tensor = byName.get(name) ?? byName.get(alias);
      if (tensor) byName.set(name, tensor);
    }
    this.tensors = byName;
    this.#place = place;
  }

  get(name: string): StoredTensor {
    const tensor = this.tensors.get(name);
    if (!tensor) throw new InputError(`${this.#place}: tensor "${name}" is missing.`);
    return tensor;
  }

  /** The names under which a part is stored. They alone say whether it is packed: a config's lists may be wrong. */
  storedNames(name: string): string[] {
    const names = packedNames(name);
    return this.tensors.has(names[0]) ? names : [name];
  }

  /** Whether all of the parameter is stored in MXFP4. */
  isPacked(spec: ParameterSpec): boolean {
    return spec.parts.every(({ tensor }) => this.tensors.has(packedNames(tensor)[0]));
  }

  /** Throws unless every part of the parameter is there, in its shape. */
  check(spec: ParameterSpec): void {
    for (const part of spec.parts) {
      const packed = this.#packed(part.tensor);
      if (packed) {
        checkPacked(packed, part.rows, spec.columns);
        continue;
      }
      if (part.padded) {
        checkPadding(this.get(part.tensor), part.rows);
        continue;
      }
      const { file, shape } = this.get(part.tensor);
      const expected = partShape(spec, part);
      if (String(shape) === String(expected)) continue;
      throw new InputError(
        `${file}: tensor "${part.tensor}" has shape [${shape}], but the config asks for [${expected}].`,
      );
    }
  }

  /** The narrowest plain precision that holds the parameter exactly. */
  precisionOf(spec: ParameterSpec): PlainPrecision {
    const fitsBf16 = ({ tensor }: Part): boolean =>
      this.#packed(tensor) !== undefined || this.get(tensor).dtype === 'BF16';
    return !isVector(spec) && spec.parts.every(fitsBf16) ? 'bf16' : 'f32';
  }

  /** Rows of the parameter, across its parts. By default all. */
  read(spec: ParameterSpec, first = 0, count = rowsOf(spec)): Float32Array {
    const { columns } = spec;
    const values = new Float32Array(count * columns);
    for (const { tensor, from, rows, to } of stretchesOf(spec, first, count)) {
      const packed = this.#packed(tensor);
      const piece = packed
        ? dequantize(readCodes(packed, from, rows))
        : readValues(this.get(tensor), from * columns, rows * columns);
      if (rows === count) return piece;
      values.set(piece, to * columns);
    }
    return values;
  }

  /** The same rows of a packed parameter, as they are stored. */
  readCodes(spec: ParameterSpec, first: number, count: number): Quantized {
    const [rowBytes, rowScales] = [spec.columns / 2, spec.columns / BLOCK_SIZE];
    const [packed, scales] = [new Uint8Array(count * rowBytes), new Uint8Array(count * rowScales)];
    for (const { tensor, from, rows, to } of stretchesOf(spec, first, count)) {
      const piece = readCodes(this.#pair(tensor), from, rows);
      packed.set(piece.packed, to * rowBytes);
      scales.set(piece.scales, to * rowScales);
    }
    return { packed, scales };
  }

  #packed(name: string): PackedTensor | undefined {
    return this.tensors.has(packedNames(name)[0]) ? this.#pair(name) : undefined;
  }

  #pair(name: string): PackedTensor {
    const [codes, scales] = packedNames(name);
    return { codes: this.get(codes), scales: this.get(scales) };
  }
}
