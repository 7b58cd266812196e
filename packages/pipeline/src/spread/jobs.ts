/** What a run and its workers agree on. */
import type { CheckpointRef, Dispatcher, Effort } from '@temperkit/core';
import type { Stored } from '@temperkit/core/node';
import type { RunState } from '../folder/state.ts';
import type { Attempt } from '../rollouts/episode.ts';
import type { Graded } from '../rollouts/grading.ts';

export const [ROLLOUT_JOB, EXPERT_JOB] = ['rollout', 'expert'];

/** One whole group. */
export interface RolloutJob {
  domain: string;
  task: string;
  effort: Effort | null;
  primedAs?: Effort | null;
  /** The stage's seed, and the group's place in the stage. */
  seed: number;
  index: number;
  groupSize: number;
  /** With no location, the weights are the job's bundle, and `key` is its key. */
  weights: Partial<CheckpointRef> & { key: string; version: number };
}

/** A judge's costs are kept in the run folder, so its groups come back ungraded. Large attempts are in the job's files. */
export type RolloutResult = Graded | { ended: Stored<Attempt>[] };

/** One expert, from wherever it stands. Its bundle has the checkpoints that `stages` name, and the domain's budgets so far. */
export interface ExpertJob {
  id: string;
  stages: RunState['stages'];
}

/** An expert that was stopped, or that failed, comes back with the steps that it finished. */
export interface ExpertResult {
  record: unknown;
  failure?: { message: string; isInput: boolean };
}

export interface Spread {
  dispatcher: Dispatcher;
  hash: string;
  /** Whether whole experts go to workers too. */
  experts: boolean;
}
