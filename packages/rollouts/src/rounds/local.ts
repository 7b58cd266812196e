import { at, createLimiter, messageOf, type Progress, sum } from '@temperkit/core';
import { type AttemptFiles, isAttemptFile, type Stored } from '@temperkit/core/node';
import { createFreezer } from '@temperkit/environments';
import { createRolloutPool, type Job as PoolJob } from '@temperkit/partial-rollouts';
import { type Attempt, type AttemptState, lostAttempt } from '../attempts/attempt.ts';
import { type Graded, gradeGroup } from '../groups/grade.ts';
import { sampleGroup } from '../groups/sample.ts';
import { type Assignment, begun, type GroupPool, type PoolOptions } from './pool.ts';
import { type SavedAttempt, withAttempts } from './saved-pool.ts';
import { SamplerWatch } from './watch.ts';

type StoredProgress = Progress<Stored<AttemptState>, Stored<Attempt>>;

/** Groups whose worlds are larger than this are read back and graded one at a time. */
const LARGE_GROUP_BYTES = 64 * 2 ** 20;

const IN_MEMORY: Pick<AttemptFiles, 'put' | 'get' | 'restore' | 'release' | 'inUse'> = {
  inUse: new Set(),
  put: async (value) => value,
  get: async <T>(value: Stored<T>) => value as T,
  restore: (value) => !isAttemptFile(value),
  release() {},
};

/** The version that sampled an attempt's first token, or that will. */
function startVersionOf(state: AttemptState | undefined, current: number): number {
  const { threads = [], open } = state?.recorder ?? {};
  return Math.min(current, ...[...threads, ...(open ? [open] : [])].flatMap(({ span }) => span.versions[0] ?? []));
}

/**
 * Rollouts in this process. A round waits for no straggler: one that is sampling stops at once, and one that is in a tool
 * stays there, with its sandbox's command frozen until the next round.
 */
export function localPool(options: PoolOptions): GroupPool {
  const {
    sampler,
    format,
    groups,
    groupSize: size,
    lambda,
    maxRounds,
    seed,
    signal,
    stop,
    files = IN_MEMORY,
  } = options;
  const keepsCaches = lambda < 1 && options.cache !== 'recompute';
  const watch = new SamplerWatch(sampler);
  const freezer = createFreezer();
  const inTurn = createLimiter(1);
  /** The attempts that this process has begun from their seeds. Any other comes from a checkpoint. */
  const begunHere = new Set<string>();
  /** By a group's index: the attempts that have ended here, and once that is all of them, their grading. */
  const open = new Map<number, { results: Stored<Attempt>[]; graded?: Promise<Graded> }>();

  /** What was lost to an outage is tried again. Format 1 also stored failures, and workers' whole groups. */
  function isUsable({ status, state, result }: SavedAttempt): boolean {
    if (status === 'paused') return Boolean(state) && files.restore(state);
    return status === 'done' && (isAttemptFile(result) ? files.restore(result) : 'spans' in Object(result));
  }

  async function advance(job: PoolJob<Assignment, Stored<AttemptState>>): Promise<StoredProgress> {
    const state = isAttemptFile(job.state) ? await files.get<AttemptState>(job.state) : job.state;
    const keepCacheSince = keepsCaches ? startVersionOf(state, sampler.version) : undefined;
    // A group's place in the stream names it across pauses and resumes.
    const group = { ...job.task, format, sampling: options, size, seed, key: job.taskIndex };
    const { ended, paused } = await watch.lend(keepCacheSince, (lent) =>
      sampleGroup({ ...group, sampler: lent }, signal, { attempt: job.attempt, state, pause: job.signal, freezer }),
    );
    try {
      if (ended[0]) return { done: true, result: await files.put(ended[0]) };
      return { done: false, state: await files.put(at(paused, 0)) };
    } catch (error) {
      return { done: true, result: lostAttempt(error) };
    }
  }

  function grade({ domain, task }: Assignment, results: readonly Stored<Attempt>[]): Promise<Graded> {
    const work = async (): Promise<Graded> =>
      gradeGroup(domain, task, await Promise.all(results.map((result) => files.get(result))), signal);
    const isLarge = sum(results.filter(isAttemptFile).map(({ bytes }) => bytes)) > LARGE_GROUP_BYTES;
    return begun(isLarge ? inTurn(work, signal) : work());
  }

  function noteEnd({ task, taskIndex, attempt }: PoolJob<Assignment, unknown>, result: Stored<Attempt>): void {
    const results = open.get(taskIndex)?.results ?? [];
    results[attempt] = result;
    open.set(taskIndex, {
      results,
      graded: results.filter(Boolean).length === size ? grade(task, results) : undefined,
    });
  }

  const pool = createRolloutPool<Assignment, Stored<AttemptState>, Stored<Attempt>>({
    ...{ tasks: options.assignments, groups, groupSize: size, lambda, maxRounds, signal, graceMs: 0 },
    throttle: sampler.status && { load: () => watch.load() },
    restore: withAttempts(options.restore, size, isUsable),
    async run(job) {
      const name = `${job.taskIndex}.${job.attempt}`;
      if (job.state === undefined) begunHere.add(name);
      try {
        const progress = await advance(job);
        files.release(job.state);
        if (progress.done) {
          begunHere.delete(name);
          noteEnd(job, progress.result);
        }
        return progress;
      } catch (error) {
        if (begunHere.has(name)) stop(error);
        if (signal.aborted) return { done: false, state: job.state ?? {} };
        // Its saved state may be the cause, such as a snapshot that has expired. If not, it fails again from its seed.
        job.task.domain.outages.note(`${messageOf(error)} (It came from a checkpoint, and begins again.)`);
        files.release(job.state);
        begunHere.add(name);
        return { done: false, state: {} };
      }
    },
  });

  async function settle(): Promise<void> {
    await freezer.thaw();
    await pool.settled();
  }

  return {
    snapshot: pool.snapshot,
    settle,
    close: () => settle().then(() => files.inUse.clear()),
    async next() {
      await freezer.thaw();
      watch.startRound();
      const whole = await pool.next();
      const [metrics] = await Promise.all([watch.endRound(), freezer.freeze()]);
      const { paused, running } = pool.status();
      const complete = whole.map(({ task: assignment, taskIndex: index, results }) => {
        const graded = open.get(index)?.graded ?? grade(assignment, results);
        open.delete(index);
        return { assignment, index, graded: graded.finally(() => results.map((result) => files.release(result))) };
      });
      return { complete, metrics: { pausedAttempts: paused + running, ...metrics } };
    },
  };
}
