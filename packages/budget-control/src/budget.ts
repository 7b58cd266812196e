import { at, InputError, type Reward, type TokenCounts } from '@temperkit/core';

export const OVER_BUDGET_REWARD = -1;

/** What counts against a budget: `thinking` alone, or all `output`, as suits a task with tools. */
export type BudgetScope = 'thinking' | 'output';

export interface BudgetUse {
  /** The tokens that the attempt used. */
  used: number;
  /** The task's own budget, b₀. */
  budget: number;
  /** The effort's multiple of that budget, τ. `Infinity` lifts the limit. */
  multiplier: number;
}

export interface BudgetedAttempt extends BudgetUse {
  reward: Reward;
}

/** 1.15 × 100 is 114.99999999999999 in floating point, and an attempt of 115 tokens is within that budget. */
const ROUNDING_SLACK = 1 + 4 * Number.EPSILON;

export function tokensUsed({ thinking, response, toolArguments }: TokenCounts, scope: BudgetScope): number {
  return scope === 'thinking' ? thinking : thinking + response + toolArguments;
}

export function isOverBudget({ used, budget, multiplier }: BudgetUse): boolean {
  if (!(used >= 0 && budget >= 0 && multiplier >= 0)) {
    throw new InputError(
      `A budget needs numbers of 0 or more, but used is ${used}, budget ${budget} and multiplier ${multiplier}.`,
    );
  }
  return used > multiplier * budget * ROUNDING_SLACK;
}

/**
 * Replaces the reward with -1 once an attempt outruns its budget, even if it could not be graded.
 *
 * The drop is sheer because a gradual penalty would make some overrun worth its price.
 */
export function applyBudget(attempt: BudgetedAttempt): Reward {
  return isOverBudget(attempt) ? OVER_BUDGET_REWARD : attempt.reward;
}

/** A task's budget b₀: the median length of the cold start's correct samples or, with none correct, of them all. */
export function estimateBudget(samples: readonly { used: number; correct: boolean }[]): number {
  if (samples.length === 0) throw new InputError('estimateBudget: there are no samples. Give at least one.');
  const correct = samples.filter((sample) => sample.correct);
  const lengths = (correct.length > 0 ? correct : samples).map(({ used }) => used).sort((a, b) => a - b);
  const middle = (lengths.length - 1) / 2;
  return (at(lengths, Math.floor(middle)) + at(lengths, Math.ceil(middle))) / 2;
}
