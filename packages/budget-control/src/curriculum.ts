/**
 * The effort curriculum: a budget multiplier that is annealed only as fast as the model follows.
 *
 * A group in which every attempt is over budget has equal rewards, so it teaches nothing, and a sudden cut makes a
 * short wrong reply the best that the model can find. So the schedule waits, where a fixed one would run ahead.
 */
import { InputError } from '@temperkit/core';
import { type BudgetUse, isOverBudget } from './budget.ts';

export interface CurriculumOptions {
  /** The first multiplier. */
  start: number;
  /** The last multiplier. */
  target: number;
  /** The moves from one to the other, each by the same factor. With 0 the target applies at once. */
  steps: number;
  /** The multiplier waits while more than this share of groups is wholly over budget. Default 0.5. */
  maxOverBudgetShare?: number;
}

/** Plain JSON: save it with a checkpoint. */
export interface Curriculum extends Required<CurriculumOptions> {
  formatVersion: 1;
  /** The moves made so far. At `steps` the multiplier is the target. */
  position: number;
  /** The multiplier for the next training step. */
  multiplier: number;
}

function moveTo(options: Required<CurriculumOptions>, position: number): Curriculum {
  const { start, target, steps, maxOverBudgetShare } = options;
  const multiplier = position >= steps ? target : start * (target / start) ** (position / steps);
  return { formatVersion: 1, start, target, steps, maxOverBudgetShare, position, multiplier };
}

export function startCurriculum({ start, target, steps, maxOverBudgetShare = 0.5 }: CurriculumOptions): Curriculum {
  if (![start, target].every((multiplier) => Number.isFinite(multiplier) && multiplier > 0)) {
    throw new InputError(`startCurriculum: start is ${start} and target ${target}. Both must be finite and above 0.`);
  }
  if (!Number.isInteger(steps) || steps < 0) {
    throw new InputError(`startCurriculum: steps is ${steps}. Give a whole number of 0 or more.`);
  }
  if (!(maxOverBudgetShare >= 0 && maxOverBudgetShare <= 1)) {
    throw new InputError(`startCurriculum: maxOverBudgetShare is ${maxOverBudgetShare}. Give a share from 0 to 1.`);
  }
  return moveTo({ start, target, steps, maxOverBudgetShare }, 0);
}

/** The share of groups in which every attempt is over budget. Empty groups are left out. */
export function overBudgetShare(groups: readonly (readonly BudgetUse[])[]): number {
  const attempted = groups.filter((group) => group.length > 0);
  return attempted.filter((group) => group.every(isOverBudget)).length / Math.max(attempted.length, 1);
}

/**
 * The curriculum after a training step whose groups had this `overBudgetShare`.
 *
 * It moves on, or waits if the share is too high. If every group was over budget the step had no gradient, and
 * waiting could last for ever, so it goes back one move.
 */
export function advanceCurriculum(curriculum: Curriculum, share: number): Curriculum {
  const { formatVersion, position, steps, maxOverBudgetShare, start, target } = curriculum;
  if (formatVersion !== 1) {
    throw new InputError(`This curriculum has formatVersion ${formatVersion}, and only 1 is known. Update temperkit.`);
  }
  if (!(share >= 0 && share <= 1)) {
    throw new InputError(`advanceCurriculum: the share is ${share}. Pass the result of overBudgetShare.`);
  }
  const isLoosening = target >= start;
  if (isLoosening || share <= maxOverBudgetShare) return moveTo(curriculum, Math.min(position + 1, steps));
  return share === 1 ? moveTo(curriculum, Math.max(position - 1, 0)) : curriculum;
}
