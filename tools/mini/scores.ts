/** Scores averaged over runs that differ in their seed. */

import { InputError, mean } from '@temperkit/core';
import { type EvalResult, readSummary, type Summary } from '@temperkit/pipeline';

export type Wanted = Partial<Pick<EvalResult, 'model' | 'domain' | 'effort' | 'decoding' | 'harnesses'>>;

export interface Averaged {
  score: number;
  thinkingTokens: number;
  sampledTokens: number;
  /** The lowest and the highest of the runs' scores. */
  range: [number, number];
}

export async function finishedSummary(directory: string): Promise<Summary> {
  const summary = await readSummary(directory);
  if (summary) return summary;
  throw new InputError(`${directory} holds no finished run. Make one: npm start -- --seed 1 --out ${directory}`);
}

/** Each run counts once, with the mean of its rows that fit. By default those are the sampled ones. */
export function averaged(runs: readonly (readonly EvalResult[])[], wanted: Wanted): Averaged {
  const conditions = Object.entries({ decoding: 'sampled', ...wanted }) as [keyof Wanted, unknown][];
  const fitting = runs.map((rows) => rows.filter((row) => conditions.every(([key, value]) => row[key] === value)));
  if (fitting.some(({ length }) => length === 0)) throw new InputError(`A run lacks ${JSON.stringify(wanted)}.`);
  const each = (key: 'score' | 'thinkingTokens' | 'sampledTokens') =>
    fitting.map((rows) => mean(rows.map((row) => row[key] ?? Number.NaN)));
  const scores = each('score');
  return {
    score: mean(scores),
    thinkingTokens: mean(each('thinkingTokens')),
    sampledTokens: mean(each('sampledTokens')),
    range: [Math.min(...scores), Math.max(...scores)],
  };
}

export const scoreAndTokens = ({ score, thinkingTokens, sampledTokens }: Averaged): string =>
  `${score.toFixed(3)} at ${thinkingTokens.toFixed(1)} (${sampledTokens.toFixed(1)})`;

export const scoreAndRange = ({ score, range }: Averaged): string =>
  `${score.toFixed(3)} (${range.map((end) => end.toFixed(3)).join(' to ')})`;
