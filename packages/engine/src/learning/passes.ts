/** The trainer's passes: log-probabilities of given tokens, with or without their gradient. */
import { at } from '@temperkit/core';
import { type Architecture, type ParameterSpec, rowsOf } from '../models/architecture.ts';
import type { Activation } from '../ops/ops.ts';
import { Tape, type TapeMode } from '../tape.ts';
import type { Lora } from '../weights/lora.ts';
import type { Balancer } from './balancer.ts';
import { type Scorer, throughHead } from './head.ts';
import { type MicroBatch, microBatches, type Scored } from './micro-batches.ts';
import { nextTokenGradient } from './next-token-loss.ts';

/** Beyond this, larger batches are no faster. */
export const USUAL_BATCH_TOKENS = 2048;

export interface Trainer extends Scorer {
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
  nextTokenWeights?: readonly number[],
): void {
  let features: Activation | undefined;
  const hidden = trainer.network.forward(tape, batch, (_, output) => {
    features = output;
  });
  const aheadWeights = new Float32Array(batch.outputs.length);
  const dHidden = throughHead(trainer, hidden, batch, (start, logprobs) => {
    const weights = gradientOf && new Float32Array(logprobs.length);
    forStretches(batch, results, [start, start + logprobs.length], (sequence, first, from, to) => {
      const values = logprobs.subarray(from, to);
      at(results, sequence).set(values, first);
      if (!gradientOf) return;
      const [gradient, factor] = [gradientOf(sequence, first, values), nextTokenWeights?.[sequence]];
      weights?.set(gradient, from);
      if (factor)
        aheadWeights.set(
          gradient.map((value) => factor * value),
          start + from,
        );
    });
    return weights;
  });
  if (!dHidden) return;
  tape.constant(dHidden);
  const { predictAhead } = trainer.network;
  if (predictAhead && features && aheadWeights.some(Boolean)) {
    const dFeatures = nextTokenGradient(trainer, predictAhead, batch, features, aheadWeights);
    if (dFeatures) tape.addGradient(features, dFeatures);
  }
  tape.backward(hidden, dHidden);
}

/**
 * The log-probabilities of each sequence's positions. With `gradientOf`, also adds into the weights' gradients.
 * `nextTokenWeights` says how much of each sequence's gradient the multi-token prediction layer is trained with.
 */
export function runPasses(
  trainer: Trainer,
  sequences: readonly Scored[],
  gradientOf?: GradientOf,
  nextTokenWeights?: readonly number[],
): Float32Array[] {
  const { kept, oneBlock } = tapeBytesPerToken(trainer.architecture, trainer.lora);
  const fitting = trainer.activationBytes / (gradientOf ? kept : oneBlock);
  const sizes = { usual: Math.min(fitting, USUAL_BATCH_TOKENS), most: trainer.activationBytes / oneBlock };
  const results = sequences.map(({ positions }) => new Float32Array(positions.length));
  for (const batch of microBatches(sequences, sizes)) {
    // A batch too large for the limit keeps only each block's input, and pays with a second forward pass.
    const mode: TapeMode = !gradientOf ? 'forget' : batch.tokens.length > fitting ? 'recompute' : 'keep';
    const pass = (): void =>
      Tape.with(trainer.ops, mode, (tape) => runBatch(tape, trainer, batch, results, gradientOf, nextTokenWeights));
    if (gradientOf && trainer.balancer) trainer.balancer.watch(batch.uses, pass);
    else pass();
  }
  return results;
}
