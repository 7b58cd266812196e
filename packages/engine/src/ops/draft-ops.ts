import type { Activation, Heads, Traced } from './operands.ts';

/** A draft head unrolled in training. The first step is a forest, and each later step continues some of its rows. */
export interface Unrolling {
  heads: Heads;
  /** For each row of the first step, the one before it, or -1. */
  parents: Int32Array;
  /** Row i of every later step continues row `anchors[i]` of the first. No step has more rows than the one before. */
  anchors: Int32Array;
}

/** The operations that only a draft head needs. */
export interface DraftOps {
  /**
   * Attention for the last of `steps`, of which there are two or more. In one softmax, a row sees what its anchor sees
   * in the first step, and its own row in each later step. Its inputs are the steps' `qkv`, in order.
   */
  unrolledAttention(steps: readonly Activation[], unrolling: Unrolling): Traced;
}
