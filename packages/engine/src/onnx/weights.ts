/** How a graph holds a model's weights, and multiplies by them. */
import { isVector, type ParameterSpec, rowsOf } from '../models/architecture.ts';
import { rowPieces, type TensorSet } from '../weights/tensor-set.ts';
import type { Graph } from './graph.ts';

export interface Weights {
  vector(spec: ParameterSpec): string;
  /** Those of a table at some ids. */
  rows(spec: ParameterSpec, ids: string): string;
  /** x Wᵀ */
  product(spec: ParameterSpec, x: string): string;
}

export function floatWeights(graph: Graph, tensors: TensorSet): Weights {
  const stored = (spec: ParameterSpec): string =>
    graph.weight({
      name: spec.name,
      type: 'float32',
      shape: isVector(spec) ? [rowsOf(spec)] : [rowsOf(spec), spec.columns],
      *pieces() {
        for (const piece of rowPieces(rowsOf(spec), spec.columns)) yield tensors.read(spec, ...piece);
      },
    });
  return {
    vector: stored,
    rows: (spec, ids) => graph.op('Gather', [stored(spec), ids]),
    product: (spec, x) => graph.op('Gemm', [x, stored(spec)], { transB: 1 }),
  };
}
