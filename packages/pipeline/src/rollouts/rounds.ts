import { setMaxListeners } from 'node:events';
import type { ChatFormat } from '@temperkit/chat';
import { deriveSeed, type Effort, type Model, type Task, TemperkitError } from '@temperkit/core';
import { createFreezer } from '@temperkit/environments';
import { createRolloutPool, type Group } from '@temperkit/partial-rollouts';
import { drawHarness, type Harness } from '../agents/draw.ts';
import type { StepMetrics } from '../events.ts';
import type { RunFolder } from '../folder/run-folder.ts';
import type { Domain } from '../inputs/domain.ts';
import type { Recipe } from '../recipe/schema.ts';
import { runAttempt } from './attempt.ts';
import type { Attempt, AttemptState } from './episode.ts';
import { type Graded, gradeGroup } from './grading.ts';
import { untilAborted } from './until-aborted.ts';
import { startVersionOf } from './versions.ts';
import { SamplerWatch } from './watch.ts';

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
  /** Its place among the stage's groups, in the order that they were begun. */
  index: number;
  /** The one that all its attempts ran in. */
  harness: Harness | undefined;
}

export interface RoundsOptions {
  sampler: Model;
  format: ChatFormat;
  /** Endless, and the same from its start on every resume. */
  assignments: Iterable<Assignment>;
  rollouts: Recipe['rollouts'];
  seed: number;
  restore: unknown;
  signal: AbortSignal | undefined;
  folder?: RunFolder;
}

export interface Rounds {
  /** Runs a round of the pool, and grades the groups that it made whole. */
  next(): Promise<{ groups: GradedGroup[]; metrics: StepMetrics }>;
  snapshot(): unknown;
  /** Lets the tools that outlasted the last round finish, so that a snapshot holds what they did. */
  settle(): Promise<void>;
  /** Interrupts them, and closes their worlds. */
  close(): Promise<void>;
}

/**
 * Training's rollouts. A round waits for no straggler: one that is sampling stops at once, and one that is in a tool
 * stays there, with its sandbox's command frozen until the next round.
 */
export function startRounds({ sampler, format, assignments, rollouts, seed, restore, signal }: RoundsOptions): Rounds {
  // A group's place in the stream names it across pauses and resumes.
  const harnessOf = ({ agent }: Domain, taskIndex: number) => drawHarness(agent, seed, taskIndex);
  // A run that is aborted saves only whole steps, so it need not wait for a tool. Every attempt listens for that.
  const closing = new AbortController();
  const interrupt = AbortSignal.any([closing.signal, ...(signal ? [signal] : [])]);
  setMaxListeners(0, interrupt);
  const watch = new SamplerWatch(sampler);
  const freezer = createFreezer();
  const pool = createRolloutPool<Assignment, AttemptState, Attempt>({
    tasks: assignments,
    groups: rollouts.groups,
    groupSize: rollouts.groupSize,
    lambda: rollouts.lambda,
    maxRounds: rollouts.maxRounds,
    throttle: sampler.status && { load: () => watch.load() },
    restore,
    signal,
    graceMs: 0,
    async run({ task: { domain, ...assignment }, taskIndex, attempt, ...job }) {
      const drawn = { seed: deriveSeed(seed, taskIndex, attempt), harness: harnessOf(domain, taskIndex) };
      const options = { format, sampling: rollouts, ...assignment, ...drawn };
      const keepCacheSince = rollouts.cache === 'keep' ? startVersionOf(job.state, sampler.version) : undefined;
      const progress = await watch.lend(keepCacheSince, (lent) =>
        runAttempt(domain, { ...options, sampler: lent }, { ...job, interrupt, freezer }),
      );
      // A tool that was cut short must not be saved as such. Back in its earlier world, the attempt will call it anew.
      return interrupt.aborted ? { done: false, state: job.state ?? {} } : progress;
    },
  });

  async function settle(): Promise<void> {
    await freezer.thaw();
    await pool.settled();
  }

  return {
    snapshot: pool.snapshot,
    settle,
    close() {
      closing.abort();
      return settle();
    },
    async next() {
      await freezer.thaw();
      watch.startRound();
      const whole = await pool.next();
      const [metrics] = await Promise.all([watch.endRound(), freezer.freeze()]);
      const { paused, running } = pool.status();
      for (const group of whole) requireNoFailure(group);
      const graded = Promise.all(
        whole.map(async ({ task: assignment, taskIndex, results }) => ({
          ...assignment,
          index: taskIndex,
          ...(await gradeGroup(assignment.domain, assignment.task, results, interrupt)),
          harness: harnessOf(assignment.domain, taskIndex),
        })),
      );
      const groups = await untilAborted(graded, signal);
      return { groups, metrics: { groups: groups.length, pausedAttempts: paused + running, ...metrics } };
    },
  };
}

/** It is the runtime's fault or an environment's bug. Training on what is left would hide that, and could not be repeated. */
function requireNoFailure({ task: { task, domain }, failures: [failure] }: Group<Assignment, Attempt>): void {
  if (!failure) return;
  const place = `task ${task.id} of domains.${domain.name}`;
  throw new TemperkitError(`${domain.agent ? 'An attempt' : 'Sampling'} failed on ${place}: ${failure.error}`);
}
