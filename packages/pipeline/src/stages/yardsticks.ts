/** What an expert is measured against: each task's budget, and the validation tasks. */

import { join } from 'node:path';
import { applyBudget, estimateBudget, isOverBudget } from '@temperkit/budget-control';
import { at, deriveSeed, draw, gradedMean, onDemand, type Sampler, shareOf, type Task } from '@temperkit/core';
import { lengthsOf } from '../evaluation/lengths.ts';
import type { Outcomes, StageRecord } from '../folder/state.ts';
import type { Domain, TaskSet } from '../inputs/domain.ts';
import type { Inputs } from '../inputs/inputs.ts';
import { modelAt, type Recipe } from '../recipe/schema.ts';
import { type Measurement, measure } from '../rollouts/measure.ts';
import type { RunContext, Validator } from '../training/stage.ts';
import { identityOf } from './settings.ts';
import { coldStartOf } from './sft.ts';

export interface Course {
  inputs: Inputs;
  rl: NonNullable<Recipe['rl']>;
  domain: Domain;
  train: TaskSet;
}

/** b₀ by task. */
export type Budgets = ReadonlyMap<Task, number>;

export interface Yardsticks {
  budgets: Budgets;
  validator?: Validator;
}

/** Every effort walks a domain's tasks in this one order, so a budget measured for one serves the next. */
export const taskOrderSeed = ({ inputs, domain }: Course): number =>
  deriveSeed(inputs.recipe.seed, 'tasks', domain.name);

export const trainingTasks = (course: Course, steps: number): Task[] =>
  draw(course.train.tasks, steps * course.inputs.recipe.rollouts.groups, taskOrderSeed(course));

export const validationTasks = ({ inputs, rl, domain }: Course): Task[] =>
  draw(domain.validation?.tasks ?? [], rl.validationTasks, deriveSeed(inputs.recipe.seed, 'validation', domain.name));

/**
 * Measures on the cold start whatever is not stored yet, and closes it again.
 * `previous` is the expert that this one starts from, if there is one.
 */
export async function measureYardsticks(
  run: RunContext,
  course: Course,
  expert: { steps: number; target: number | undefined; previous: StageRecord | undefined },
): Promise<Yardsticks> {
  const { inputs, rl, domain, train } = course;
  const { recipe } = inputs;
  const { folder } = run;
  const weights = folder.resultOf(coldStartOf(recipe));
  const coldStart = onDemand(run.runtime, modelAt(recipe, folder.locate(weights)));
  const shared = { domain, effort: null, sampling: recipe.rollouts };
  const storeIn = (directory: string, set: TaskSet): Measurement['store'] => ({
    stem: join(folder.directory, directory, `cold-start.${domain.name}.${set.split}`),
    weights: identityOf(inputs, weights),
    set,
  });

  const budgets = new Map<Task, number>();
  const measureBudgets = async (set: TaskSet, tasks: Task[]): Promise<void> => {
    const label = `${domain.name} ${set.split}`;
    const seed = deriveSeed(recipe.seed, 'budgets');
    const job = { ...shared, label, tasks, seed, sampler: coldStart, samples: rl.budgetSamples };
    const outcomes = await measure({ ...job, activity: 'budgets', store: storeIn('budgets', set) }, run);
    for (const [i, own] of outcomes.entries()) {
      // A task that lost every attempt to an outage borrows those of the others.
      const attempts = own.length > 0 ? own : outcomes.flat();
      const samples = attempts.map(({ reward, used }) => ({ used, correct: domain.isCorrect(reward) }));
      budgets.set(at(tasks, i), estimateBudget(samples));
    }
  };

  const tasks = validationTasks(course);
  // The same seeds at every step, so that checkpoints are compared on the same random numbers.
  const validate = (sampler: Sampler, label: string, store?: Measurement['store']): Promise<Outcomes[]> => {
    const job = { ...shared, sampler, label, tasks, store, samples: rl.validationSamples };
    return measure({ ...job, activity: 'validation', seed: deriveSeed(recipe.seed, 'validation') }, run);
  };

  const baselineOf = async ({ name, settings, selection, weights }: StageRecord): Promise<Outcomes[]> => {
    if (selection && settings['rollouts.maxTokens'] === recipe.rollouts.maxTokens) return selection.bestOutcomes;
    // What was sampled under another cap cannot be compared with this stage's checkpoints.
    await coldStart.close();
    const start = onDemand(run.runtime, modelAt(recipe, folder.locate(weights)));
    return validate(start, name).finally(start.close);
  };

  try {
    const { target } = expert;
    if (target !== undefined) await measureBudgets(train, trainingTasks(course, expert.steps));
    if (!domain.validation) return { budgets };
    if (target !== undefined) await measureBudgets(domain.validation, tasks);
    const validator: Validator = {
      every: rl.validateEvery,
      maxScoreDrop: rl.maxScoreDrop,
      baseline: expert.previous
        ? await baselineOf(expert.previous)
        : await validate(coldStart, `${domain.name} cold start`, storeIn('evals', domain.validation)),
      sample: (model, step) => validate(model, `${domain.name} step ${step}`),
      judge(outcomes, step) {
        const attempts = outcomes.flatMap((group, i) => underBudget(group, budgets, at(tasks, i), target));
        return {
          step,
          score: gradedMean(attempts.map(({ reward }) => reward)),
          budgetedReward: gradedMean(attempts.map(applyBudget)),
          overBudgetShare: shareOf(attempts, isOverBudget),
          ...lengthsOf(attempts),
        };
      },
    };
    return { budgets, validator };
  } finally {
    await coldStart.close();
  }
}

/** A task's attempts, each with the limit that it is held to. With no multiplier there is none. */
export function underBudget<T>(attempts: readonly T[], budgets: Budgets, task: Task, multiplier: number | undefined) {
  const budget = multiplier === undefined ? Number.POSITIVE_INFINITY : budgets.get(task);
  if (budget === undefined) throw new Error(`task ${task.id} is in use before its budget was measured`);
  return attempts.map((attempt) => ({ ...attempt, budget, multiplier: multiplier ?? 1 }));
}
