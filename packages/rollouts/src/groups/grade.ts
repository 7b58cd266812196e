import { tokensUsed } from '@temperkit/budget-control';
import {
  at,
  messageOf,
  OutageError,
  type Reward,
  type Task,
  TemperkitError,
  type Trajectory,
  untilAborted,
} from '@temperkit/core';
import type { Attempt } from '../attempts/attempt.ts';
import type { Domain } from '../attempts/domain.ts';

export interface GradedAttempt {
  reward: Reward;
  /** The tokens that count against a budget. */
  used: number;
  trajectory: Trajectory;
}

export interface Graded {
  attempts: GradedAttempt[];
  /** Why each of the group's other attempts was lost. */
  outages: string[];
}

/** In a domain with no grader every reward is `null`. A grader that meets an outage loses its whole group. */
export async function gradeGroup(
  domain: Domain,
  task: Task,
  ended: readonly Attempt[],
  signal?: AbortSignal,
): Promise<Graded> {
  const trajectories = ended.flatMap((attempt) => ('outage' in attempt ? [] : [attempt]));
  const outages = ended.flatMap((attempt) => ('outage' in attempt ? [attempt.outage] : []));
  let attempts: GradedAttempt[] = [];
  try {
    const rewards =
      trajectories.length > 0
        ? await untilAborted(Promise.resolve(domain.environment?.grade(task, trajectories, { signal })), signal)
        : [];
    // A world's snapshot can hold a whole workspace, and only its grader needs it.
    attempts = trajectories.map(({ world: _, ...trajectory }, i) => ({
      reward: rewards ? at(rewards, i) : null,
      used: tokensUsed(trajectory.tokenCounts, domain.budgeted),
      trajectory,
    }));
  } catch (error) {
    signal?.throwIfAborted();
    if (!TemperkitError.is(error)) {
      const message = `Grading failed on task ${task.id} of domains.${domain.name}: ${messageOf(error)}`;
      throw new TemperkitError(message, { cause: error });
    }
    if (!OutageError.is(error)) throw error;
    outages.push(...trajectories.map(() => error.message));
  }
  // A grader that was interrupted may have given up on attempts that it could have graded.
  signal?.throwIfAborted();
  for (const reason of outages) domain.outages.note(reason);
  return { attempts, outages };
}

export const isMostlyLost = ({ attempts, outages }: Graded): boolean => outages.length > attempts.length;

export const isUngraded = (attempts: readonly { reward: Reward }[]): boolean =>
  attempts.every(({ reward }) => reward === null);

const WINDOW = 64;
const FEWEST_TO_JUDGE = 16;

/** Throws when most of the latest groups went ungraded. `recent` is what the last call returned. */
export function watchGrading(domain: Domain, recent: readonly boolean[], ungraded: readonly boolean[]): boolean[] {
  const window = [...recent, ...ungraded].slice(-Math.max(WINDOW, ungraded.length));
  if (window.length >= FEWEST_TO_JUDGE) requireGrades(domain, window);
  return window;
}

export function requireGrades({ name, grader, outages }: Domain, ungraded: readonly boolean[]): void {
  const count = ungraded.filter(Boolean).length;
  if (count <= ungraded.length / 2) return;
  if (outages.latest !== undefined) {
    throw new OutageError(
      `domains.${name}: ${count} of the last ${ungraded.length} groups went ungraded, or lost most of their attempts ` +
        `to an outage. The latest: ${outages.latest}\nMend that, then run again to resume.`,
    );
  }
  throw new TemperkitError(
    `domains.${name}: ${count} of the last ${ungraded.length} groups went ungraded, with every reward null. ` +
      `Check ${grader} and whatever it calls, then run again to resume.`,
  );
}
