import { tokensUsed } from '@temperkit/budget-control';
import { at, type Reward, type Task, TemperkitError, type Trajectory } from '@temperkit/core';
import type { Domain } from '../inputs/domain.ts';

export interface GradedAttempt {
  reward: Reward;
  /** The tokens that count against a budget. */
  used: number;
  trajectory: Trajectory;
}

/** In a domain with no grader every reward is `null`. */
export async function gradeGroup(
  { environment, settings }: Domain,
  task: Task,
  trajectories: readonly Trajectory[],
  signal: AbortSignal | undefined,
): Promise<GradedAttempt[]> {
  const rewards = (await environment?.grade(task, trajectories, { signal })) ?? trajectories.map(() => null);
  // A grader that was interrupted may have given up on attempts that it could have graded.
  signal?.throwIfAborted();
  return trajectories.map((trajectory, i) => ({
    reward: at(rewards, i),
    used: tokensUsed(trajectory.tokenCounts, settings.budgeted),
    trajectory,
  }));
}

export const isUngraded = (attempts: readonly { reward: Reward }[]): boolean =>
  attempts.every(({ reward }) => reward === null);

const WINDOW = 64;
const FEWEST_TO_JUDGE = 16;

/** Throws when most of the latest groups went ungraded. `recent` is what the last call gave. */
export function watchGrading(domain: Domain, recent: readonly boolean[], ungraded: readonly boolean[]): boolean[] {
  const window = [...recent, ...ungraded].slice(-Math.max(WINDOW, ungraded.length));
  if (window.length >= FEWEST_TO_JUDGE) requireGrades(domain, window);
  return window;
}

export function requireGrades({ name, settings }: Domain, ungraded: readonly boolean[]): void {
  const count = ungraded.filter(Boolean).length;
  if (count <= ungraded.length / 2) return;
  throw new TemperkitError(
    `domains.${name}: ${count} of the last ${ungraded.length} groups went ungraded, with every reward null. ` +
      `Check ${settings.reward ?? `the ${settings.verifier} verifier`} and whatever it calls, then run again to resume.`,
  );
}
