import { at, type DraftLossName } from '@temperkit/core';
import { type DraftLoss, draftVocabulary, hybridLoss, klLoss, lkLoss } from '@temperkit/spec-decode';
import type { Tensor2D } from '@tensorflow/tfjs-core';
import * as tf from '@tensorflow/tfjs-core';
import type { DraftLosses, DraftOps, DraftTargets, Unrolling } from './draft-ops.ts';
import type { Heads, Traced } from './ops.ts';
import { traced } from './reference-formulas.ts';

type PrefixTreeAttention = (qkv: Tensor2D, heads: Heads, parents: ArrayLike<number>) => Tensor2D;

/** For each row, the target's probabilities of the draft's ids, and last that of all other ids together. */
function distributionsOf({ logits, rows, pivots }: DraftTargets): Float32Array[] {
  const [values, size] = [logits.dataSync<'float32'>(), logits.shape[1]];
  return Array.from(rows, (row, i) => {
    const own = values.subarray(row * size, (row + 1) * size);
    const shift = at(pivots, i) - at(own, 0);
    const probabilities = new Float32Array(size + 1);
    probabilities.set(own.map((logit) => Math.exp(logit + shift)));
    probabilities[size] = Math.max(0, 1 - probabilities.reduce((sum, probability) => sum + probability));
    return probabilities;
  });
}

function lossesOf(name: DraftLossName, logits: Tensor2D, targets: DraftTargets): DraftLoss[] {
  const [values, size] = [logits.dataSync<'float32'>(), logits.shape[1]];
  const vocabulary = draftVocabulary(new Array(size).keys(), size + 1);
  const rows = distributionsOf(targets).map((target, row) => ({
    target,
    vocabulary,
    logits: values.subarray(row * size, (row + 1) * size),
  }));
  if (name === 'kl') return rows.map((row) => klLoss(row));
  const losses = rows.map((row) => lkLoss(row));
  if (name === 'lk') return losses;
  const meanAcceptance = losses.reduce((sum, { acceptance }) => sum + acceptance, 0) / rows.length;
  return rows.map((row) => hybridLoss({ ...row, meanAcceptance }));
}

export class ReferenceDraftOps implements DraftOps {
  readonly #attend: PrefixTreeAttention;

  constructor(attend: PrefixTreeAttention) {
    this.#attend = attend;
  }

  /** All steps as one prefix tree, in which a row's parent is the same row of the step before. */
  unrolledAttention(steps: readonly Tensor2D[], { heads, parents, anchors }: Unrolling): Traced {
    const prefixTree = [...parents];
    let before = [...anchors];
    for (const step of steps.slice(1)) {
      before = before.slice(0, step.shape[0]).map((parent) => prefixTree.push(parent) - 1);
    }
    return traced([...steps], [], () =>
      tf.slice(this.#attend(tf.concat([...steps], 0), heads, prefixTree), [at(before, 0), 0], [-1, -1]),
    );
  }

  loss(name: DraftLossName, logits: Tensor2D, targets: DraftTargets, weights: Float32Array): DraftLosses {
    const losses = lossesOf(name, logits, targets);
    const dLogits = new Float32Array(logits.size);
    for (const [row, { gradient }] of losses.entries()) {
      dLogits.set(
        gradient.map((value) => value * at(weights, row)),
        row * gradient.length,
      );
    }
    const acceptances = Float32Array.from(losses, ({ acceptance }) => acceptance);
    return { acceptances, dLogits: tf.tensor2d(dLogits, logits.shape) };
  }
}
