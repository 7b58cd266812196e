/**
 * Budgets over a whole training step, applied so that they do not teach wrong answers.
 *
 * Under `applyBudget` alone a short wrong reply scores 0 and a long right one -1. The quickest way to a higher reward is
 * then to stop trying, or to break off an attempt that has begun the long way.
 */
import { type Reward, sum } from '@temperkit/core';
import { applyBudget, type BudgetedAttempt, isOverBudget, OVER_BUDGET_REWARD } from './budget.ts';

export interface MarkedAttempt extends BudgetedAttempt {
  correct: boolean;
}

const MAX_PENALIZED_SHARE = 0.5;

const correctIn = (group: readonly MarkedAttempt[]): MarkedAttempt[] => group.filter(({ correct }) => correct);
const penalizedIn = (group: readonly MarkedAttempt[]): MarkedAttempt[] => correctIn(group).filter(isOverBudget);

/** The group under the least multiplier that one more of its correct attempts meets. */
function loosen<T extends MarkedAttempt>(group: readonly T[]): readonly T[] {
  const multiplier = Math.min(...penalizedIn(group).map(({ used, budget }) => used / budget));
  return group.map((attempt) => ({ ...attempt, multiplier }));
}

/**
 * Loosens each group in which no attempt fits, and then others until at most half of all correct attempts are penalized.
 * Where only wrong attempts fit, the budget stands: were the long way rewarded whenever the short one failed, no expert
 * could trade accuracy for tokens.
 */
function relax<T extends MarkedAttempt>(groups: readonly (readonly T[])[]): (readonly T[])[] {
  const relaxed = groups.map((group) =>
    correctIn(group).length > 0 && group.every(isOverBudget) ? loosen(group) : group,
  );
  const allowed = MAX_PENALIZED_SHARE * correctIn(groups.flat()).length;
  const counts = relaxed.map((group) => penalizedIn(group).length);
  while (sum(counts) > allowed) {
    const worst = counts.indexOf(Math.max(...counts));
    const group = loosen(relaxed[worst] ?? []);
    relaxed[worst] = group;
    counts[worst] = penalizedIn(group).length;
  }
  return relaxed;
}

/**
 * Each attempt with the multiplier that its group was held to, and the reward to train on. In a step that penalizes a
 * correct attempt, every wrong one gets the same penalty, so that failing never beats running over.
 */
export function applyBudgets<T extends MarkedAttempt>(
  groups: readonly (readonly T[])[],
): (T & { budgetedReward: Reward })[][] {
  const relaxed = relax(groups);
  const isBinding = penalizedIn(relaxed.flat()).length > 0;
  const rewardOf = (attempt: T): Reward => {
    const reward = applyBudget(attempt);
    if (reward === null || attempt.correct || !isBinding) return reward;
    return Math.max(reward + OVER_BUDGET_REWARD, OVER_BUDGET_REWARD);
  };
  return relaxed.map((group) => group.map((attempt) => ({ ...attempt, budgetedReward: rewardOf(attempt) })));
}
