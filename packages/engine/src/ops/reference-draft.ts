import { at } from '@temperkit/core';
import * as tf from '@tensorflow/tfjs-core';
import type { DraftOps, Unrolling } from './draft-ops.ts';
import type { Activation, Heads, Traced } from './ops.ts';
import { traced } from './reference-formulas.ts';

type ForestAttention = (qkv: Activation, heads: Heads, parents: ArrayLike<number>) => Activation;

export class ReferenceDraftOps implements DraftOps {
  readonly #attend: ForestAttention;

  constructor(attend: ForestAttention) {
    this.#attend = attend;
  }

  /** All steps as one forest, in which a row's parent is the same row of the step before. */
  unrolledAttention(steps: readonly Activation[], { heads, parents, anchors }: Unrolling): Traced {
    const forest = [...parents];
    let before = [...anchors];
    for (const step of steps.slice(1)) {
      before = before.slice(0, step.shape[0]).map((parent) => forest.push(parent) - 1);
    }
    return traced([...steps], [], () =>
      tf.slice(this.#attend(tf.concat([...steps], 0), heads, forest), [at(before, 0), 0], [-1, -1]),
    );
  }
}
