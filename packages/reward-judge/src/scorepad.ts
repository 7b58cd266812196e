import { at, InputError } from '@temperkit/core';
import { z } from 'zod';
import type { Verdict } from './tournament.ts';

export interface Criterion {
  readonly text: string;
  readonly weight: number;
}

export type Rubric = readonly Criterion[];

const criterionText = z.string().trim().min(1);

/** A rubric as a user writes it: each criterion is its text, or has a weight too. */
export const rubricSchema = z
  .array(z.union([criterionText, z.strictObject({ text: criterionText, weight: z.number().positive().optional() })]))
  .min(1)
  .max(20);

export const toRubric = (written: z.output<typeof rubricSchema>): Rubric =>
  freezeRubric(
    written.map((each) =>
      typeof each === 'string' ? { text: each, weight: 1 } : { text: each.text, weight: each.weight ?? 1 },
    ),
  );

export const TOP_SCORE = 10;

/** Totals this close differ only by the order of their sums. */
const ROUNDING = 1e-9;

export function freezeRubric(criteria: Rubric): Rubric {
  return Object.freeze(criteria.map(({ text, weight }) => Object.freeze({ text, weight })));
}

/** The weighted mean of one score a criterion, each from 0 to 10, as a number from 0 to 1. */
export function totalOf(rubric: Rubric, scores: readonly number[]): number {
  if (scores.length !== rubric.length) {
    throw new InputError(`The rubric has ${rubric.length} criteria, but there are ${scores.length} scores.`);
  }
  const weights = rubric.reduce((sum, { weight }) => sum + weight * TOP_SCORE, 0);
  return rubric.reduce((sum, { weight }, index) => sum + weight * at(scores, index), 0) / weights;
}

/** The model is never asked who won, so it cannot overrule its own scores. */
export function verdictOf(totalA: number, totalB: number): Verdict {
  if (Math.abs(totalA - totalB) < ROUNDING) return 'tie';
  return totalA > totalB ? 'a' : 'b';
}
