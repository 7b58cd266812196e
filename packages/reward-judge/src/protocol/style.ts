import type { Brief } from '../group.ts';
import type { Rubric } from '../scorepad.ts';
import type { Question } from './conversation.ts';
import type { InspectedEntry, PlannedCall } from './protocol.ts';

export type Call<T> = PlannedCall & Question<T>;

/** How the questions of the rubric-first protocol are put, and their answers read. Their order is not up to a style. */
export interface Style {
  /** `data` quotes the task and the candidates. */
  rubric(data: string): Call<Rubric>;
  /** Whether two candidates are scored in one call, or each alone. */
  sideBySide: boolean;
  /** Each call gives some criteria's scores, in the rubric's order: for each criterion, one score per candidate. */
  scores(brief: Brief, rubric: Rubric, shown: readonly InspectedEntry[]): Call<number[][]>[];
}

export const CRITERION_CHARS = 400;
