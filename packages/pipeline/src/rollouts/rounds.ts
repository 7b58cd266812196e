import { setMaxListeners } from 'node:events';
import type { ChatFormat } from '@temperkit/chat';
import {
  createLimiter,
  deriveSeed,
  type Effort,
  type Model,
  messageOf,
  type Progress,
  sum,
  type Task,
  untilAborted,
} from '@temperkit/core';
import { isAttemptFile, type Stored } from '@temperkit/core/node';
import { createFreezer } from '@temperkit/environments';
import { createRolloutPool, type Job } from '@temperkit/partial-rollouts';
import { drawHarness, type Harness } from '../agents/draw.ts';
import type { StepMetrics } from '../events.ts';
import type { RunFolder } from '../folder/run-folder.ts';
import type { Domain } from '../inputs/domain.ts';
import type { Recipe } from '../recipe/schema.ts';
import { runAttempt } from './attempt.ts';
import { type Attempt, type AttemptState, lostAttempt } from './episode.ts';
import { type Graded, gradeGroup } from './grading.ts';
import { type SavedAttempt, withAttempts } from './saved-pool.ts';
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
  /** Where large attempts are kept. */
  folder: Pick<RunFolder, 'attempts'>;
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

type StoredProgress = Progress<Stored<AttemptState>, Stored<Attempt>>;

/** Groups whose worlds are larger than this are read back and graded one at a time. */
const LARGE_GROUP_BYTES = 64 * 2 ** 20;

/**
 * Ends a stage's rollouts: when the run is aborted, when the stage closes, or with the first failure. A failure is
 * never left with the pool, whose snapshot would hand it to every resume.
 */
export function createStop(signal: AbortSignal | undefined): { interrupt: AbortSignal; stop(reason?: unknown): void } {
  const controller = new AbortController();
  const interrupt = AbortSignal.any([controller.signal, ...(signal ? [signal] : [])]);
  setMaxListeners(Number.POSITIVE_INFINITY, interrupt);
  return { interrupt, stop: (reason) => controller.abort(reason) };
}

/**
 * Training's rollouts. A round waits for no straggler: one that is sampling stops at once, and one that is in a tool
 * stays there, with its sandbox's command frozen until the next round.
 */
export function startRounds(options: RoundsOptions): Rounds {
  const { sampler, format, assignments, rollouts, seed, restore, signal } = options;
  const files = options.folder.attempts;
  // A group's place in the stream names it across pauses and resumes.
  const harnessOf = ({ agent }: Domain, taskIndex: number) => drawHarness(agent, seed, taskIndex);
  // A run that stops saves only whole steps, so it need not wait for a tool. Every attempt listens for that.
  const { interrupt, stop } = createStop(signal);
  const watch = new SamplerWatch(sampler);
  const freezer = createFreezer();
  const inTurn = createLimiter(1);
  /** The attempts that this process has begun from their seeds. Any other comes from a checkpoint. */
  const begunHere = new Set<string>();

  /** What was lost to an outage is tried again. Format 1 also stored failures, and workers' whole groups. */
  function isUsable({ status, state, result }: SavedAttempt): boolean {
    if (status === 'paused') return Boolean(state) && files.restore(state);
    return status === 'done' && (isAttemptFile(result) ? files.restore(result) : 'spans' in Object(result));
  }

  async function advance(job: Job<Assignment, Stored<AttemptState>>): Promise<StoredProgress> {
    const { task: assignment, taskIndex, attempt, signal } = job;
    const { domain, ...asked } = assignment;
    const drawn = { seed: deriveSeed(seed, taskIndex, attempt), harness: harnessOf(domain, taskIndex) };
    const state = isAttemptFile(job.state) ? await files.get<AttemptState>(job.state) : job.state;
    const keepCacheSince = rollouts.cache === 'keep' ? startVersionOf(state, sampler.version) : undefined;
    const progress = await watch.lend(keepCacheSince, (lent) => {
      const own = { format, sampling: rollouts, ...asked, ...drawn, sampler: lent };
      return runAttempt(domain, own, { state, signal, interrupt, freezer });
    });
    // A tool that was cut short must not be saved as such. Back in its earlier world, the attempt will call it anew.
    interrupt.throwIfAborted();
    try {
      if (progress.done) return { done: true, result: await files.put(progress.result) };
      return { done: false, state: await files.put(progress.state) };
    } catch (error) {
      return { done: true, result: lostAttempt(error) };
    }
  }

  const pool = createRolloutPool<Assignment, Stored<AttemptState>, Stored<Attempt>>({
    tasks: assignments,
    groups: rollouts.groups,
    groupSize: rollouts.groupSize,
    lambda: rollouts.lambda,
    maxRounds: rollouts.maxRounds,
    throttle: sampler.status && { load: () => watch.load() },
    restore: withAttempts(restore, rollouts.groupSize, isUsable),
    signal: interrupt,
    graceMs: 0,
    async run(job) {
      const name = `${job.taskIndex}.${job.attempt}`;
      if (job.state === undefined) begunHere.add(name);
      try {
        const progress = await advance(job);
        files.release(job.state);
        if (progress.done) begunHere.delete(name);
        return progress;
      } catch (error) {
        if (begunHere.has(name)) stop(error);
        if (interrupt.aborted) return { done: false, state: job.state ?? {} };
        // Its saved state may be the cause, such as a snapshot that has expired. If not, it fails again from its seed.
        job.task.domain.outages.note(`${messageOf(error)} (It came from a checkpoint, and begins again.)`);
        files.release(job.state);
        begunHere.add(name);
        return { done: false, state: {} };
      }
    },
  });

  async function grade(assignment: Assignment, index: number, results: Stored<Attempt>[]): Promise<GradedGroup> {
    const { domain, task } = assignment;
    const work = async (): Promise<Graded> =>
      gradeGroup(domain, task, await Promise.all(results.map((result) => files.get(result))), interrupt);
    const isLarge = sum(results.filter(isAttemptFile).map(({ bytes }) => bytes)) > LARGE_GROUP_BYTES;
    const graded = await (isLarge ? inTurn(work, interrupt) : work());
    for (const result of results) files.release(result);
    return { ...assignment, index, ...graded, harness: harnessOf(domain, index) };
  }

  async function settle(): Promise<void> {
    await freezer.thaw();
    await pool.settled();
  }

  return {
    snapshot: pool.snapshot,
    settle,
    async close() {
      stop();
      await settle();
      files.inUse.clear();
    },
    async next() {
      await freezer.thaw();
      watch.startRound();
      const whole = await pool.next();
      const [metrics] = await Promise.all([watch.endRound(), freezer.freeze()]);
      const { paused, running } = pool.status();
      const graded = Promise.all(whole.map(({ task, taskIndex, results }) => grade(task, taskIndex, results)));
      const groups = await untilAborted(graded, interrupt);
      return { groups, metrics: { groups: groups.length, pausedAttempts: paused + running, ...metrics } };
    },
  };
}
