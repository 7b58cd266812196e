/**
 * Multi-token prediction as a second loss. The layer predicts each trained token again, from the token before it and the
 * features of the one before that. So a row of the prefix tree has the same target for both, and prefixes stay shared.
 */
import { at } from '@temperkit/core';
import type { NextTokenPass } from '../models/architecture.ts';
import type { Activation } from '../ops/ops.ts';
import { Tape } from '../tape.ts';
import { type Scorer, throughHead } from './head.ts';
import type { MicroBatch } from './micro-batches.ts';

/**
 * Adds into the weights' gradients that of Σ weights × the layer's log-probabilities, and returns the gradient of
 * `features`, the last layer's output. `weights` has one for each of the batch's outputs.
 */
export function nextTokenGradient(
  scorer: Scorer,
  predict: NextTokenPass,
  batch: MicroBatch,
  features: Activation,
  weights: Float32Array,
): Activation | undefined {
  const { ops } = scorer;
  const { parents } = batch.context;
  // A first token has nothing before it. Its row stays, since routers count rows, but alone and with no weight.
  const isFirst = (row: number): boolean => at(parents, row) < 0;
  const sources = parents.map((parent, row) => (parent < 0 ? row : parent));
  const prefixTree = parents.map((parent) => (parent < 0 || isFirst(parent) ? -1 : parent));
  const trained = weights.map((weight, output) => (isFirst(at(batch.outputs, output)) ? 0 : weight));
  return Tape.with(ops, 'keep', (tape) => {
    const all = predict(tape, tape.record(ops.gatherRows(features, sources), features), batch.tokens, prefixTree);
    const hidden = tape.record(ops.gatherRows(all, batch.outputs), all);
    const dHidden = throughHead(scorer, hidden, batch, (start, { length }) => trained.subarray(start, start + length));
    return dHidden && at(tape.backward(hidden, tape.constant(dHidden), [features]), 0);
  });
}
