import { messageOf } from '@temperkit/core';
import type { AttemptRecord } from './snapshot.ts';
import type { Job, RolloutPoolOptions } from './types.ts';

type Run<Task, State, Result> = RolloutPoolOptions<Task, State, Result>['run'];

/** Calls `run` once, and says where that leaves the attempt. It never rejects. */
export async function callJob<Task, State, Result>(
  run: Run<Task, State, Result>,
  job: Job<Task, State>,
): Promise<AttemptRecord<State, Result>> {
  try {
    const progress = await run(job);
    if (typeof progress?.done !== 'boolean') {
      return { status: 'failed', error: 'run must return { done: true, result } or { done: false, state }.' };
    }
    if (progress.done) return { status: 'done', result: progress.result };
    // A job that pauses unasked is called again at once, so let timers and sockets have their turn first.
    if (!job.signal.aborted) await new Promise((resolve) => setImmediate(resolve));
    return { status: 'paused', state: progress.state };
  } catch (error) {
    // Each client has its own error for an abort, and some wrap it, so the error itself says nothing.
    if (job.signal.aborted) return { status: 'paused', state: job.state };
    return { status: 'failed', error: messageOf(error) };
  }
}

/** What `promise` gives, or what `late` returns if `ms` pass first. No timer outlives the call. */
export async function within<T>(ms: number, promise: Promise<T>, late: () => T): Promise<T> {
  if (ms === Number.POSITIVE_INFINITY) return promise;
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<T>((resolve) => {
    timer = setTimeout(() => resolve(late()), ms);
  });
  return Promise.race([promise, timeout]).finally(() => clearTimeout(timer));
}
