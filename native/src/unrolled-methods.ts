import type { BufferHandle as B, HeadArguments } from './arguments.ts';

/** The first step has `tokens` rows. Row i of a later step continues its row `anchors[i]`, and no row is named twice. */
export type AnchorArguments = [...HeadArguments, tokens: number, anchors: Int32Array];

/** With `attention`, these make the attention and the loss of a draft head that is unrolled in training. */
export interface UnrolledMethods {
  /** Exchanges the queries of `later` with those of their anchors. */
  swapQueries(...args: [...AnchorArguments, qkv: B, later: B]): void;
  /** Adds each row's key and value of `later` to its anchor's softmax, updating what `attention` returned for `qkv`. */
  addKeys(...args: [...AnchorArguments, y: B, logSums: B, qkv: B, later: B]): void;
  /** Adds to the queries of dqkv, and to the keys and values of dLater. y and logSums are those after all `addKeys`. */
  addKeysGrad(...args: [...AnchorArguments, dqkv: B, dLater: B, dy: B, y: B, logSums: B, qkv: B, later: B]): void;
  /**
   * Returns each row's acceptance rate a = Σ min(p, q), and in any dLogits the gradient of its weight times the loss.
   * `mixture` has the loss's shares of −log a, of KL and of 1 − a. Row i's target is row `targets[i]` of `targetLogits`,
   * which covers the draft's `size` ids alone, and `pivots[i]` is the target's true log-probability of the first id.
   */
  draftLoss(
    size: number,
    targetRows: number,
    targets: Int32Array,
    pivots: Float32Array,
    weights: Float32Array,
    mixture: Float32Array,
    acceptances: Float32Array,
    dLogits: B,
    logits: B,
    targetLogits: B,
  ): void;
}
