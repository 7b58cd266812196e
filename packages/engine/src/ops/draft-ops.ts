import type { DraftLossName } from '@temperkit/core';
import type { Activation, Heads, Traced } from './operands.ts';

/** A draft head unrolled in training. The first step is a prefix tree, and each later one continues some of its rows. */
export interface Unrolling {
  heads: Heads;
  /** For each row of the first step, the one before it, or -1. */
  parents: Int32Array;
  /** Row i of every later step continues row `anchors[i]` of the first. No step has more rows than the one before. */
  anchors: Int32Array;
}

/** What each row of a draft's logits should have been. */
export interface DraftTargets {
  /** The target's, for the draft's ids alone. */
  logits: Activation;
  /** For each of the draft's rows: its row of `logits`, and the target's true log-probability of the first id. */
  rows: Int32Array;
  pivots: Float32Array;
}

export interface DraftLosses {
  acceptances: Float32Array;
  /** Of the sum of each row's loss times its weight. */
  dLogits: Activation;
}

/** The operations that only a draft head needs. */
export interface DraftOps {
  /**
   * Attention for the last of `steps`, of which there are two or more. In one softmax, a row sees what its anchor sees
   * in the first step, and its own row in each later step. Its inputs are the steps' `qkv`, in order.
   */
  unrolledAttention(steps: readonly Activation[], unrolling: Unrolling): Traced;
  /** As the loss of this name in `@temperkit/spec-decode`. */
  loss(name: DraftLossName, logits: Activation, targets: DraftTargets, weights: Float32Array): DraftLosses;
}
