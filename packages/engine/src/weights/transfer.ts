/** Moves parameters between files and weights, a piece at a time. */
import type { Quantized } from '@temperkit/qat-mxfp4';
import { isVector, type ParameterSpec, type Part, rowsOf } from '../models/architecture.ts';
import type { PlainPrecision, Precision, Slot, Weight, WeightShape } from '../ops/ops.ts';
import { packedTensors } from './packed.ts';
import { type NewTensor, valuesIn } from './safetensors.ts';
import { partShape, rowPieces } from './tensor-set.ts';

/** Returns `count` of a parameter's rows from `first` on. A vector's rows are its values. */
export type RowSource = (first: number, count: number) => Float32Array;

/** The same in MXFP4, for rows that all lie in the part named `tensor`. */
export type CodeSource = (first: number, count: number, tensor: string) => Quantized;

export function shapeOf(spec: ParameterSpec, precision: Precision, trainable: boolean): WeightShape {
  if (isVector(spec)) return { kind: 'vector', rows: 1, columns: rowsOf(spec), precision: 'f32', trainable };
  return { kind: 'matrix', rows: rowsOf(spec), columns: spec.columns, precision, trainable };
}

export function fill(weight: Weight, slot: Slot, source: RowSource): void {
  if (weight.kind === 'vector') {
    weight.write(slot, 0, source(0, weight.columns));
    return;
  }
  for (const [first, count] of rowPieces(weight.rows, weight.columns)) weight.write(slot, first, source(first, count));
}

export function sourceOf(weight: Weight, slot: Slot | 'gradient'): RowSource {
  if (weight.kind === 'matrix') return (first, count) => weight.read(slot, first, count);
  return (first, count) => weight.read(slot, 0, 1).subarray(first, first + count);
}

/** A parameter as the tensors of a file. Nothing is read from `source` until they are written. */
export function tensorsOf(spec: ParameterSpec, precision: PlainPrecision, source: RowSource): NewTensor[] {
  let nextRow = 0;
  return spec.parts.map((part) => {
    const { tensor, rows } = part;
    const shape = partShape(spec, part);
    const start = nextRow;
    nextRow += rows;
    return {
      name: tensor,
      dtype: precision === 'bf16' ? 'BF16' : 'F32',
      shape,
      *pieces() {
        for (const [first, count] of rowPieces(rows, spec.columns)) yield source(start + first, count);
        if (part.padded) yield new Float32Array(valuesIn(shape) - rows);
      },
    };
  });
}

/** The same for a matrix in MXFP4. */
export function packedTensorsOf({ parts, columns }: ParameterSpec, source: CodeSource): NewTensor[] {
  function* pieces({ tensor, rows }: Part, start: number): Generator<Quantized> {
    for (const [first, count] of rowPieces(rows, columns)) yield source(start + first, count, tensor);
  }
  let nextRow = 0;
  return parts.flatMap((part) => {
    nextRow += part.rows;
    return packedTensors(part.tensor, part.rows, columns, pieces(part, nextRow - part.rows));
  });
}
