/** The two ways in which candidates get their scores: against each other, or against the cold start's. */
import { at, type Json, type Reward, type Task } from '@temperkit/core';
import type { Judgment } from '@temperkit/reward-judge';

export interface Submission {
  text: string;
  evidence?: string;
  /** The snapshot of a world whose sandbox is to be inspected. */
  world?: Json;
}

/** The attempts at one task that passed its checks. */
export interface Question {
  task: Task;
  criterion: string | undefined;
  reference: string | undefined;
  submissions: readonly Submission[];
  /** How many others failed the checks, where the environment leaves it to the judge to rank them last. */
  failed?: number;
}

export interface JudgePurpose {
  purpose: 'rank' | 'score';
  /** What the audit calls it: a stage, or a measurement. */
  label: string;
}

export type Compare = (submissions: readonly Submission[]) => Promise<Judgment>;

/** Win rates in the group, for training. An attempt that failed the checks counts as a match won. */
export async function rankSubmissions({ submissions, failed = 0 }: Question, compare: Compare): Promise<Reward[]> {
  if (submissions.length === 1 && failed > 0) return [1];
  const { rewards } = await compare(submissions);
  const rivals = submissions.length - 1;
  return rewards.map((rate) => (rate === null || failed === 0 ? rate : (rate * rivals + failed) / (rivals + failed)));
}

/**
 * Win rates against the cold start, for validation and evaluation. Those within a group average ½ for any model.
 *
 * `rivals` passed the checks, out of the cold start's `attempts`. Each one meets one of them, and beats all who failed.
 */
export function scoreSubmissions(
  { submissions }: Question,
  rivals: readonly Submission[],
  attempts: number,
  compare: Compare,
): Promise<Reward[]> {
  const contested = Math.min(1, rivals.length / attempts);
  return Promise.all(
    submissions.map(async (submission, index) => {
      if (rivals.length === 0) return 1;
      const points = at((await compare([submission, at(rivals, index % rivals.length)])).rewards, 0);
      return points === null ? null : 1 - contested * (1 - points);
    }),
  );
}
