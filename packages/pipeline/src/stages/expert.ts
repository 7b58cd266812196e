import type { Effort } from '@temperkit/core';
import type { Attempts } from '../estimate/attempts.ts';
import { total, type Workload } from '../estimate/workload.ts';
import type { Domain } from '../inputs/domain.ts';
import { type ExpertSettings, expertChain } from '../recipe/efforts.ts';
import type { Settings, Stage } from '../training/stage.ts';
import { expertRows } from './expert-rows.ts';
import { keyed, modelSettings, rolloutSettings } from './settings.ts';
import { coldStartOf } from './sft.ts';
import { type Course, measureYardsticks, trainingTasks, validationTasks } from './yardsticks.ts';

export interface ExpertStage extends Stage {
  domain: Domain;
  effort: Effort | null;
  /** The multiplier that it anneals to. */
  target: number | undefined;
}

/** A domain's experts. The first starts from the cold start, and each other from the one before it. */
export function expertStages(course: Course): ExpertStage[] {
  const { inputs, rl, domain } = course;
  const chain = expertChain(inputs.recipe, domain.name);
  const suffixOf = ({ effort }: ExpertSettings): string => (effort ? `${domain.name}-${effort}` : domain.name);

  return chain.map((expert, index): ExpertStage => {
    const { effort, steps, learningRate, multiplier } = expert;
    const earlier = chain.slice(0, index);
    const previous = earlier.map((link) => `rl-${suffixOf(link)}`).at(-1);
    const id = `rl-${suffixOf(expert)}`;
    const followsNoLimit = previous !== undefined && !earlier.at(-1)?.multiplier;
    const hasDefaultStart = effort && followsNoLimit && !rl.efforts?.[effort]?.startMultiplier;
    return {
      id,
      name: `expert-${suffixOf(expert)}`,
      from: previous ?? coldStartOf(inputs.recipe),
      domain,
      effort,
      target: multiplier?.target,
      steps,
      stepsKey: effort && rl.efforts?.[effort]?.steps ? `rl.efforts.${effort}.steps` : 'rl.steps',
      optimizer: { ...rl, learningRate },
      settings: settingsOf(course, expert, earlier),
      keptOnceSaved: hasDefaultStart ? [`rl.efforts.${effort}.startMultiplier`] : [],
      workload: (assumed) => workloadOf(course, expert, earlier, assumed.attemptsIn(domain)),
      async prepare(run) {
        const { budgets, validator } = await measureYardsticks(run, course, {
          steps,
          target: multiplier?.target,
          previous: previous ? run.folder.state.stages[previous] : undefined,
        });
        const { signal, emit, spread, folder } = run;
        return {
          validator,
          rows: (sampler, snapshot) =>
            expertRows({ id, course, effort, multiplier, budgets, sampler, snapshot, signal, emit, spread, folder }),
        };
      },
    };
  });
}

function settingsOf(
  { inputs, rl, domain, train }: Course,
  expert: ExpertSettings,
  earlier: ExpertSettings[],
): Settings {
  const { steps: _steps, efforts: _efforts, validateEvery: _validateEvery, learningRate: _learningRate, ...rest } = rl;
  const { budgetSamples, annealSteps, maxOverBudgetShare, ...training } = rest;
  const { effort, learningRate, multiplier } = expert;
  return {
    ...modelSettings(inputs),
    ...rolloutSettings(inputs.recipe.rollouts),
    ...keyed('rl', training),
    [effort ? `rl.learningRate (or rl.efforts.${effort}.learningRate)` : 'rl.learningRate']: learningRate,
    ...(effort && {
      [`the list of rl.efforts before ${effort}`]: earlier.map((link) => link.effort),
      ...keyed(`rl.efforts.${effort}`, { multiplier: multiplier?.target, startMultiplier: multiplier?.start }),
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
    attempts.sampling(train, { tasks: budgeted, samples: rl.budgetSamples }),
    total([attempts.sampling(train, { tasks: validation, samples: rl.validationSamples })], validations),
    // The cold start is opened to be measured, and a checkpoint is saved whenever it is the best so far.
    {
      opens: Number(budgeted > 0 || (validation > 0 && earlier.length === 0)),
      saves: Math.max(0, validations / 2 - 1),
    },
  ]);
}
