import { deriveSeed, draw, type Task } from '@temperkit/core';
import type { RecipeDomain, TaskSet } from '../../domains/domain.ts';
import type { Inputs } from '../shared/stage.ts';
import type { Advantage } from './advantage.ts';
import type { RlSettings } from './schema.ts';

/** What a domain's experts share. */
export interface Course {
  inputs: Inputs;
  rl: RlSettings;
  advantage: Advantage;
  domain: RecipeDomain;
  train: TaskSet;
  /** The stage that the first expert starts from, and on whose result budgets are measured. */
  start: string | null;
}

/** b₀ by task. */
export type Budgets = ReadonlyMap<Task, number>;

/** Every effort walks a domain's tasks in this one order, so a budget measured for one serves the next. */
export const taskOrderSeed = ({ inputs, domain }: Course): number =>
  deriveSeed(inputs.recipe.seed, 'tasks', domain.name);

export const trainingTasks = (course: Course, steps: number): Task[] =>
  draw(course.train.tasks, steps * course.inputs.recipe.rollouts.groups, taskOrderSeed(course));

export const validationTasks = ({
  inputs,
  rl,
  domain,
}: Pick<Course, 'inputs' | 'domain'> & { rl?: Pick<RlSettings, 'validationTasks'> }): Task[] =>
  draw(domain.validation?.tasks ?? [], rl?.validationTasks, deriveSeed(inputs.recipe.seed, 'validation', domain.name));

/** A task's attempts, each with the limit that it is held to. With no multiplier there is none. */
export function underBudget<T>(attempts: readonly T[], budgets: Budgets, task: Task, multiplier: number | undefined) {
  const budget = multiplier === undefined ? Number.POSITIVE_INFINITY : budgets.get(task);
  if (budget === undefined) throw new Error(`task ${task.id} is in use before its budget was measured`);
  return attempts.map((attempt) => ({ ...attempt, budget, multiplier: multiplier ?? 1 }));
}
