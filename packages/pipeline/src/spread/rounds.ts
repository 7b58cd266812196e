/**
 * Training's rollouts, on workers. A job is a whole group, so λ counts groups. One that outlasts its round is not paused:
 * it ends under the weights that it began with, and is trained in a later step.
 */
import { setMaxListeners } from 'node:events';
import { at, TemperkitError } from '@temperkit/core';
import { createRolloutPool } from '@temperkit/partial-rollouts';
import { drawHarness } from '../agents/draw.ts';
import { gradeGroup } from '../rollouts/grading.ts';
import { type Assignment, type GradedGroup, type Rounds, type RoundsOptions, startRounds } from '../rollouts/rounds.ts';
import { untilAborted } from '../rollouts/until-aborted.ts';
import { ROLLOUT_JOB, type RolloutJob, type RolloutResult, type Spread } from './jobs.ts';
import { Publisher } from './publisher.ts';

export const roundsFor = (spread: Spread | undefined, options: RoundsOptions): Rounds =>
  spread ? spreadRounds(spread, options) : startRounds(options);

function spreadRounds({ dispatcher, hash }: Spread, options: RoundsOptions): Rounds {
  const { sampler, assignments, rollouts, seed, restore, signal } = options;
  const { groups, groupSize, lambda, maxRounds } = rollouts;
  const closing = new AbortController();
  const interrupt = AbortSignal.any([closing.signal, ...(signal ? [signal] : [])]);
  setMaxListeners(0, interrupt);
  const publisher = new Publisher(sampler, dispatcher);
  let failure: unknown;

  const pool = createRolloutPool<Assignment, null, RolloutResult>({
    ...{ tasks: assignments, groups, groupSize: 1, lambda, maxRounds, restore, signal, graceMs: 0 },
    async run({ task: { domain, task, ...efforts }, taskIndex: index }) {
      try {
        const result = await publisher.use(({ weights, bundle }) => {
          const data: RolloutJob = { domain: domain.name, task: task.id, ...efforts, seed, index, groupSize, weights };
          return dispatcher.run({ kind: ROLLOUT_JOB, hash, data, bundle }, { signal: interrupt });
        });
        return { done: true, result: result as RolloutResult };
      } catch (error) {
        if (interrupt.aborted) return { done: false, state: null };
        // The pool keeps only its message.
        failure ??= error;
        throw error;
      }
    },
  });

  async function graded(assignment: Assignment, index: number, result: RolloutResult): Promise<GradedGroup> {
    const { domain, task } = assignment;
    if ('outages' in result) for (const reason of result.outages) domain.outages.note(reason);
    const group = 'ended' in result ? await gradeGroup(domain, task, result.ended, interrupt) : result;
    return { ...assignment, ...group, index, harness: drawHarness(domain.agent, seed, index) };
  }

  return {
    snapshot: pool.snapshot,
    // A group that is not in a snapshot begins again from its seed.
    settle: async () => {},
    async close() {
      closing.abort();
      await pool.settled();
      await publisher.close();
    },
    async next() {
      await publisher.refresh();
      const whole = await pool.next();
      const lost = whole.flatMap(({ failures }) => failures)[0];
      if (lost) throw failure ?? new TemperkitError(lost.error);
      const all = whole.map(({ task, taskIndex, results }) => graded(task, taskIndex, at(results, 0)));
      const metrics = { groups: whole.length, pausedAttempts: pool.status().running * groupSize };
      return { groups: await untilAborted(Promise.all(all), signal), metrics };
    },
  };
}
