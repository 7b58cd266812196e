/** A judge of final replies, alone or on top of a domain's deterministic checks. */
import { at, type Environment, type Task, type Trajectory } from '@temperkit/core';
import { finalReply } from '@temperkit/environments';
import type { Decide } from './judging.ts';
import type { Question } from './scores.ts';

/** The only check where the judge stands alone: an attempt must end by itself, and leave a reply or a world. */
export const finishedOnly: Environment = {
  grade: async (_, attempts) =>
    attempts.map((attempt) => {
      if (attempt.stopReason === 'error') return null;
      const actedOrReplied = finalReply(attempt).trim() !== '' || attempt.messages.some(({ role }) => role === 'tool');
      return Number(attempt.stopReason === 'stop' && actedOrReplied);
    }),
};

export interface Blend {
  /** The judge's part of the reward. */
  share: number;
  passReward: number;
  criterion: string | undefined;
  inspect: boolean;
}

/** The task and reference of a question, and the criterion: the task's own, or else the domain's. */
export function questionAbout(task: Task, criterion: string | undefined): Omit<Question, 'submissions'> {
  const own = task.metadata?.criterion;
  return { task, criterion: typeof own === 'string' && own.trim() ? own : criterion, reference: task.answer };
}

/**
 * The reward is (1 − share) × the checks' reward + share × the win rate. An attempt that fails the checks is not shown to the
 * judge and wins nothing, so no eloquence lifts it over one that passes.
 */
export function blended(checks: Environment, judge: Decide, blend: Blend): Environment['grade'] {
  const { share, passReward, criterion, inspect } = blend;
  const submissionOf = (attempt: Trajectory) => ({
    text: finalReply(attempt),
    ...(inspect && { world: attempt.world }),
  });
  return async (task, attempts, context) => {
    const checked = await checks.grade(task, attempts, context);
    const passed = checked.flatMap((reward, index) => (reward !== null && reward >= passReward ? index : []));
    const failed = checked.filter((reward) => reward !== null).length - passed.length;
    const submissions = passed.map((index) => submissionOf(at(attempts, index)));
    const rates = submissions.length > 0 ? await judge({ ...questionAbout(task, criterion), submissions, failed }) : [];
    return checked.map((reward, index) => {
      const rate = passed.includes(index) ? at(rates, passed.indexOf(index)) : 0;
      return reward === null || rate === null ? null : (1 - share) * reward + share * rate;
    });
  };
}
