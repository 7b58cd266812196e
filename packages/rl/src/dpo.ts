/** Direct preference optimization (Rafailov et al., 2023), with the sigmoid loss. */
import { InputError, type Model, mean, type Row, shareOf } from '@temperkit/core';
import { type Sequence, sequenceLogprob, sequenceRows } from './sequences.ts';

/** Each reply's summed log-probability, under the model being trained and under the reference. */
export interface DpoInput {
  chosen: number;
  rejected: number;
  referenceChosen: number;
  referenceRejected: number;
  beta: number;
}

export interface DpoPair extends Pick<DpoInput, 'referenceChosen' | 'referenceRejected'> {
  chosen: Sequence;
  rejected: Sequence;
}

/** Means over pairs. `accuracy` is the share with a margin above 0, so it is 0 while the model equals the reference. */
export type DpoMetrics = { loss: number; accuracy: number; margin: number };

function marginOf({ chosen, rejected, referenceChosen, referenceRejected, beta }: DpoInput): number {
  if (!(Number.isFinite(beta) && beta > 0)) {
    throw new InputError(`dpo: beta is ${beta}. Give a number above 0, such as 0.1.`);
  }
  return beta * (chosen - referenceChosen - (rejected - referenceRejected));
}

/** One pair's loss, −log σ(margin), and `weight`, which is −dloss/dchosen. The rejected reply's is its negative. */
export function dpo(input: DpoInput): { loss: number; weight: number } {
  const margin = marginOf(input);
  // In this form the loss neither overflows nor rounds to 0 early.
  const loss = Math.max(-margin, 0) + Math.log1p(Math.exp(-Math.abs(margin)));
  return { loss, weight: input.beta / (1 + Math.exp(margin)) };
}

/** The rows of one whole step on the mean loss of `pairs`: each pair's chosen reply, then its rejected one. */
export async function dpoRows(
  model: Pick<Model, 'score'>,
  pairs: readonly DpoPair[],
  beta: number,
): Promise<{ rows: Row[]; metrics: DpoMetrics }> {
  const scored = await Promise.all(
    pairs.map(async (pair) => {
      const [chosen, rejected] = await Promise.all([
        sequenceLogprob(model, pair.chosen),
        sequenceLogprob(model, pair.rejected),
      ]);
      const input = { ...pair, chosen, rejected, beta };
      return { pair, margin: marginOf(input), ...dpo(input) };
    }),
  );
  const rows = sequenceRows(
    scored.flatMap(({ pair, weight }) => [
      { sequence: pair.chosen, weight: weight / pairs.length },
      { sequence: pair.rejected, weight: -weight / pairs.length },
    ]),
  );
  const metrics = {
    loss: mean(scored.map(({ loss }) => loss)),
    accuracy: shareOf(scored, ({ margin }) => margin > 0),
    margin: mean(scored.map(({ margin }) => margin)),
  };
  return { rows, metrics };
}
