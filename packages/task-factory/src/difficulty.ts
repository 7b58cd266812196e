import type { Task } from '@temperkit/core';
import { passingOutageIn, type SamplingOptions, sampleGroup } from './attempts.ts';
import { type Rejection, reject } from './rejection.ts';

export interface Difficulty {
  /** Attempts that got full reward, and attempts that could be graded. */
  solved: number;
  graded: number;
}

/** An outage is thrown: it says nothing about the task, which would otherwise be lost for good. */
export async function measureDifficulty(task: Task, options: SamplingOptions): Promise<Difficulty> {
  const group = await sampleGroup(task, options);
  const outage = passingOutageIn(group);
  if (outage) throw outage;
  const rewards = group.flatMap(({ reward }) => reward ?? []);
  return { solved: rewards.filter((reward) => reward >= 1).length, graded: rewards.length };
}

/** A task that a policy always or never solves gives a group no advantage to learn from. */
export function judgeDifficulty({ solved, graded }: Difficulty): Rejection | undefined {
  if (graded < 2) return reject('ungraded', `Only ${graded} of the policy's attempts could be graded.`);
  if (solved > 0 && solved < graded) return undefined;
  return reject(solved === 0 ? 'too-hard' : 'too-easy', `The policy solved ${solved} of ${graded}.`);
}
