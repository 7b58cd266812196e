/** What an expert is measured against: each task's budget, and the validation tasks. */

import { applyBudget, estimateBudget, isOverBudget } from '@temperkit/budget-control';
import { at, deriveSeed, gradedMean, onDemand, type Sampler, shareOf, type Task } from '@temperkit/core';
import { lengthsOf, type Outcomes, outcomesSchema } from '@temperkit/rollouts';
import { type RunContext, resultOf, type StageResult, type StepMetrics, type Validator } from '@temperkit/trainer';
import { z } from 'zod';
import type { TaskSet } from '../../domains/domain.ts';
import { type DomainMeasurement, measureDomain, samplesOrGreedy } from '../shared/sampling.ts';
import { storeOf, validate } from '../shared/validation.ts';
import { type Budgets, type Course, trainingTasks, underBudget, validationTasks } from './course.ts';

/**
 * Whether to keep a checkpoint in place of the best so far. A tie goes to the later.
 *
 * Budgeted reward alone would not do. A short wrong reply scores 0 and a long right one -1, so an expert that has
 * collapsed can outrank a sound one that is still too long. With the plain score added, a wrong reply costs as much as
 * a long one.
 */
function isBetter(candidate: StepMetrics, best: StepMetrics, floors: { score: number; greedyScore: number }): boolean {
  const merit = ({ budgetedReward = 0, score = 0 }: StepMetrics): number => budgetedReward + score;
  const { score = 0, greedyScore = 0 } = candidate;
  return score >= floors.score && greedyScore >= floors.greedyScore && merit(candidate) >= merit(best);
}

const lessShare = (score: number, share: number): number => score - share * Math.abs(score);
const scoreOf = (outcomes: readonly Outcomes[]): number => gradedMean(outcomes.flat().map(({ reward }) => reward));

interface Validated {
  /** The sampled ones, unless nothing is sampled. */
  outcomes: Outcomes[];
  greedyScore: number | undefined;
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
  const sampler = onDemand(run.runtime, start.model);

  const budgets = new Map<Task, number>();
  const measureBudgets = async (set: TaskSet, tasks: Task[]): Promise<void> => {
    const label = `${domain.name} ${set.split}`;
    const job = {
      domain,
      ...samplesOrGreedy(inputs, rl.budgetSamples),
      label,
      tasks,
      seed: deriveSeed(recipe.seed, 'budgets'),
      sampler,
    };
    const outcomes = await measureDomain(inputs, run, {
      ...job,
      activity: 'budgets',
      store: storeOf(inputs, run, start, 'budgets', domain, set),
    });
    for (const [i, own] of outcomes.entries()) {
      // A task that lost every attempt to an outage borrows those of the others.
      const attempts = own.length > 0 ? own : outcomes.flat();
      const samples = attempts.map(({ reward, used }) => ({ used, correct: domain.isCorrect(reward) }));
      budgets.set(at(tasks, i), estimateBudget(samples));
    }
  };

  const tasks = validationTasks(course);
  const sample = async (sampler: Sampler, label: string, store?: DomainMeasurement['store']): Promise<Validated> => {
    const job = { domain, sampler, label, tasks, store };
    const greedy = await validate(inputs, run, job, 0);
    const outcomes = rl.validationSamples > 0 ? await validate(inputs, run, job, rl.validationSamples) : greedy;
    return { outcomes, greedyScore: scoreOf(greedy) };
  };

  /** The previous expert kept the outcomes of its result, unless they were sampled under another cap. */
  const outcomesOf = async ({ name, record, model }: StageResult): Promise<Validated> => {
    const outcomes = z.array(outcomesSchema).safeParse(record?.selection?.bestOutcomes).data;
    if (outcomes && record?.settings['rollouts.maxTokens'] === recipe.rollouts.maxTokens) {
      return { outcomes, greedyScore: record.selection?.best.greedyScore };
    }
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
        ? await sample(
            sampler,
            `${domain.name} cold start`,
            storeOf(inputs, run, start, 'evals', domain, domain.validation),
          )
        : await outcomesOf(resultOf(run, from));
    const validator: Validator = {
      every: rl.validateEvery,
      // Sampling can improve only because the model has grown surer, while what is shipped, the likeliest reply, gets worse.
      isBetter: (candidate, { best, startScore = 0 }) =>
        isBetter(candidate, best, {
          score: lessShare(startScore, rl.maxScoreDrop),
          greedyScore: lessShare(atStart.greedyScore ?? -1, target === undefined ? 0 : rl.maxScoreDrop),
        }),
      async validate(model, step) {
        const { outcomes, greedyScore } = step === 0 ? atStart : await sample(model, `${domain.name} step ${step}`);
        const attempts = outcomes.flatMap((group, i) => underBudget(group, budgets, at(tasks, i), target));
        const metrics = {
          score: scoreOf(outcomes),
          ...(greedyScore !== undefined && { greedyScore }),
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
