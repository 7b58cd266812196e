import { at, InputError, sharedLength } from '@temperkit/core';

export const DEFAULT_MAX_REWARD = 5;

/** Both arrays hold log-probabilities of the tokens that the student sampled. */
export interface DistillationInput {
  teacher: ArrayLike<number>;
  student: ArrayLike<number>;
  maxReward: number;
}

/**
 * Each token's reward: the teacher's log-probability less the student's, clipped to ±`maxReward`.
 *
 * It is used as the token's advantage, a constant: no gradient flows through the student's term.
 */
export function distillationRewards({ teacher, student, maxReward }: DistillationInput): Float32Array {
  if (!(maxReward > 0)) {
    throw new InputError(`distillationRewards: maxReward is ${maxReward}. Give a number above 0, such as 5.`);
  }
  const rewards = new Float32Array(sharedLength('distillationRewards', { teacher, student }));
  for (let i = 0; i < rewards.length; i++) {
    rewards[i] = Math.min(maxReward, Math.max(-maxReward, at(teacher, i) - at(student, i)));
  }
  return rewards;
}
