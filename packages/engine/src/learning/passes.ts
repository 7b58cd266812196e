/** The trainer's passes: log-probabilities of given tokens, with or without their gradient. */
import { at } from '@temperkit/core';
import { type Architecture, type Network, type ParameterSpec, rowsOf } from '../models/architecture.ts';
import type { Activation, Ops } from '../ops/ops.ts';
import { Tape, type TapeMode } from '../tape.ts';
import type { Lora } from '../weights/lora.ts';
import type { Balancer } from './balancer.ts';
import { type MicroBatch, microBatches, type Scored } from './micro-batches.ts';

/** Logits exist for only this many values at a time, so memory never holds tokens × vocabulary. */
const LOGIT_CHUNK_FLOATS = 12 * 2 ** 20;
/** Beyond this, larger batches are no faster. */
export const USUAL_BATCH_TOKENS = 2048;

export interface Trainer {
  ops: Ops;
  network: Network;
  architecture: Architecture;
  lora: Lora | undefined;
  activationBytes: number;
  balancer?: Balancer;
}

const adapterFloatsOf = (spec: ParameterSpec, { rank }: Lora): number =>
  (spec.chosen ?? 1) * (rowsOf(spec) / (spec.experts ?? 1) + 2 * rank);

/** What a token costs on the tape: with every block kept, and with one at a time beside each block's input. */
export function tapeBytesPerToken(
  architecture: Architecture,
  lora: Lora | undefined,
): { kept: number; oneBlock: number } {
  const { parameters, layers, tapeFloats, residualFloats } = architecture;
  const projections = parameters.filter(({ role }) => role === 'projection');
  const adapterFloats = lora ? projections.reduce((sum, spec) => sum + adapterFloatsOf(spec, lora), 0) : 0;
  const kept = 4 * (layers * tapeFloats + adapterFloats);
  return { kept, oneBlock: Math.min(kept, kept / layers + 4 * layers * residualFloats) };
}

/** dJ/dlogp for some of a sequence's positions, from its `first` on, given their log-probabilities. */
export type GradientOf = (sequence: number, first: number, logprobs: Float32Array) => Float32Array;

/** Calls `visit` for each stretch of outputs in [start, end) that belongs to one sequence. */
function forStretches(
  batch: MicroBatch,
  results: readonly Float32Array[],
  [start, end]: [number, number],
  visit: (sequence: number, first: number, from: number, to: number) => void,
): void {
  let offset = 0;
  for (const sequence of batch.members) {
    const count = at(results, sequence).length;
    const [from, to] = [Math.max(start, offset), Math.min(end, offset + count)];
    if (from < to) visit(sequence, from - offset, from - start, to - start);
    offset += count;
  }
}

function runBatch(
  tape: Tape,
  trainer: Trainer,
  batch: MicroBatch,
  results: Float32Array[],
  gradientOf?: GradientOf,
): void {
  const { ops, network, architecture } = trainer;
  const hidden = network.forward(tape, batch);
  const outputs = batch.outputs.length;
  const chunks = Math.min(outputs, Math.ceil((outputs * architecture.vocabularySize) / LOGIT_CHUNK_FLOATS));
  let dHidden: Activation | undefined;

  // The objective is a sum over tokens, so each chunk goes back through the head while its logits still exist.
  const runChunk = (head: Tape, start: number, end: number): void => {
    const rows = Int32Array.from({ length: end - start }, (_, index) => start + index);
    const logits = network.logits(head, head.record(ops.gatherRows(hidden, rows), hidden));
    const logprobs = ops.logprobs(logits, batch.targets.subarray(start, end), batch.temperatures.subarray(start, end));
    const weights = new Float32Array(end - start);
    forStretches(batch, results, [start, end], (sequence, first, from, to) => {
      const values = logprobs.values.subarray(from, to);
      at(results, sequence).set(values, first);
      if (gradientOf) weights.set(gradientOf(sequence, first, values), from);
    });
    if (!gradientOf) return;
    const share = at(head.backward(logits, head.constant(logprobs.backward(weights)), [hidden]), 0);
    dHidden = dHidden ? ops.add(head.constant(dHidden), head.constant(share)) : share;
  };

  try {
    for (let chunk = 0; chunk < chunks; chunk++) {
      const [start, end] = [Math.floor((outputs * chunk) / chunks), Math.floor((outputs * (chunk + 1)) / chunks)];
      Tape.with(ops, 'keep', (head) => runChunk(head, start, end));
    }
    if (dHidden) tape.backward(hidden, dHidden);
  } finally {
    dHidden?.dispose();
  }
}

/** The log-probabilities of each sequence's positions. With `gradientOf`, also adds into the weights' gradients. */
export function runPasses(trainer: Trainer, sequences: readonly Scored[], gradientOf?: GradientOf): Float32Array[] {
  const { kept, oneBlock } = tapeBytesPerToken(trainer.architecture, trainer.lora);
  const fitting = trainer.activationBytes / (gradientOf ? kept : oneBlock);
  const sizes = { usual: Math.min(fitting, USUAL_BATCH_TOKENS), most: trainer.activationBytes / oneBlock };
  const results = sequences.map(({ positions }) => new Float32Array(positions.length));
  for (const batch of microBatches(sequences, sizes)) {
    // A batch too large for the limit keeps only each block's input, and pays with a second forward pass.
    const mode: TapeMode = !gradientOf ? 'forget' : batch.tokens.length > fitting ? 'recompute' : 'keep';
    const pass = (): void =>
      Tape.with(trainer.ops, mode, (tape) => runBatch(tape, trainer, batch, results, gradientOf));
    if (gradientOf && trainer.balancer) trainer.balancer.watch(batch.uses, pass);
    else pass();
  }
  return results;
}
