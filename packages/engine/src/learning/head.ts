/** From final hidden states to log-probabilities, and back. */
import { at } from '@temperkit/core';
import { type Architecture, asText, type Network } from '../models/architecture.ts';
import type { Activation, Ops } from '../ops/ops.ts';
import { Tape } from '../tape.ts';

export interface Scorer {
  ops: Ops;
  network: Network;
  architecture: Architecture;
}

/**
 * Shows `weigh` the log-probabilities of the targets, a chunk at a time. If it answers with dJ/dlogp, this gives the
 * gradient of `hidden`, which the caller then owns.
 */
export function throughHead(
  { ops, network, architecture }: Scorer,
  hidden: Activation,
  { targets, temperatures }: { targets: Int32Array; temperatures: Float32Array },
  weigh: (start: number, logprobs: Float32Array, logits: Activation) => Float32Array | undefined,
): Activation | undefined {
  const outputs = targets.length;
  const chunks = Math.min(outputs, Math.ceil((outputs * architecture.vocabularySize) / ops.batches.logitFloats));
  let dHidden: Activation | undefined;

  // The objective is a sum over tokens, so each chunk goes back through the head while its logits still exist.
  const runChunk = (head: Tape, start: number, end: number): void => {
    const rows = Int32Array.from({ length: end - start }, (_, index) => start + index);
    const logits = network.logits(head, head.record(ops.gatherRows(hidden, rows), hidden));
    const logprobs = ops.logprobs(
      logits,
      asText(architecture, targets.subarray(start, end)),
      temperatures.subarray(start, end),
    );
    const weights = weigh(start, logprobs.values, logits);
    if (!weights) return;
    const share = at(head.backward(logits, head.constant(logprobs.backward(weights)), [hidden]), 0);
    dHidden = dHidden ? ops.add(head.constant(dHidden), head.constant(share)) : share;
  };

  try {
    for (let chunk = 0; chunk < chunks; chunk++) {
      const [start, end] = [Math.floor((outputs * chunk) / chunks), Math.floor((outputs * (chunk + 1)) / chunks)];
      Tape.with(ops, 'keep', (head) => runChunk(head, start, end));
    }
    return dHidden;
  } catch (error) {
    dHidden?.dispose();
    throw error;
  }
}
