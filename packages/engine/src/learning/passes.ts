/** The trainer's passes: log-probabilities of given tokens, with or without their gradient. */
import { at } from '@temperkit/core';
import { type Architecture, type ParameterSpec, rowsOf } from '../models/architecture.ts';
import { inPlaceAdapterFloats } from '../ops/native-linear.ts';
import type { Activation } from '../ops/ops.ts';
import { Tape, type TapeMode } from '../tape.ts';
import type { Lora } from '../weights/lora.ts';
import type { Balancer } from './balancer.ts';
import { type Scorer, throughHead } from './head.ts';
import { distinctOutputs, largeFamilies, type MicroBatch, microBatches, type Scored } from './micro-batches.ts';
import { nextTokenGradient } from './next-token-loss.ts';
import { withSharedPrefix } from './shared-prefix.ts';

export interface Trainer extends Scorer {
  lora: Lora | undefined;
  activationBytes: number;
  balancer?: Balancer;
}

const adapterFloatsOf = (spec: ParameterSpec, { rank }: Lora, onCpu: boolean): number =>
  (spec.chosen ?? 1) *
  ((onCpu && inPlaceAdapterFloats(rowsOf(spec), spec.columns, rank, spec.experts)) ||
    rowsOf(spec) / (spec.experts ?? 1) + 2 * rank);

/** What a token costs on the tape: with every block kept, and with one at a time beside each block's input. */
export function tapeBytesPerToken(
  architecture: Architecture,
  lora: Lora | undefined,
  onCpu = true,
): { kept: number; oneBlock: number } {
  const { parameters, layers, tapeFloats, residualFloats } = architecture;
  const projections = parameters.filter(({ role }) => role === 'projection');
  const adapterFloats = lora ? projections.reduce((sum, spec) => sum + adapterFloatsOf(spec, lora, onCpu), 0) : 0;
  const kept = 4 * (layers * tapeFloats + adapterFloats);
  return { kept, oneBlock: Math.min(kept, kept / layers + 4 * layers * residualFloats) };
}

/** dJ/dlogp for some of a sequence's positions, from its `first` on, given their log-probabilities. */
export type GradientOf = (sequence: number, first: number, logprobs: Float32Array) => Float32Array;

/** Calls `visit` for each stretch of one sequence's outputs whose slots lie in [start, end), with their places in that range. */
function forStretches(
  { members }: MicroBatch,
  slots: Int32Array,
  results: readonly Float32Array[],
  [start, end]: [number, number],
  visit: (sequence: number, first: number, places: Int32Array) => void,
): void {
  let offset = 0;
  for (const sequence of members) {
    const own = slots.subarray(offset, offset + at(results, sequence).length);
    for (let from = 0, to = 0; from < own.length; from = ++to) {
      while (to < own.length && at(own, to) >= start && at(own, to) < end) to++;
      const places = own.subarray(from, to).map((slot) => slot - start);
      if (from < to) visit(sequence, from, places);
    }
    offset += own.length;
  }
}

function runBatch(
  tape: Tape,
  trainer: Trainer,
  whole: MicroBatch,
  results: Float32Array[],
  gradientOf?: GradientOf,
  nextTokenWeights?: readonly number[],
): void {
  const { distinct: batch, slots } = distinctOutputs(whole);
  let features: Activation | undefined;
  const hidden = trainer.network.forward(tape, batch, (_, output) => {
    features = output;
  });
  const aheadWeights = new Float32Array(batch.outputs.length);
  const dHidden = throughHead(trainer, hidden, batch, (start, logprobs) => {
    const weights = gradientOf && new Float32Array(logprobs.length);
    forStretches(batch, slots, results, [start, start + logprobs.length], (sequence, first, places) => {
      const values = Float32Array.from(places, (place) => at(logprobs, place));
      at(results, sequence).set(values, first);
      if (!weights) return;
      const factor = nextTokenWeights?.[sequence] ?? 0;
      for (const [i, gradient] of gradientOf(sequence, first, values).entries()) {
        const place = at(places, i);
        weights[place] = at(weights, place) + gradient;
        aheadWeights[start + place] = at(aheadWeights, start + place) + factor * gradient;
      }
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
  const { kept, oneBlock } = tapeBytesPerToken(trainer.architecture, trainer.lora, trainer.ops.onCpu === true);
  const fitting = trainer.activationBytes / (gradientOf ? kept : oneBlock);
  const sizes = {
    usual: Math.min(fitting, trainer.ops.batches.trainingTokens),
    most: trainer.activationBytes / oneBlock,
  };
  const results = sequences.map(({ positions }) => new Float32Array(positions.length));
  const run = (batch: MicroBatch): void => {
    // A batch too large for the limit keeps only each block's input, and pays with a second forward pass.
    const mode: TapeMode = !gradientOf ? 'forget' : batch.tokens.length > fitting ? 'recompute' : 'keep';
    const pass = (): void =>
      Tape.with(trainer.ops, mode, (tape) => runBatch(tape, trainer, batch, results, gradientOf, nextTokenWeights));
    if (gradientOf && trainer.balancer) trainer.balancer.watch(batch.uses, pass);
    else pass();
  };

  const left = [...sequences];
  const canShare = gradientOf && !trainer.architecture.recurrent && !trainer.balancer;
  for (const { prefix, indices } of canShare ? largeFamilies(sequences, sizes.usual) : []) {
    const tails = indices.map((index): Scored => {
      const { tokens, positions, temperature } = at(sequences, index);
      left[index] = { tokens, positions: [], temperature };
      const shifted = Array.from(positions, (position) => position - prefix.length);
      return { tokens: Array.from(tokens).slice(prefix.length), positions: shifted, temperature };
    });
    withSharedPrefix(trainer, prefix, (afterPrefix) => {
      for (const batch of microBatches(tails, sizes)) {
        run(afterPrefix({ ...batch, members: batch.members.map((tail) => at(indices, tail)) }));
      }
    });
  }
  for (const batch of microBatches(left, sizes)) run(batch);
  return results;
}
