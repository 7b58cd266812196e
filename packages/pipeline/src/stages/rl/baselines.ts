/** What an expert is measured against: each task's budget, and the validation tasks. */

import { join } from 'node:path';
import { applyBudget, estimateBudget, isOverBudget } from '@temperkit/budget-control';
import { at, deriveSeed, gradedMean, onDemand, type Sampler, shareOf, type Task } from '@temperkit/core';
import { lengthsOf, type Outcomes, outcomesSchema } from '@temperkit/rollouts';
import { type RunContext, resultOf, type StageResult, type StepMetrics, type Validator } from '@temperkit/trainer';
import { z } from 'zod';
import type { TaskSet } from '../../domains/domain.ts';
import { type DomainMeasurement, measureDomain } from '../shared/sampling.ts';
import { identityOf } from '../shared/stage.ts';
import { type Budgets, type Course, trainingTasks, underBudget, validationTasks } from './course.ts';

/**
 * Whether to keep a checkpoint in place of the best so far. A tie goes to the later.
 *
 * Budgeted reward alone would not do. A short wrong reply scores 0 and a long right one -1, so an expert that has
 * collapsed can outrank a sound one that is still too long. With the plain score added, a wrong reply costs as much as
 * a long one.
 */
function isBetter(candidate: StepMetrics, best: StepMetrics, floor: number): boolean {
  const merit = ({ budgetedReward = 0, score = 0 }: StepMetrics): number => budgetedReward + score;
  return (candidate.score ?? 0) >= floor && merit(candidate) >= merit(best);
}

/** Measures whatever is not stored yet on the model that RL starts from. `from` is this expert's own start. */
export async function measureBaselines(
  run: RunContext,
  course: Course,
  { from, steps, target }: { from: string | null; steps: number; target: number | undefined },
): Promise<{ budgets: Budgets; validator?: Validator }> {
  const { inputs, rl, domain, train } = course;
  const { recipe } = inputs;
  const start = resultOf(run, course.start);
  const startName = start.id === inputs.coldStart ? 'cold-start' : start.name;
  const sampler = onDemand(run.runtime, start.model);
  const shared = { domain, sampling: recipe.rollouts };
  const storeIn = (directory: string, set: TaskSet): DomainMeasurement['store'] => ({
    stem: join(run.folder.directory, directory, `${startName}.${domain.name}.${set.split}`),
    weights: identityOf(inputs, start.weights),
    set,
  });

  const budgets = new Map<Task, number>();
  const measureBudgets = async (set: TaskSet, tasks: Task[]): Promise<void> => {
    const label = `${domain.name} ${set.split}`;
    const job = { ...shared, label, tasks, seed: deriveSeed(recipe.seed, 'budgets'), sampler, size: rl.budgetSamples };
    const outcomes = await measureDomain(inputs, run, { ...job, activity: 'budgets', store: storeIn('budgets', set) });
    for (const [i, own] of outcomes.entries()) {
      // A task that lost every attempt to an outage borrows those of the others.
      const attempts = own.length > 0 ? own : outcomes.flat();
      const samples = attempts.map(({ reward, used }) => ({ used, correct: domain.isCorrect(reward) }));
      budgets.set(at(tasks, i), estimateBudget(samples));
    }
  };

  const tasks = validationTasks(course);
  // The same seeds at every step, so that checkpoints are compared on the same random numbers.
  const sample = (sampler: Sampler, label: string, store?: DomainMeasurement['store']): Promise<Outcomes[]> => {
    const job = { ...shared, sampler, label, tasks, store, size: rl.validationSamples };
    return measureDomain(inputs, run, { ...job, activity: 'validation', seed: deriveSeed(recipe.seed, 'validation') });
  };

  /** The previous expert kept the outcomes of its result, unless they were sampled under another cap. */
  const outcomesOf = async ({ name, record, model }: StageResult): Promise<Outcomes[]> => {
    const kept = z.array(outcomesSchema).safeParse(record?.selection?.bestOutcomes).data;
    if (kept && record?.settings['rollouts.maxTokens'] === recipe.rollouts.maxTokens) return kept;
    await sampler.close();
    const previous = onDemand(run.runtime, model);
    return sample(previous, name).finally(previous.close);
  };

  try {
    if (target !== undefined) await measureBudgets(train, trainingTasks(course, steps));
    if (!domain.validation) return { budgets };
    if (target !== undefined) await measureBudgets(domain.validation, tasks);
    const atStart =
      from === course.start
        ? await sample(sampler, `${domain.name} cold start`, storeIn('evals', domain.validation))
        : await outcomesOf(resultOf(run, from));
    const validator: Validator = {
      every: rl.validateEvery,
      isBetter: (candidate, { best, startScore = 0 }) =>
        isBetter(candidate, best, startScore - rl.maxScoreDrop * Math.abs(startScore)),
      async validate(model, step) {
        const outcomes = step === 0 ? atStart : await sample(model, `${domain.name} step ${step}`);
        const attempts = outcomes.flatMap((group, i) => underBudget(group, budgets, at(tasks, i), target));
        const metrics = {
          score: gradedMean(attempts.map(({ reward }) => reward)),
          budgetedReward: gradedMean(attempts.map(applyBudget)),
          overBudgetShare: shareOf(attempts, isOverBudget),
          ...lengthsOf(attempts),
        };
        return { metrics, outcomes };
      },
    };
    return { budgets, validator };
  } finally {
    await sampler.close();
  }
}
