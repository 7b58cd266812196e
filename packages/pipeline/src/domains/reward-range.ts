import { OVER_BUDGET_REWARD } from '@temperkit/budget-control';
import { type Environment, InputError } from '@temperkit/core';
import { membersOf } from '@temperkit/environments';
import { z } from 'zod';

const rewardsSchema = z.array(z.number().nullable());

export interface RangeWatch {
  /** Whether any expert is held to a budget on these rewards. */
  hasBudgets: boolean;
  warn(message: string): void;
}

/** Warns once of a reward outside [0, 1], and refuses one under which outrunning a budget would be rewarded. */
export function watchRange(environment: Environment, file: string, { hasBudgets, warn }: RangeWatch): Environment {
  let warned = false;
  return {
    ...membersOf(environment),
    async grade(task, attempts, context) {
      const rewards = await environment.grade(task, attempts, context);
      if (!rewardsSchema.length(attempts.length).safeParse(rewards).success) {
        throw new InputError(
          `${file}: grade returned ${JSON.stringify(rewards)} for ${attempts.length} attempts at task "${task.id}". ` +
            'Return a finite number, or null, for each.',
        );
      }
      for (const reward of rewards) {
        if (reward === null || (reward >= 0 && reward <= 1)) continue;
        const fact = `${file} returned ${reward} for task "${task.id}"`;
        if (hasBudgets && reward < OVER_BUDGET_REWARD) {
          throw new InputError(
            `${fact}. An attempt over its budget gets ${OVER_BUDGET_REWARD}, so the model would learn to outrun it. ` +
              'Scale the rewards to between 0 and 1.',
          );
        }
        if (!warned) warn(`${fact}. Budgets and the default passReward are made for rewards between 0 and 1.`);
        warned = true;
      }
      return rewards;
    },
  };
}
