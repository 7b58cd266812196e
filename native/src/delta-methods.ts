import type { BufferHandle as B } from './arguments.ts';

export type DeltaShapeArguments = [heads: number, headSize: number, taps: number];
/**
 * `floor` is the least log of a decay, or 0 for none. The weights are [3 × heads × headSize, taps], [heads] and
 * [headSize].
 */
export type DeltaArguments = [
  ...DeltaShapeArguments,
  floor: number,
  epsilon: number,
  convolution: B,
  logRates: B,
  gain: B,
];
/** A row of `qkvb` is its queries, keys and values before the convolution, then each head's write strength. */
export type DeltaRows = [qkvb: B, forget: B, gate: B];

/** Kimi Delta Attention, from the short convolution to the gated norm of its output. */
export interface DeltaMethods {
  /** `saved` is twice the size of `y`. */
  deltaAttention(...args: [...DeltaArguments, parents: Int32Array, y: B, saved: B, ...DeltaRows]): void;
  /** Sets the gradients of the rows, and adds into those of the weights (each optional). */
  deltaAttentionGrad(
    ...args: [
      ...DeltaArguments,
      parents: Int32Array,
      dQkvb: B,
      dForget: B,
      dGate: B,
      dConvolution: B,
      dLogRates: B,
      dGain: B,
      dy: B,
      saved: B,
      ...DeltaRows,
    ]
  ): void;
  /** The size of the buffer for a state, and for a page of inputs. */
  deltaStateFloats(...shape: DeltaShapeArguments): number;
  deltaPageFloats(...shape: DeltaShapeArguments): number;
  /**
   * Advances each sequence's state. `lengths` has the state's position, the tokens to replay from that position's page,
   * and the new tokens. `buffers` has the state (0 at position 0) and where to leave it, which may be the same; then,
   * for each page that those tokens lie in, where to keep its inputs and the state at its end (each optional).
   */
  cachedDeltaAttention(
    ...args: [...DeltaArguments, lengths: Int32Array, buffers: Float64Array, y: B, ...DeltaRows]
  ): void;
}
