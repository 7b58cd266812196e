/**
 * LongRoPE turns every token of a long sequence by other angles, so long and short sequences share no batch.
 *
 * As in transformers, a sequence is scored by its whole length, but a token is sampled by the length so far. So a
 * sampled row that grew long takes two passes.
 */
import { at } from '@temperkit/core';
import type { Scored } from './micro-batches.ts';
import { type GradientOf, runPasses, type Trainer } from './passes.ts';

/** The trainer for sequences of so many tokens. */
export function atLength(trainer: Trainer, length: number): Trainer {
  const { network, architecture } = trainer;
  const isLong = (): boolean => length > architecture.longAfter;
  return {
    ...trainer,
    network: { ...network, forward: (tape, batch, onLayer) => network.forward(tape, { ...batch, isLong }, onLayer) },
  };
}

/** As `runPasses`, for sequences of any lengths. */
export function runByLength(
  trainer: Trainer,
  sequences: readonly Scored[],
  gradientOf?: GradientOf,
  nextTokenWeights?: readonly number[],
): Float32Array[] {
  const { longAfter } = trainer.architecture;
  if (sequences.every(({ tokens }) => tokens.length <= longAfter))
    return runPasses(trainer, sequences, gradientOf, nextTokenWeights);
  const cuts = sequences.map(
    ({ tokens, positions, sampled }) =>
      Array.from(positions).filter((position) => (sampled ? position : tokens.length) <= longAfter).length,
  );
  const part = (isEarly: boolean): Scored[] =>
    sequences.map((sequence, index) => {
      const [positions, cut] = [Array.from(sequence.positions), at(cuts, index)];
      return { ...sequence, positions: isEarly ? positions.slice(0, cut) : positions.slice(cut) };
    });
  const later: GradientOf | undefined =
    gradientOf && ((index, first, logprobs) => gradientOf(index, at(cuts, index) + first, logprobs));
  const early = runPasses(atLength(trainer, longAfter), part(true), gradientOf, nextTokenWeights);
  const late = runPasses(atLength(trainer, longAfter + 1), part(false), later, nextTokenWeights);
  return early.map((logprobs, index) => Float32Array.from([...logprobs, ...at(late, index)]));
}
