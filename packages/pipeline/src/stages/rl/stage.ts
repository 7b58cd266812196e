import { at, type Effort } from '@temperkit/core';
import { idsIn, type RunContext, type RunState, type StageSettings } from '@temperkit/trainer';
import type { RecipeDomain } from '../../domains/domain.ts';
import type { ExpertSummary, Validation } from '../../results/summary.ts';
import type { Attempts } from '../shared/assumptions.ts';
import { type Inputs, keyed, type RecipeStage, recipeStage, rolloutSettings, startSettings } from '../shared/stage.ts';
import { total, type Workload } from '../shared/workload.ts';
import { loadAdvantage } from './advantage.ts';
import { measureBaselines } from './baselines.ts';
import { type Course, trainingTasks, validationTasks } from './course.ts';
import { type ExpertSettings, expertChain } from './efforts.ts';
import { type Example, examplesOf } from './examples.ts';
import { expertRows } from './rows.ts';
import type { RlSettings } from './schema.ts';

export interface ExpertStage extends RecipeStage {
  domain: RecipeDomain;
  effort: Effort | null;
  /** Once it has finished: at most `limit` of its correct attempts. */
  examples(run: RunContext, limit: number): Promise<Example[]>;
}

/** Each domain's experts. The first starts from `start`, and each other from the one before it. */
export async function expertStages(inputs: Inputs, rl: RlSettings, start: string | null): Promise<ExpertStage[]> {
  const advantage = await loadAdvantage(rl.advantage);
  return inputs.domains.flatMap((domain) =>
    domain.train ? chainOf({ inputs, rl, advantage, domain, train: domain.train, start }) : [],
  );
}

/** The one with the best validation score. A tie, or no validation, goes to the earliest, whose effort is highest. */
export function bestExpert(ids: readonly string[], records: RunState['stages']): string {
  const scoreOf = (id: string): number => records[id]?.selection?.best.score ?? 0;
  return ids.reduce((best, id) => (scoreOf(id) > scoreOf(best) ? id : best));
}

export function summarizeExperts(experts: readonly ExpertStage[], records: RunState['stages']): ExpertSummary[] {
  return experts.map(({ id, name, domain, effort, evaluated }) => ({
    ...{ name, domain: domain.name, effort },
    validation: records[id]?.selection?.best as Validation | undefined,
    chosen: evaluated?.isHeadline?.(records) ?? false,
  }));
}

function chainOf(course: Course): ExpertStage[] {
  const { inputs, rl, domain, start } = course;
  const chain = expertChain(rl, domain.settings);
  const suffixOf = ({ effort }: ExpertSettings): string => (effort ? `${domain.name}-${effort}` : domain.name);
  const ids = chain.map((expert) => `rl-${suffixOf(expert)}`);

  return chain.map((expert, index): ExpertStage => {
    const { effort, steps, learningRate, multiplier } = expert;
    const [id, from, earlier] = [
      at(ids, index),
      (expert.restarts ? undefined : ids[index - 1]) ?? start,
      chain.slice(0, index),
    ];
    const target = multiplier?.target;
    const hasDefaultStart =
      effort && index > 0 && !earlier.at(-1)?.multiplier && !rl.efforts?.[effort]?.startMultiplier;
    const stage = recipeStage(inputs, {
      ...{ id, kind: 'rl', name: `expert-${suffixOf(expert)}`, from, steps },
      needs: idsIn(start),
      labels: { domain: domain.name, ...(effort && { effort }) },
      stepsKey: effort && rl.efforts?.[effort]?.steps ? `rl.efforts.${effort}.steps` : 'rl.steps',
      optimizer: { ...rl, learningRate },
      settings: settingsOf(course, expert, earlier),
      freeOnceSaved: hasDefaultStart ? [`rl.efforts.${effort}.startMultiplier`] : [],
      evaluated: {
        model: 'expert',
        domains: [domain],
        efforts: [effort],
        isHeadline: (records) => bestExpert(ids, records) === id,
      },
      workload: (assumed) => workloadOf(course, expert, earlier, assumed.attemptsIn(domain)),
      async prepare(run) {
        const { budgets, validator } = await measureBaselines(run, course, { from, steps, target });
        return {
          validator,
          rows: (model, snapshot) => expertRows({ id, course, effort, multiplier, budgets }, model, snapshot, run),
        };
      },
    });
    return { ...stage, domain, effort, examples: (run, limit) => examplesOf(run, { id, domain, target }, limit) };
  });
}

function settingsOf(
  { inputs, rl, advantage, domain, train, start }: Course,
  expert: ExpertSettings,
  earlier: ExpertSettings[],
): StageSettings {
  const { steps: _steps, efforts: _efforts, validateEvery: _validateEvery, learningRate: _learningRate, ...rest } = rl;
  const { budgetSamples, annealSteps, maxOverBudgetShare, ...training } = rest;
  const { effort, learningRate, multiplier } = expert;
  return {
    ...startSettings(inputs, start),
    ...rolloutSettings(inputs.recipe.rollouts),
    ...keyed('rl', { ...training, advantage: advantage.setting, revisitShare: rl.revisitShare || undefined }),
    [effort ? `rl.learningRate (or rl.efforts.${effort}.learningRate)` : 'rl.learningRate']: learningRate,
    ...(effort && {
      [`the list of rl.efforts before ${effort}`]: earlier.map((link) => link.effort),
      ...keyed(`rl.efforts.${effort}`, {
        multiplier: multiplier?.target,
        startMultiplier: multiplier?.start,
        from: expert.restarts && 'cold-start',
      }),
    }),
    ...(multiplier && keyed('rl', { budgetSamples, annealSteps, maxOverBudgetShare })),
    ...keyed(`domains.${domain.name}`, {
      ...domain.grading,
      passReward: domain.settings.passReward,
      train: { content: train.digest },
      validation: domain.validation && { content: domain.validation.digest },
    }),
  };
}

function workloadOf(course: Course, expert: ExpertSettings, earlier: ExpertSettings[], attempts: Attempts): Workload {
  const { inputs, rl, train } = course;
  const { groups, groupSize } = inputs.recipe.rollouts;
  const validation = validationTasks(course).length;
  const budgetedBy = (links: ExpertSettings[]): number => {
    const steps = Math.max(0, ...links.map((link) => (link.multiplier ? link.steps : 0)));
    return steps && trainingTasks(course, steps).length + validation;
  };
  const budgeted = budgetedBy([...earlier, expert]) - budgetedBy(earlier);
  const validations = validation && Math.ceil(expert.steps / rl.validateEvery) + Number(earlier.length === 0);
  const trained = groups * (rl.dropFlatGroups ? attempts.signalShare(groupSize) : 1);
  const step = {
    ...attempts.sampling(train, { tasks: groups, samples: groupSize, atOnce: groups }),
    trainTokens: trained * groupSize * attempts.sampled,
    contextTokens: trained * (attempts.promptTokens(train, Math.ceil(trained)) + groupSize * attempts.read),
    updates: 1,
  };
  return total([
    total([step], expert.steps),
    attempts.sampling(train, { tasks: budgeted, samples: Math.max(rl.budgetSamples, 1) }),
    total([attempts.sampling(train, { tasks: validation, samples: rl.validationSamples + 1 })], validations),
    // The cold start is opened to be measured, and a checkpoint is saved whenever it is the best so far.
    {
      opens: Number(budgeted > 0 || (validation > 0 && earlier.length === 0)),
      saves: Math.max(0, validations / 2 - 1),
    },
  ]);
}
