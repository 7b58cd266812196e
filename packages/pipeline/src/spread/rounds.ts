/**
 * Training's rollouts, on workers. A job is a whole group, so λ counts groups. One that outlasts its round is not paused:
 * it ends under the weights that it began with, and is trained in a later step.
 */

import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { untilAborted } from '@temperkit/core';
import { AttemptFiles } from '@temperkit/core/node';
import { createRolloutPool } from '@temperkit/partial-rollouts';
import { drawHarness } from '../agents/draw.ts';
import type { Attempt } from '../rollouts/episode.ts';
import { type Graded, gradeGroup } from '../rollouts/grading.ts';
import {
  type Assignment,
  createStop,
  type GradedGroup,
  type Rounds,
  type RoundsOptions,
  startRounds,
} from '../rollouts/rounds.ts';
import { withAttempts } from '../rollouts/saved-pool.ts';
import { ROLLOUT_JOB, type RolloutJob, type RolloutResult, type Spread } from './jobs.ts';
import { Publisher } from './publisher.ts';

export const roundsFor = (spread: Spread | undefined, options: RoundsOptions): Rounds =>
  spread ? spreadRounds(spread, options) : startRounds(options);

type Returned = Graded | { ended: Attempt[] };

function spreadRounds({ dispatcher, hash }: Spread, options: RoundsOptions): Rounds {
  const { sampler, assignments, rollouts, seed, restore, signal } = options;
  const { groups, groupSize, lambda, maxRounds } = rollouts;
  const { interrupt, stop } = createStop(signal);
  const publisher = new Publisher(sampler, dispatcher);
  /** By the group's index. They stay out of the pool, whose snapshot is JSON. */
  const returned = new Map<number, Returned>();

  async function dispatch({ domain, task, ...efforts }: Assignment, index: number): Promise<Returned> {
    const into = join(tmpdir(), `temperkit-group-${randomUUID()}`);
    try {
      const result = (await publisher.use(({ weights, bundle }) => {
        const data: RolloutJob = { domain: domain.name, task: task.id, ...efforts, seed, index, groupSize, weights };
        return dispatcher.run({ kind: ROLLOUT_JOB, hash, data, bundle }, { into, signal: interrupt });
      })) as RolloutResult;
      if (!('ended' in result)) return result;
      const files = new AttemptFiles(into);
      return { ended: await Promise.all(result.ended.map((attempt) => files.get(attempt))) };
    } finally {
      await rm(into, { recursive: true, force: true });
    }
  }

  const pool = createRolloutPool<Assignment, null, null>({
    ...{ tasks: assignments, groups, groupSize: 1, lambda, maxRounds, signal: interrupt, graceMs: 0 },
    restore: withAttempts(restore, 1),
    async run({ task, taskIndex }) {
      try {
        returned.set(taskIndex, await dispatch(task, taskIndex));
        return { done: true, result: null };
      } catch (error) {
        stop(error);
        return { done: false, state: null };
      }
    },
  });

  async function grade(assignment: Assignment, index: number): Promise<GradedGroup> {
    const { domain, task } = assignment;
    const result = returned.get(index);
    if (!result) throw new Error(`group ${index} is graded before it has come back`);
    returned.delete(index);
    if ('outages' in result) for (const reason of result.outages) domain.outages.note(reason);
    const group = 'ended' in result ? await gradeGroup(domain, task, result.ended, interrupt) : result;
    return { ...assignment, ...group, index, harness: drawHarness(domain.agent, seed, index) };
  }

  return {
    // An open group begins again from its seed.
    snapshot: () => withAttempts(pool.snapshot(), groupSize),
    settle: async () => {},
    async close() {
      stop();
      await pool.settled();
      await publisher.close();
    },
    async next() {
      await publisher.refresh();
      const whole = await pool.next();
      const graded = Promise.all(whole.map(({ task, taskIndex }) => grade(task, taskIndex)));
      const metrics = { groups: whole.length, pausedAttempts: pool.status().running * groupSize };
      return { groups: await untilAborted(graded, interrupt), metrics };
    },
  };
}
