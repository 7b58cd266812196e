/**
 * Rollouts on workers. A job is a whole group, so λ counts groups. One that outlasts its round is not paused: it ends
 * under the weights that it began with, and is trained in a later step.
 */

import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AttemptFiles } from '@temperkit/core/node';
import { createRolloutPool } from '@temperkit/partial-rollouts';
import { type Graded, gradeGroup } from '../groups/grade.ts';
import { ROLLOUT_JOB, type RolloutJob, type RolloutResult, type Workers } from '../workers/jobs.ts';
import { Publisher } from '../workers/publisher.ts';
import { type Assignment, begun, type GroupPool, type PoolOptions } from './pool.ts';
import { withAttempts } from './saved-pool.ts';

export function workerPool({ dispatcher, hash }: Workers, options: PoolOptions): GroupPool {
  const { sampler, assignments, groups, groupSize, lambda, maxRounds, seed, restore, signal, stop } = options;
  const publisher = new Publisher(sampler, dispatcher);
  /** By the group's index. They stay out of the pool, whose snapshot is JSON. */
  const returned = new Map<number, Promise<Graded>>();

  async function dispatch({ domain, task, ...efforts }: Assignment, index: number): Promise<void> {
    const into = join(tmpdir(), `temperkit-group-${randomUUID()}`);
    try {
      const result = (await publisher.use(({ weights, bundle }) => {
        const data: RolloutJob = { domain: domain.name, task: task.id, ...efforts, seed, index, groupSize, weights };
        return dispatcher.run({ kind: ROLLOUT_JOB, hash, data, bundle }, { into, signal });
      })) as RolloutResult;
      if ('ended' in result) {
        const files = new AttemptFiles(into);
        const ended = await Promise.all(result.ended.map((attempt) => files.get(attempt)));
        returned.set(index, begun(gradeGroup(domain, task, ended, signal)));
      } else {
        for (const reason of result.outages) domain.outages.note(reason);
        returned.set(index, Promise.resolve(result));
      }
    } finally {
      await rm(into, { recursive: true, force: true });
    }
  }

  const pool = createRolloutPool<Assignment, null, null>({
    ...{ tasks: assignments, groups, groupSize: 1, lambda, maxRounds, signal, graceMs: 0 },
    restore: withAttempts(restore, 1),
    async run({ task, taskIndex }) {
      try {
        await dispatch(task, taskIndex);
        return { done: true, result: null };
      } catch (error) {
        stop(error);
        return { done: false, state: null };
      }
    },
  });

  return {
    // An open group begins again from its seed.
    snapshot: () => withAttempts(pool.snapshot(), groupSize),
    settle: async () => {},
    close: () => pool.settled().then(() => publisher.close()),
    async next() {
      await publisher.refresh();
      const complete = (await pool.next()).map(({ task: assignment, taskIndex: index }) => {
        const graded = returned.get(index);
        if (!graded) throw new Error(`group ${index} is complete before it has come back`);
        returned.delete(index);
        return { assignment, index, graded };
      });
      return { complete, metrics: { pausedAttempts: pool.status().running * groupSize } };
    },
  };
}
