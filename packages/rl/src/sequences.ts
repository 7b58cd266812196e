/** A loss over whole sequences takes two passes: score each sequence, then train it with the loss's slope as its weight. */
import { type Model, mediaOf, type Row, sum } from '@temperkit/core';
import { trainedPositions } from './rows.ts';

export type Sequence = Pick<Row, 'tokens' | 'media' | 'mask'>;

/** The sum of the masked tokens' log-probabilities, at temperature 1. */
export async function sequenceLogprob(model: Pick<Model, 'score'>, sequence: Sequence): Promise<number> {
  const positions = trainedPositions('sequenceLogprob', sequence);
  return positions.length === 0
    ? 0
    : sum([...(await model.score({ tokens: sequence.tokens, ...mediaOf(sequence), positions }))]);
}

/**
 * The rows of one whole step that maximizes Σ weight · sequenceLogprob.
 *
 * A learner divides by the step's trained tokens. The weights are multiplied by that count, to undo it.
 */
export function sequenceRows(weighted: readonly { sequence: Sequence; weight: number }[]): Row[] {
  const counted = weighted.map((each) => ({ ...each, count: trainedPositions('sequenceRows', each.sequence).length }));
  const total = sum(counted.map(({ count }) => count));
  return counted.map(({ sequence: { tokens, media, mask }, weight, count }) => ({
    tokens,
    ...mediaOf({ media }),
    mask,
    temperature: 1,
    objective: { kind: 'weights', weights: new Array<number>(count).fill(weight * total) },
  }));
}
