import type { Progress } from '@temperkit/core';

/** One call of `run`. */
export interface Job<Task, State> {
  task: Task;
  /** The task's place in `tasks`, from 0. With `attempt` it names the attempt, across pauses and restores. */
  taskIndex: number;
  /** From 0 to `groupSize - 1`. */
  attempt: number;
  /** What the last call for this attempt returned; `undefined` on the first. */
  state: State | undefined;
  /** Aborts when the round ends. Return `{ done: false, state }` promptly. */
  signal: AbortSignal;
}

/** How the server that the jobs share is doing. */
export interface Load {
  /** Requests that it has not yet started on. */
  queued: number;
  /** The share of its cache that running requests hold. */
  cacheUse: number;
}

export interface Throttle {
  /** Asked when a round starts, and every `everyMs` while attempts are held back. If it throws, `next()` rejects. */
  load(): Load;
  /** Default 32. */
  maxQueued?: number;
  /** Default 0.8. */
  maxCacheUse?: number;
  /** Default 5. */
  everyMs?: number;
}

export interface RolloutPoolOptions<Task, State, Result> {
  /** Read lazily, so it may be endless. A restored pool needs the same tasks in the same order, from the first. */
  tasks: Iterable<Task>;
  /** N: how many tasks are in progress at once. */
  groups: number;
  /** K: attempts per task. */
  groupSize: number;
  /** λ, above 0 and at most 1: a round ends once this share of the attempts in the pool has finished. */
  lambda: number;
  /** States and results must be JSON if the pool is to be saved. */
  run(job: Job<Task, State>): Promise<Progress<State, Result>>;
  /** What an earlier pool's `snapshot()` returned. */
  restore?: unknown;
  /** Aborting pauses every attempt and rejects `next()` with the signal's reason. `snapshot()` still holds them all. */
  signal?: AbortSignal;
  /** The most calls of `run` in flight. Default: no limit. */
  concurrency?: number;
  /** Holds attempts back while the server is busy. Those in flight are never stopped for it. */
  throttle?: Throttle;
  /** A group's last round: that round waits until it is whole. It bounds staleness. Default: no limit. */
  maxRounds?: number;
  /** How long a round waits for aborted jobs to return. Slower ones run on into the next round. Default 250. */
  graceMs?: number;
  /** A call of `run` that takes longer is aborted and its attempt fails. Default: no limit. */
  timeoutMs?: number;
}

export interface Failure {
  attempt: number;
  /** The message of what `run` threw. */
  error: string;
}

/** A task whose attempts have all ended. Results and failures are in attempt order, and add up to `groupSize`. */
export interface Group<Task, Result> {
  task: Task;
  taskIndex: number;
  results: Result[];
  failures: Failure[];
}

/** The attempts that have not been handed over. */
export interface PoolStatus {
  unstarted: number;
  /** Between rounds, those that have not yet answered the abort. */
  running: number;
  paused: number;
  /** Done or failed. */
  ended: number;
}

export interface RolloutPool<Task, Result> {
  /** Runs a round, past λ if needed until a group is complete. Groups are in task order; none means all tasks are done. */
  next(): Promise<Group<Task, Result>[]>;
  /** JSON for `restore`: every attempt that `next()` has not yet handed over, as it last returned. */
  snapshot(): unknown;
  /** Resolves once the calls now in flight have returned. Between rounds, a snapshot then holds all that was done. */
  settled(): Promise<void>;
  status(): PoolStatus;
}
