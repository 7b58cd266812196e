import type { ChatFormat } from '@temperkit/chat';
import { deriveSeed, type Effort, type Sampler, type Task, TemperkitError, type Trajectory } from '@temperkit/core';
import { createRolloutPool } from '@temperkit/partial-rollouts';
import type { Domain } from '../inputs/domain.ts';
import type { Recipe } from '../recipe/schema.ts';
import { type AttemptState, runAttempt } from './episode.ts';
import { type GradedAttempt, gradeGroup } from './grading.ts';
import { untilAborted } from './until-aborted.ts';

/** A task as it is set to the model. */
export interface Assignment {
  domain: Domain;
  task: Task;
  /** The effort that the prompt asks for. */
  effort: Effort | null;
}

export interface GradedGroup extends Assignment {
  attempts: GradedAttempt[];
}

export interface RoundsOptions {
  sampler: Sampler;
  format: ChatFormat;
  /** Endless, and the same from its start on every resume. */
  assignments: Iterable<Assignment>;
  rollouts: Recipe['rollouts'];
  seed: number;
  restore: unknown;
  signal: AbortSignal | undefined;
}

/** Training's rollouts: each `next` runs a round of the pool and grades the groups that it made whole. */
export function startRounds({ sampler, format, assignments, rollouts, seed, restore, signal }: RoundsOptions): {
  next(): Promise<GradedGroup[]>;
  snapshot(): unknown;
} {
  const pool = createRolloutPool<Assignment, AttemptState, Trajectory>({
    tasks: assignments,
    groups: rollouts.groups,
    groupSize: rollouts.groupSize,
    lambda: rollouts.lambda,
    restore,
    signal,
    // A sampler always answers an abort, and none may still be running when the weights change.
    graceMs: Number.POSITIVE_INFINITY,
    run: ({ task: { task, effort }, taskIndex, attempt, ...job }) =>
      runAttempt(
        { sampler, format, sampling: rollouts, task, effort, seed: deriveSeed(seed, taskIndex, attempt) },
        job,
      ),
  });

  return {
    snapshot: pool.snapshot,
    async next() {
      const groups = await pool.next();
      // Only the runtime can fail here. Training on what is left would hide that, and could not be repeated.
      for (const { task: assignment, failures } of groups) {
        if (!failures[0]) continue;
        const place = `task ${assignment.task.id} of domains.${assignment.domain.name}`;
        throw new TemperkitError(`Sampling failed on ${place}: ${failures[0].error}`);
      }
      const graded = Promise.all(
        groups.map(async ({ task: assignment, results }) => ({
          ...assignment,
          attempts: await gradeGroup(assignment.domain, assignment.task, results, signal),
        })),
      );
      return untilAborted(graded, signal);
    },
  };
}
