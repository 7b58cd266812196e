import { at, InputError, type Task } from '@temperkit/core';
import { lengthsOf, type Outcomes } from '@temperkit/rollouts';
import type { RecipeDomain } from '../../domains/domain.ts';
import type { EvalResult } from '../../results/summary.ts';
import { observationsOf } from '../shared/observations.ts';
import { scoreOf } from './intervals.ts';

const cellOf = ({ metadata, answer }: Task, column: string): unknown =>
  metadata && Object.hasOwn(metadata, column) ? metadata[column] : column === 'answer' ? answer : undefined;

/** Before anything is trained or sampled. */
export function requireColumn(column: string, tasks: readonly Task[]): void {
  if (tasks.length === 0 || tasks.some((task) => cellOf(task, column) !== undefined)) return;
  const found = [...new Set(tasks.flatMap(({ metadata = {} }) => Object.keys(metadata)))];
  throw new InputError(
    `Scores cannot be given by "${column}": no task has such a column (found: ${[...found, 'answer'].join(', ')}).`,
  );
}

/** The score for each value of a column. A task that has none is in no part. */
export function breakdown(
  column: string,
  { domain, tasks }: { domain: RecipeDomain; tasks: readonly Task[] },
  outcomes: readonly Outcomes[],
  seed: number,
): EvalResult['by'] {
  const parts = new Map<string, number[]>();
  for (const [index, task] of tasks.entries()) {
    const cell = cellOf(task, column);
    if (cell === undefined) continue;
    const value = typeof cell === 'string' ? cell : JSON.stringify(cell);
    parts
      .set(value, parts.get(value) ?? [])
      .get(value)
      ?.push(index);
  }
  return [...parts]
    .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
    .map(([value, indices]) => {
      const own = indices.map((index) => at(outcomes, index));
      const observed = observationsOf(
        domain,
        indices.map((index) => at(tasks, index)),
        own,
      );
      const { mean: score, ci95, n } = scoreOf(observed.values(), seed);
      return { value, score, ci95, n, ...lengthsOf(own.flat()) };
    });
}
