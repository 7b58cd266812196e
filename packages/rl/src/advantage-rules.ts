/** Each rule rescales `groupAdvantages`, so `null` is left out and equal rewards give exactly 0 under all of them. */
import { sum } from '@temperkit/core';
import { groupAdvantages } from './advantages.ts';

/** One group's rewards to its advantages, in order. `null` is an ungraded attempt. */
export type AdvantageRule = (rewards: readonly (number | null)[]) => (number | null)[];

/** As in TRL's `GRPOTrainer`. */
const GRPO_EPSILON = 1e-4;

function dividedBy(divisorOf: (centered: number[]) => number): AdvantageRule {
  return (rewards) => {
    const advantages = groupAdvantages(rewards);
    const centered = advantages.filter((advantage) => advantage !== null);
    if (centered.length < 2) return advantages;
    const divisor = divisorOf(centered);
    return advantages.map((advantage) => (advantage === null ? null : advantage / divisor));
  };
}

/** Divides by the group's sample standard deviation. */
const grpo = dividedBy(
  (centered) => Math.sqrt(sum(centered.map((value) => value ** 2)) / (centered.length - 1)) + GRPO_EPSILON,
);

/** A reward less the mean of the others, which is n / (n − 1) times its distance from the mean of all. */
const rloo = dividedBy(({ length }) => (length - 1) / length);

export const ADVANTAGE_RULES: Readonly<Record<'mean' | 'grpo' | 'rloo', AdvantageRule>> = {
  mean: groupAdvantages,
  grpo,
  rloo,
};
