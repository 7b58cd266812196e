import { inspect } from 'node:util';
import {
  type Environment,
  InputError,
  messageOf,
  OutageError,
  type Reward,
  type Task,
  type Trajectory,
} from '@temperkit/core';
import { finalReply } from './reply.ts';

export interface RewardInput {
  task: Task;
  /** The final reply, without its thinking. Empty if the attempt never gave one. */
  reply: string;
  trajectory: Trajectory;
  signal?: AbortSignal;
}

/** Returns a finite number, higher for better, or `null` to leave the attempt out. */
export type RewardFunction = (input: RewardInput) => Reward | Promise<Reward>;

async function callReward(reward: RewardFunction, input: RewardInput): Promise<Reward> {
  const where = `task "${input.task.id}" and the reply ${inspect(input.reply, { maxStringLength: 80 })}`;
  let value: Reward;
  try {
    value = await reward(input);
  } catch (cause) {
    input.signal?.throwIfAborted();
    if (OutageError.is(cause)) throw cause;
    throw new InputError(
      `The reward function threw for ${where}: ${messageOf(cause)}. Fix it, or return null to leave an attempt out.`,
      { cause },
    );
  }
  if (value === null || Number.isFinite(value)) return value;
  throw new InputError(
    `The reward function returned ${inspect(value, { depth: 0 })} for ${where}. ` +
      'Return a finite number, or null to leave an attempt out.',
  );
}

/**
 * Grades with your own function, called for all attempts of a group at once.
 *
 * If it throws or gives no finite number, grading fails. Counting that as 0 would train on the bug.
 */
export function rewardEnvironment(reward: RewardFunction): Environment {
  if (typeof reward !== 'function') {
    throw new InputError(`A reward must be a function of { task, reply }, not ${inspect(reward, { depth: 0 })}.`);
  }
  return {
    grade: (task, attempts, { signal } = {}) =>
      Promise.all(
        attempts.map((trajectory) =>
          trajectory.stopReason === 'error'
            ? null
            : callReward(reward, { task, reply: finalReply(trajectory), trajectory, signal }),
        ),
      ),
  };
}
