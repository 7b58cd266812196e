import { setMaxListeners } from 'node:events';
import type { ChatFormat } from '@temperkit/chat';
import { deriveSeed, type Effort, type Sampler, type Task, TemperkitError } from '@temperkit/core';
import type { HarnessConfig } from '@temperkit/harness';
import { createRolloutPool } from '@temperkit/partial-rollouts';
import type { Domain } from '../inputs/domain.ts';
import type { Recipe } from '../recipe/schema.ts';
import { runAttempt } from './attempt.ts';
import type { Attempt, AttemptState } from './episode.ts';
import { type Graded, gradeGroup } from './grading.ts';
import { untilAborted } from './until-aborted.ts';

/** A task as it is set to the model. */
export interface Assignment {
  domain: Domain;
  task: Task;
  /** The effort that the prompt asks for. */
  effort: Effort | null;
  /** The effort that priming may later put these attempts under. */
  primedAs?: Effort | null;
}

export interface GradedGroup extends Assignment, Graded {
  /** The one that all its attempts ran in. */
  harness: HarnessConfig | undefined;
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
  // A group's place in the stream names it across pauses and resumes.
  const harnessOf = ({ agent }: Domain, taskIndex: number) => agent?.pool?.draw(seed, taskIndex);
  // A run that is aborted saves only whole steps, so it need not wait for a tool. Every attempt listens for that.
  const interrupt = signal && AbortSignal.any([signal]);
  if (interrupt) setMaxListeners(0, interrupt);
  const pool = createRolloutPool<Assignment, AttemptState, Attempt>({
    tasks: assignments,
    groups: rollouts.groups,
    groupSize: rollouts.groupSize,
    lambda: rollouts.lambda,
    restore,
    signal,
    // A sampler always answers an abort, and none may still be running when the weights change.
    graceMs: Number.POSITIVE_INFINITY,
    run({ task: { domain, ...assignment }, taskIndex, attempt, ...job }) {
      const drawn = { seed: deriveSeed(seed, taskIndex, attempt), harness: harnessOf(domain, taskIndex) };
      return runAttempt(
        domain,
        { sampler, format, sampling: rollouts, ...assignment, ...drawn },
        { ...job, interrupt },
      );
    },
  });

  return {
    snapshot: pool.snapshot,
    async next() {
      const groups = await pool.next();
      // This is the runtime's fault or an environment's bug. Training on what is left would hide that, and could not be repeated.
      for (const { task: assignment, failures } of groups) {
        if (!failures[0]) continue;
        const place = `task ${assignment.task.id} of domains.${assignment.domain.name}`;
        throw new TemperkitError(
          `${assignment.domain.agent ? 'An attempt' : 'Sampling'} failed on ${place}: ${failures[0].error}`,
        );
      }
      const graded = Promise.all(
        groups.map(async ({ task: assignment, taskIndex, results }) => ({
          ...assignment,
          ...(await gradeGroup(assignment.domain, assignment.task, results, interrupt)),
          harness: harnessOf(assignment.domain, taskIndex),
        })),
      );
      return untilAborted(graded, signal);
    },
  };
}
