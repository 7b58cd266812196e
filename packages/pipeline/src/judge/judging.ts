/** The judge as an argument of grading. The same question has another answer in training, in scoring and in a check. */

import type { GradeContext, Reward } from '@temperkit/core';
import type { Question } from './scores.ts';

export type Decide = (question: Question) => Promise<Reward[]>;

/** How one group is judged. */
export interface Judging {
  /** Where this and the task are the same, two groups' questions get the same answers. */
  purpose: string | symbol;
  /** Measures the cold start on the task, if `decide` would have to. */
  prepare(): Promise<void>;
  decide: Decide;
}

export interface JudgingContext extends GradeContext {
  judging?: Judging;
}

/** Where only the checks matter, as for budgets and in distillation, all that passes them is good. No model is called. */
export const CHECKS_ONLY: Judging = {
  purpose: 'checks',
  prepare: async () => {},
  decide: async ({ submissions }) => submissions.map(() => 1),
};
