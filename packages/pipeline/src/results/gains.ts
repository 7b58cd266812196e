/** What a run has gained: its final model against the one that it started from. */

import { EFFORTS } from '@temperkit/core';
import type { Comparison, EvalResult, Summary } from './summary.ts';

type Row = Pick<EvalResult, 'model' | 'domain' | 'effort'>;

/** Whether a row of the results is of the checkpoint with this name. */
export const isOfCheckpoint = ({ model, domain, effort }: Row, name: string): boolean =>
  name === (model === 'expert' ? [model, domain, effort].filter(Boolean).join('-') : model);

/** The final model in one domain, at its highest effort, and decoded greedily if both were. */
export interface Gain extends Pick<Comparison, 'difference' | 'ci95'> {
  /** The base or, if that was not evaluated, the cold start. */
  before: EvalResult;
  after: EvalResult;
}

const rankOf = ({ decoding, effort }: EvalResult): number =>
  (decoding === 'greedy' ? EFFORTS.length : 0) + EFFORTS.indexOf(effort ?? 'max');

/** Format 1 compared no model with the base task by task. Newcombe's interval needs only the two scores' own. */
function unpaired(before: EvalResult, after: EvalResult): Pick<Gain, 'difference' | 'ci95'> {
  const difference = after.score - before.score;
  const reach = (end: 0 | 1): number =>
    Math.hypot(after.ci95[end] - after.score, before.ci95[end ? 0 : 1] - before.score);
  return { difference, ci95: [difference - reach(0), difference + reach(1)] };
}

/** One for each domain in which the final model was evaluated. */
export function gainsOf({ evals, comparisons = [], overBase = [], model }: Summary): Gain[] {
  const rows = evals.filter(({ harnesses }) => harnesses !== 'held-out');
  const against = rows.some((row) => row.model === 'base') ? 'base' : 'cold-start';
  const gains = rows
    .filter((row) => isOfCheckpoint(row, model.name) && row.model !== against)
    .flatMap((after): Gain[] => {
      const isAlike = (row: Pick<EvalResult, 'domain' | 'decoding' | 'harnesses'>): boolean =>
        row.domain === after.domain && row.decoding === after.decoding && row.harnesses === after.harnesses;
      const before = rows.find((row) => row.model === against && isAlike(row));
      if (!before) return [];
      const paired = [...overBase, ...comparisons].find(
        (row) => row.against === against && row.model === after.model && row.effort === after.effort && isAlike(row),
      );
      const { difference, ci95 } = paired ?? unpaired(before, after);
      return [{ before, after, difference, ci95 }];
    })
    .sort((a, b) => rankOf(a.after) - rankOf(b.after));
  const best = new Map(gains.map((gain) => [gain.after.domain, gain]));
  return [...new Set(rows.map(({ domain }) => domain))].flatMap((domain) => best.get(domain) ?? []);
}

/** A gain as a sentence, with its interval and its cost. */
export function describeGain({ before, after, difference, ci95 }: Gain): string {
  const isShare = [before, after].every(({ score }) => score >= 0 && score <= 1);
  const amount = (value: number): string => (isShare ? (100 * Math.abs(value)).toFixed(1) : Math.abs(value).toFixed(3));
  const signed = (value: number): string => `${value < 0 ? '−' : '+'}${amount(value)}`;
  const score = ({ score }: EvalResult): string => (isShare ? `${amount(score)}%` : score.toFixed(3));
  const tokens = ({ sampledTokens, tokens }: EvalResult): string => (sampledTokens ?? tokens).toFixed(1);
  const other = before.model === 'base' ? 'the base' : 'the cold start';
  const verdict = ci95[0] > 0 ? 'a gain' : ci95[1] < 0 ? 'a loss' : 'no clear gain';
  const how = [
    after.decoding === 'greedy' ? 'decoded greedily' : 'sampled',
    after.effort && `at ${after.effort} effort`,
  ];
  const cutOff = before.truncatedShare
    ? ` ${Math.round(100 * before.truncatedShare)}% of ${other}'s attempts were cut off.`
    : '';
  return (
    `In ${after.domain} the final model scores ${score(after)} and ${other} ${score(before)}: ${verdict}, ` +
    `${signed(difference)}${isShare ? ' points' : ''} (95% interval ${ci95.map(signed).join(' to ')}). ` +
    `That is on ${after.n} ${after.split} tasks, ${how.filter(Boolean).join(' ')}, ` +
    `with ${tokens(after)} sampled tokens per attempt against ${tokens(before)}.${cutOff}`
  );
}
