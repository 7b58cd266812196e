/** What rounds need of the place where attempts run: this process, or workers. */

import type { ChatFormat } from '@temperkit/chat';
import type { Model } from '@temperkit/core';
import type { AttemptFiles } from '@temperkit/core/node';
import type { Sampling } from '../attempts/attempt.ts';
import type { Graded } from '../groups/grade.ts';
import type { Group } from '../groups/sample.ts';
import type { Workers } from '../workers/jobs.ts';

/** A task as it is set to the model. */
export type Assignment = Pick<Group, 'domain' | 'task' | 'effort' | 'laterEffort'>;

export interface RoundsOptions extends Sampling {
  sampler: Model;
  format: ChatFormat;
  /** Endless, and the same from its start on every resume. */
  assignments: Iterable<Assignment>;
  /** Tasks in the pool, and attempts at each. */
  groups: number;
  groupSize: number;
  /** A round pauses once this share of attempts has finished. Default 1, at which a run is exactly repeatable. */
  lambda?: number;
  /** A group's last round, which waits until it is complete. */
  maxRounds?: number;
  /** By default paused attempts keep their caches through an update. Recomputing them is slower, and exact to the bit. */
  cache?: 'recompute' | 'keep';
  /** Default 0. */
  seed?: number;
  /** What `snapshot` returned. */
  restore?: unknown;
  signal?: AbortSignal;
  /** Where large attempts are kept, such as a run folder's `attempts`. By default in memory and in the snapshot. */
  files?: AttemptFiles;
  /** Sends whole groups to workers. */
  workers?: Workers;
  /** Whether ungraded groups are of use, as in distillation. Otherwise too many of them stop the rounds. */
  allowUngraded?: boolean;
}

export interface PoolOptions extends RoundsOptions {
  lambda: number;
  seed: number;
  /** Ends the rollouts. */
  signal: AbortSignal;
  /** Aborts that signal. A failure is never left with the pool, whose snapshot would hand it to every resume. */
  stop(reason: unknown): void;
}

export interface GroupPool {
  /** The groups that a round completed. Their grading may still be under way. */
  next(): Promise<{
    complete: { assignment: Assignment; index: number; graded: Promise<Graded> }[];
    metrics: Record<string, number>;
  }>;
  snapshot(): unknown;
  /** Lets the tools that outlasted the last round finish, so that a snapshot holds what they did. */
  settle(): Promise<void>;
  /** Once the signal has aborted. */
  close(): Promise<void>;
}

/** For grading that begins before anyone waits for it. Whoever does will meet its failure. */
export function begun<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}
