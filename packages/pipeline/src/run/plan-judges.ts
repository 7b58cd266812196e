/** What a run's judges would use, from the prompts that they would be sent. */

import { draw, sum, type Task } from '@temperkit/core';
import { costOf, type Estimate, estimateGroups } from '@temperkit/reward-judge';
import type { RecipeDomain } from '../domains/domain.ts';
import { questionAbout } from '../judge/blend.ts';
import { createJudge } from '../judge/create.ts';
import type { DomainJudge } from '../judge/domain-judge.ts';
import { inspects } from '../judge/load.ts';
import { BASELINE_SAMPLES } from '../judge/session.ts';
import { validationTasks } from '../stages/rl/course.ts';
import { expertChain } from '../stages/rl/efforts.ts';
import type { LoadedRecipe } from './stages.ts';

/** If every attempt passes the checks and the length limit. Inspections, retries and thinking come on top. */
export interface JudgePlan extends Estimate {
  domain: string;
  /** `null` without prices. */
  cost: number | null;
  /** Whether that is more than a cap allows. */
  overCap: boolean;
  inspects: boolean;
  /** Tokens that the cold start samples for ℓ₀ and for the replies to be scored against. */
  baselineTokens: number;
}

const SAMPLED_TASKS = 8;
const CHARACTERS_A_TOKEN = 4;

async function planJudge(
  { recipe, inputs, evaluation }: LoadedRecipe,
  domain: RecipeDomain,
  { settings, found }: DomainJudge,
  attemptTokens: number,
): Promise<JudgePlan> {
  const { rl, rollouts } = recipe;
  const { train } = domain;
  const silent = { complete: () => Promise.reject(new Error('an estimate calls no model')) };
  const judge = createJudge(silent, settings, found?.isLocal ?? true);

  const estimate = async (tasks: readonly Task[], size: number, groups: number): Promise<Estimate> => {
    const candidates = Array.from({ length: size }, (_, index) =>
      `${index}`.padEnd(CHARACTERS_A_TOKEN * attemptTokens, 'x'),
    );
    const sample = draw(tasks, SAMPLED_TASKS, recipe.seed).map((task) => {
      const { criterion, reference } = questionAbout(task, settings.criterion);
      return { prompt: task.messages, criterion, reference, candidates };
    });
    const { calls, inputTokens, outputTokens } = await estimateGroups(judge, sample);
    const scale = groups / Math.max(1, sample.length);
    return { calls: calls * scale, inputTokens: inputTokens * scale, outputTokens: outputTokens * scale };
  };

  const steps = rl && train ? expertChain(rl, domain.settings).map((expert) => expert.steps) : [];
  const validated = rl && train ? validationTasks({ inputs, rl, domain }) : [];
  const validations = rl ? rl.validationSamples * (1 + sum(steps.map((n) => Math.ceil(n / rl.validateEvery)))) : 0;
  const evaluated = evaluation.rows().filter((row) => row.domain === domain);
  const parts = await Promise.all([
    estimate(train?.tasks ?? [], rollouts.groupSize, sum(steps) * rollouts.groups),
    estimate(validated, 2, validated.length * validations),
    ...evaluated.map(({ tasks, samples }) => estimate(tasks, 2, tasks.length * samples)),
  ]);
  const total = (field: keyof Estimate): number => Math.round(sum(parts.map((part) => part[field])));
  const used = { calls: total('calls'), inputTokens: total('inputTokens'), outputTokens: total('outputTokens') };

  const { prices, maxCost = Infinity, maxTotalTokens = Infinity, baselineSamples = BASELINE_SAMPLES } = settings;
  const cost = prices ? costOf(used, prices) : null;
  const trained =
    settings.sigma === null ? 0 : Math.min(train?.tasks.length ?? 0, Math.max(0, ...steps) * rollouts.groups);
  const scored = new Set([...validated, ...evaluated.flatMap(({ tasks }) => tasks)]).size;
  return {
    domain: domain.name,
    ...used,
    cost,
    overCap: (cost ?? 0) > maxCost || used.inputTokens + used.outputTokens > maxTotalTokens,
    inspects: inspects(domain.settings),
    baselineTokens: (trained + scored) * baselineSamples * attemptTokens,
  };
}

export function planJudges(loaded: LoadedRecipe, attemptTokens: number): Promise<JudgePlan[]> {
  return Promise.all(
    loaded.inputs.domains.flatMap((domain) =>
      domain.judge ? planJudge(loaded, domain, domain.judge, attemptTokens) : [],
    ),
  );
}
