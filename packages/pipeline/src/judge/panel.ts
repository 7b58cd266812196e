/** The two ways in which candidates get their scores: against each other, or against the cold start's. */
import { at, type Json, type Reward, type Task } from '@temperkit/core';
import type { Calibration, Judgment, Usage } from '@temperkit/reward-judge';
import type { FiledPair } from './pairs.ts';

export interface Work {
  text: string;
  evidence?: string;
  /** The snapshot of a world whose sandbox is to be inspected. */
  world?: Json;
}

/** The attempts at one task that passed its checks. */
export interface Docket {
  task: Task;
  criterion: string | undefined;
  reference: string | undefined;
  works: readonly Work[];
  /** How many others failed the checks, where the environment leaves it to the judge to rank them last. */
  failed?: number;
}

export interface Occasion {
  purpose: 'rank' | 'score';
  /** What the audit calls it: a stage, or a measurement. */
  label: string;
}

export interface Bench {
  /** Measures the cold start on the task, if the occasion needs that. */
  prepare(task: Task, occasion: Occasion, signal: AbortSignal): Promise<void>;
  /** `graded` is the task that was attempted. Throws an `OutageError` if the model was asked and nothing came of it. */
  decide(
    graded: Task,
    docket: Docket,
    occasion: Occasion,
    signal: AbortSignal,
  ): Promise<{ rewards: Reward[]; judgments: Judgment[] }>;
  calibrate(pairs: readonly FiledPair[], signal: AbortSignal | undefined): Promise<Calibration>;
  usage(): Usage;
  close(): Promise<void>;
}

export type Hear = (works: readonly Work[]) => Promise<Judgment>;

/** Win rates in the group, for training. An attempt that failed the checks counts as a match won. */
export async function rankWorks({ works, failed = 0 }: Docket, hear: Hear): Promise<Reward[]> {
  if (works.length === 1 && failed > 0) return [1];
  const { rewards } = await hear(works);
  const rivals = works.length - 1;
  return rewards.map((rate) => (rate === null || failed === 0 ? rate : (rate * rivals + failed) / (rivals + failed)));
}

/**
 * Win rates against the cold start, for validation and evaluation. Those within a group average ½ for any model.
 *
 * `rivals` passed the checks, out of the cold start's `attempts`. Each work meets one of them, and beats all who failed.
 */
export function scoreWorks(
  { works }: Docket,
  rivals: readonly Work[],
  attempts: number,
  hear: Hear,
): Promise<Reward[]> {
  const contested = Math.min(1, rivals.length / attempts);
  return Promise.all(
    works.map(async (work, index) => {
      if (rivals.length === 0) return 1;
      const points = at((await hear([work, at(rivals, index % rivals.length)])).rewards, 0);
      return points === null ? null : 1 - contested * (1 - points);
    }),
  );
}
