import { InputError, type Reward } from '@temperkit/core';

/**
 * Each reward less the mean of its group, with no division by the deviation. An ungraded attempt stays `null` and
 * does not move the mean.
 *
 * Rewards are measured from the first of them, so equal rewards give exactly 0. The plain mean of
 * `[0.1, 0.1, 0.1]` is off by a rounding error, which Adam would scale up into a full step.
 */
export function groupAdvantages(rewards: readonly Reward[]): (number | null)[] {
  const bad = rewards.findIndex((reward) => reward !== null && !Number.isFinite(reward));
  if (bad >= 0) {
    throw new InputError(
      `groupAdvantages: reward ${bad} is ${rewards[bad]}. Give a finite number, or null for an ungraded attempt.`,
    );
  }
  const graded = rewards.filter((reward) => reward !== null);
  const origin = graded[0] ?? 0;
  const mean = graded.reduce((sum, reward) => sum + (reward - origin), 0) / graded.length;
  return rewards.map((reward) => (reward === null ? null : reward - origin - mean));
}
