/**
 * Loosens a step's budgets wherever they would teach wrong answers.
 *
 * A short wrong reply scores 0 and a long right one -1. Under a budget that few correct attempts meet, the quickest way
 * to a higher reward is therefore to stop trying.
 */
import { applyBudget, type BudgetedAttempt, isOverBudget } from './budget.ts';

export interface MarkedAttempt extends BudgetedAttempt {
  correct: boolean;
}

const MAX_PENALIZED_SHARE = 0.5;

const penalized = (group: readonly MarkedAttempt[]): MarkedAttempt[] =>
  group.filter((attempt) => attempt.correct && isOverBudget(attempt));

/** Whether a correct attempt is penalized while no other fits, or while a wrong one is above the group's mean. */
function misleads(group: readonly MarkedAttempt[]): boolean {
  const count = penalized(group).length;
  if (count === 0) return false;
  if (count === group.filter(({ correct }) => correct).length) return true;
  const rewards = group.flatMap((attempt) => applyBudget(attempt) ?? []);
  const mean = rewards.reduce((total, reward) => total + reward, 0) / rewards.length;
  return group.some((attempt) => !attempt.correct && (applyBudget(attempt) ?? mean) > mean);
}

/** The group under the least multiplier that one more of its correct attempts meets. */
function loosen<T extends MarkedAttempt>(group: readonly T[]): T[] {
  const multiplier = Math.min(...penalized(group).map(({ used, budget }) => used / budget));
  return group.map((attempt) => ({ ...attempt, multiplier }));
}

function untilSound<T extends MarkedAttempt>(group: readonly T[]): T[] {
  return misleads(group) ? untilSound(loosen(group)) : [...group];
}

/**
 * A step's groups, each with its multiplier raised just far enough that one of its correct attempts fits, that no wrong
 * attempt gains from a correct one's penalty, and that at most half of the step's correct attempts are penalized.
 */
export function relaxBudgets<T extends MarkedAttempt>(groups: readonly (readonly T[])[]): T[][] {
  const relaxed = groups.map(untilSound);
  const allowed = MAX_PENALIZED_SHARE * groups.flat().filter(({ correct }) => correct).length;
  const counts = relaxed.map((group) => penalized(group).length);
  while (counts.reduce((total, count) => total + count, 0) > allowed) {
    const worst = counts.indexOf(Math.max(...counts));
    const group = untilSound(loosen(relaxed[worst] ?? []));
    relaxed[worst] = group;
    counts[worst] = penalized(group).length;
  }
  return relaxed;
}
