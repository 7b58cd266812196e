import type { BufferHandle as B } from './arguments.ts';

/** `gain` is optional, and `values` holds buffers of [rows, width]. */
export type MixArguments = [
  rows: number,
  width: number,
  epsilon: number,
  query: B,
  keyGain: B,
  gain: B,
  values: Float64Array,
];
/** A piece is three numbers: its source (or -1 for zeros), its first column there, and how many columns it has. */
export type JoinArguments = [rows: number, widths: Int32Array, sources: Float64Array, pieces: Int32Array];

/** Kernels that weigh values by other values. */
export interface GateMethods {
  /** y = a tanh(gate / a) sigmoid(gate) × b tanh(up / b), for the bounds a and b. Rows are as for `swiglu`. */
  situ(rows: number, width: number, gateBound: number, upBound: number, y: B, gateUp: B): void;
  situGrad(rows: number, width: number, gateBound: number, upBound: number, dGateUp: B, dy: B, gateUp: B): void;
  /** y = gelu(gate) × up, with GELU in its tanh form. Rows are as for `swiglu`. */
  geglu(rows: number, width: number, y: B, gateUp: B): void;
  gegluGrad(rows: number, width: number, dGateUp: B, dy: B, gateUp: B): void;
  /** y = a × b, value by value */
  multiply(count: number, y: B, a: B, b: B): void;
  /** y = x × sigmoid(gate) */
  sigmoidGate(count: number, y: B, x: B, gate: B): void;
  sigmoidGateGrad(count: number, dx: B, dGate: B, dy: B, x: B, gate: B): void;
  /** y = Σᵢ softmaxᵢ(query · RMSNorm(valueᵢ, keyGain)) valueᵢ, then RMSNorm with `gain` if there is one. */
  mixResiduals(...args: [...MixArguments, y: B]): void;
  /** Sets `dValues`, and adds into the gradients of the weights (each optional). */
  mixResidualsGrad(...args: [...MixArguments, dValues: Float64Array, dQuery: B, dKeyGain: B, dGain: B, dy: B]): void;
}

export interface ColumnMethods {
  /** A row of y is the pieces, end to end. */
  joinColumns(...args: [...JoinArguments, y: B]): void;
  /** Adds each piece of dy into its source. */
  joinColumnsGrad(...args: [...JoinArguments, dy: B]): void;
}
