import { InputError } from '@temperkit/core';
import { isVector, type ParameterSpec, type Part, rowsOf } from '../models/architecture.ts';
import type { Precision } from '../ops/ops.ts';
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
  return isVector(spec) ? [...(shape ?? [rows])] : [rows, spec.columns];
}

function checkPadding(tensor: StoredTensor, used: number): void {
  const size = valuesIn(tensor.shape);
  if (size >= used && readValues(tensor, used, size - used).every((value) => value === 0)) return;
  const asked = `the config asks for ${used} values, which only zeros may follow`;
  throw new InputError(`${tensor.file}: tensor "${tensor.name}" has shape [${tensor.shape}], but ${asked}.`);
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

  /** Throws unless every part of the parameter is there, in its shape. */
  check(spec: ParameterSpec): void {
    for (const part of spec.parts) {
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

  /** The narrowest precision that holds the parameter exactly. */
  precisionOf(spec: ParameterSpec): Precision {
    return !isVector(spec) && spec.parts.every((part) => this.get(part.tensor).dtype === 'BF16') ? 'bf16' : 'f32';
  }

  /** Rows of the parameter, across its parts. By default all. */
  read(spec: ParameterSpec, first = 0, count = rowsOf(spec)): Float32Array {
    const values = new Float32Array(count * spec.columns);
    let partStart = 0;
    for (const part of spec.parts) {
      const [from, to] = [Math.max(first, partStart), Math.min(first + count, partStart + part.rows)];
      if (from < to) {
        const piece = readValues(this.get(part.tensor), (from - partStart) * spec.columns, (to - from) * spec.columns);
        if (to - from === count) return piece;
        values.set(piece, (from - first) * spec.columns);
      }
      partStart += part.rows;
    }
    return values;
  }
}
