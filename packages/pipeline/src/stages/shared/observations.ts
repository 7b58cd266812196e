import { at, clusterBootstrap, deriveSeed, gradedMean, type Observation, type Task } from '@temperkit/core';
import { isUngraded, type Outcomes } from '@temperkit/rollouts';
import type { RecipeDomain } from '../../domains/domain.ts';

/** Each graded task's mean reward. */
export function observationsOf(domain: RecipeDomain, tasks: readonly Task[], outcomes: readonly Outcomes[]) {
  const byTask = new Map<Task, Observation>();
  for (const [i, attempts] of outcomes.entries()) {
    const value = gradedMean(attempts.map(({ reward }) => reward));
    if (!isUngraded(attempts)) byTask.set(at(tasks, i), { cluster: domain.clusterOf(at(tasks, i)), value });
  }
  return byTask;
}

/** One model's rewards less another's, over the tasks that were graded for both. */
export function differenceOf(own: ReadonlyMap<Task, Observation>, other: ReadonlyMap<Task, Observation>, seed: number) {
  const differences = [...own].flatMap(([task, { cluster, value }]) => {
    const theirs = other.get(task);
    return theirs ? [{ cluster, value: value - theirs.value }] : [];
  });
  return clusterBootstrap(differences, deriveSeed(seed, 'bootstrap'));
}
