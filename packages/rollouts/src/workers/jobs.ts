/** What a run and its workers agree on. */
import type { CheckpointRef, Dispatcher, Effort } from '@temperkit/core';
import type { Stored } from '@temperkit/core/node';
import type { Attempt } from '../attempts/attempt.ts';
import type { Graded } from '../groups/grade.ts';

export const ROLLOUT_JOB = 'rollout';

/** One whole group. */
export interface RolloutJob {
  domain: string;
  task: string;
  effort?: Effort | null;
  laterEffort?: Effort | null;
  /** The stage's seed, and the group's place in the stage. */
  seed: number;
  index: number;
  groupSize: number;
  /** With no location, the weights are the job's bundle, and `key` is its key. */
  weights: Partial<CheckpointRef> & { key: string; version: number };
}

/** A group that is graded locally comes back ungraded, and its large attempts are in the job's files. */
export type RolloutResult = Graded | { ended: Stored<Attempt>[] };

export interface Workers {
  dispatcher: Dispatcher;
  /** Identifies the project. A worker of another refuses the job. */
  hash: string;
}
