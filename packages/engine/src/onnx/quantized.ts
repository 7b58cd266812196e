/**
 * Matrices in 8 bits with a scale for each row, multiplied as integers by activations of 16 bits.
 *
 * onnxruntime's usual forms each fail a small model in WebAssembly. Activations of 8 bits, or weights of 4, change a third
 * of its likeliest tokens. `MatMulNBits` widens the whole matrix for every token there, and widening once, on loading,
 * takes more memory than fp32.
 */
import { type ParameterSpec, rowsOf } from '../models/architecture.ts';
import { rowPieces, type TensorSet } from '../weights/tensor-set.ts';
import { ELEMENTS } from './file.ts';
import type { Graph } from './graph.ts';
import { floatWeights, type Weights } from './weights.ts';

const LARGEST = 127;
/** Both sides are unsigned, since x86 without VNNI saturates sums of signed by unsigned products. */
const ZERO = 128;
/** How many steps of an activation's low byte make one of its high byte. */
const FINE_STEPS = 2 * LARGEST;
/** Keeps a row of zeros from a division by zero. */
const SMALLEST = 1e-30;

function* rowsIn(tensors: TensorSet, spec: ParameterSpec): Generator<{ values: Float32Array; scale: number }> {
  for (const piece of rowPieces(rowsOf(spec), spec.columns)) {
    const all = tensors.read(spec, ...piece);
    for (let from = 0; from < all.length; from += spec.columns) {
      const values = all.subarray(from, from + spec.columns);
      let largest = SMALLEST;
      for (let i = 0; i < values.length; i++) largest = Math.max(largest, Math.abs(values[i] ?? 0));
      yield { values, scale: Math.fround(largest / LARGEST) };
    }
  }
}

/** Transposed, as `MatMulInteger` takes them, so one matrix's bytes are held at a time. */
function codesOf(tensors: TensorSet, spec: ParameterSpec): Uint8Array {
  const rows = rowsOf(spec);
  const codes = new Uint8Array(spec.columns * rows);
  let row = 0;
  for (const { values, scale } of rowsIn(tensors, spec)) {
    for (let i = 0; i < values.length; i++) codes[i * rows + row] = ZERO + Math.round((values[i] ?? 0) / scale);
    row++;
  }
  return codes;
}

export function quantizedWeights(graph: Graph, tensors: TensorSet): Weights {
  const cast = (x: string, type: keyof typeof ELEMENTS): string => graph.op('Cast', [x], { to: ELEMENTS[type].code });
  const stored = (spec: ParameterSpec) => ({
    codes: graph.weight({
      name: `${spec.name}.codes`,
      type: 'uint8',
      shape: [spec.columns, rowsOf(spec)],
      pieces: () => [codesOf(tensors, spec)],
    }),
    scales: graph.weight({
      name: `${spec.name}.scales`,
      type: 'float32',
      shape: [rowsOf(spec)],
      pieces: () => [Float32Array.from(rowsIn(tensors, spec), ({ scale }) => scale)],
    }),
  });

  /** Each row's step, and the rows' high bytes followed by their low bytes. No row depends on another. */
  function bytesOf(x: string): { steps: string; bytes: string } {
    const largest = graph.op('ReduceMax', [graph.op('Abs', [x])], { axes: [1] });
    const steps = graph.op('Div', [graph.op('Max', [largest, graph.floats(SMALLEST)]), graph.floats(LARGEST)]);
    const scaled = graph.op('Div', [x, steps]);
    const high = graph.op('Round', [scaled]);
    const low = graph.op('Round', [graph.op('Mul', [graph.op('Sub', [scaled, high]), graph.floats(FINE_STEPS)])]);
    const both = graph.op('Concat', [high, low], { axis: 0 });
    return { steps, bytes: cast(graph.op('Add', [both, graph.floats(ZERO)]), 'uint8') };
  }

  return {
    vector: floatWeights(graph, tensors).vector,
    rows(spec, ids) {
      const { codes, scales } = stored(spec);
      const columns = graph.op('Sub', [
        cast(graph.op('Gather', [codes, ids], { axis: 1 }), 'float32'),
        graph.floats(ZERO),
      ]);
      return graph.op('Transpose', [graph.op('Mul', [columns, graph.op('Gather', [scales, ids])])], { perm: [1, 0] });
    },
    product(spec, x) {
      const [{ codes, scales }, { steps, bytes }] = [stored(spec), bytesOf(x)];
      const zero = cast(graph.integers(ZERO), 'uint8');
      const sums = graph.reshape(
        cast(graph.op('MatMulInteger', [bytes, codes, zero, zero]), 'float32'),
        2,
        -1,
        rowsOf(spec),
      );
      const half = (index: number): string => graph.op('Gather', [sums, graph.integers(index)]);
      const whole = graph.op('Add', [half(0), graph.op('Div', [half(1), graph.floats(FINE_STEPS)])]);
      return graph.op('Mul', [graph.op('Mul', [whole, steps]), scales]);
    },
  };
}
