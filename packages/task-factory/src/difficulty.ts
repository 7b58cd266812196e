import type { Task } from '@temperkit/core';
import { type SamplingOptions, sampleGroup } from './attempts.ts';
import { type Rejection, reject } from './rejection.ts';

export interface Difficulty {
  /** Attempts that earned full reward, and attempts that could be graded. */
  solved: number;
  graded: number;
}

export async function measureDifficulty(task: Task, options: SamplingOptions): Promise<Difficulty> {
  const rewards = (await sampleGroup(task, options)).flatMap(({ reward }) => reward ?? []);
  return { solved: rewards.filter((reward) => reward >= 1).length, graded: rewards.length };
}

/** A task that a policy always or never solves gives a group no advantage to learn from. */
export function judgeDifficulty({ solved, graded }: Difficulty): Rejection | undefined {
  if (graded < 2) return reject('ungraded', `Only ${graded} of the policy's attempts could be graded.`);
  if (solved > 0 && solved < graded) return undefined;
  return reject(solved === 0 ? 'too-hard' : 'too-easy', `The policy solved ${solved} of ${graded}.`);
}
