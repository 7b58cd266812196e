import type { CostEstimate, Runtime } from '@temperkit/core';
import { assumedTurns } from './agents/agent.ts';
import { evalTokens } from './evaluation/final.ts';
import type { RunEvent } from './events.ts';
import { type Inputs, loadInputs, withInputs } from './inputs/inputs.ts';
import { type JudgePlan, planJudges } from './judge/estimate.ts';
import { modelAt, type Recipe, trainModeOf } from './recipe/schema.ts';
import { stagesOf } from './stages/stages.ts';
import { sum } from './statistics.ts';
import type { DataReport } from './summary.ts';
import { planSynthesis } from './synthesis/sources.ts';
import type { Stage, Workload } from './training/stage.ts';

export interface StagePlan {
  id: string;
  steps: number;
  /** Tokens through the forward and backward pass. */
  trainTokens: number;
  /** Tokens sampled, for budgets and validation too, if every attempt has the plan's `attemptTokens`. */
  sampleTokens: number;
  /** Tokens through the forward pass alone: prompts, and what teachers score. */
  scoreTokens: number;
  /** `null` when the runtime gives no estimates, here and below. */
  seconds: number | null;
}

/** What a run would do and cost. */
export interface Plan {
  model: { base: string; architecture: string; parameters: number };
  data: DataReport[];
  /** The assumed length of an attempt: that of the mean SFT reply or, without SFT, the cap. */
  attemptTokens: number;
  /** For each domain with a harness: the combinations to train on and held out, and the turns assumed of that length. */
  agents: { domain: string; training: number; heldOut: number; turns: number }[];
  /** What the synthesize stage would ask of its model. Its time, and the rows that it adds to SFT, are in no estimate. */
  synthesize: { domain: string; tasks: number; attempts: number }[];
  /** For each domain with a judge. Its time is not in the stages'. */
  judges?: JudgePlan[];
  stages: StagePlan[];
  eval: { sampleTokens: number; scoreTokens: number; seconds: number | null };
  /** At the peak. */
  memoryBytes: number | null;
  diskBytes: number | null;
  trainSeconds: number | null;
  warnings: string[];
}

export interface PlanOptions {
  recipe: Recipe;
  runtime: Runtime;
  signal?: AbortSignal;
  /** Is called with the progress through the data files. */
  onEvent?: (event: RunEvent) => void;
}

/** A checkpoint without AdamW's two moments is a third of one with them. */
const WEIGHTS_SHARE = 1 / 3;

/** Makes every check that a run makes of its inputs, and estimates its cost. It opens no model and writes nothing. */
export async function planRun({ recipe, runtime, signal, onEvent }: PlanOptions): Promise<Plan> {
  return withInputs(loadInputs(recipe, runtime, signal, onEvent), (inputs) => planFor(inputs, runtime));
}

async function planFor(inputs: Inputs, runtime: Runtime): Promise<Plan> {
  const { recipe } = inputs;
  const { base } = recipe.model;
  const attemptTokens = assumeAttemptTokens(inputs);
  const stages = stagesOf(inputs);
  const cost = await runtime.estimate?.({ ...modelAt(recipe), train: trainModeOf(recipe) });
  const frozen = await runtime.estimate?.(recipe.mopd?.teacher ? { base: recipe.mopd.teacher } : modelAt(recipe));

  const plans = stages.map((stage): StagePlan => {
    const workload = stage.workload(attemptTokens);
    return { id: stage.id, steps: stage.steps, ...workload, seconds: secondsFor(workload, cost) };
  });
  const { sampleTokens, scoreTokens } = evalTokens(inputs, attemptTokens);
  const teachers = Math.max(...stages.map((stage) => stage.openTeachers ?? 0));
  const judges = await planJudges(inputs, attemptTokens);
  // The cold start stays open for the judges' baselines.
  const companions = teachers + Number(judges.length > 0);
  const memoryBytes = cost && frozen ? cost.memoryBytes + companions * frozen.weightBytes : null;

  const warnings = [...inputs.warnings];
  for (const { domain } of judges.filter(({ overCap }) => overCap)) {
    warnings.push(
      `domains.${domain}.judge is likely to meet its cap. The run will then stop, and resume once it is raised.`,
    );
  }
  const limit = recipe.runtime.memory;
  if (limit && memoryBytes && memoryBytes > limit) {
    const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;
    warnings.push(
      `The run needs about ${gigabytes(memoryBytes)}, and runtime.memory is ${gigabytes(limit)}. ` +
        `To use less, set ${teachers > 1 ? 'mopd.loadTeachers to in-turn, or ' : ''}model.lora.`,
    );
  }
  return {
    model: { base, architecture: inputs.info.architecture, parameters: inputs.info.parameters },
    data: inputs.reports,
    attemptTokens,
    agents: inputs.domains.flatMap(({ name: domain, agent }) => {
      const { training, heldOut } = agent?.pool ?? {};
      return training && heldOut
        ? [{ domain, training: training.length, heldOut: heldOut.length, turns: assumedTurns(agent) }]
        : [];
    }),
    synthesize: planSynthesis(inputs.synthesis),
    ...(judges.length > 0 && { judges }),
    stages: plans,
    eval: { sampleTokens, scoreTokens, seconds: secondsFor({ trainTokens: 0, sampleTokens, scoreTokens }, cost) },
    memoryBytes,
    diskBytes: cost ? diskFor(inputs, stages, cost) : null,
    trainSeconds: cost ? sum(plans.map(({ seconds }) => seconds ?? 0)) : null,
    warnings,
  };
}

function assumeAttemptTokens({ recipe, sft }: Inputs): number {
  const { maxTokens } = recipe.rollouts;
  if (sft.length === 0) return maxTokens;
  return Math.min(
    maxTokens,
    Math.ceil(sum(sft.map(({ mask }) => mask.reduce((count, trained) => count + trained, 0))) / sft.length),
  );
}

function secondsFor(
  { trainTokens, sampleTokens, scoreTokens }: Workload,
  cost: CostEstimate | undefined,
): number | null {
  return cost ? trainTokens / cost.trainRate + sampleTokens / cost.sampleRate + scoreTokens / cost.scoreRate : null;
}

/** Every stage's weights, the export and a marked base, with the old and the new full checkpoint while one replaces the other. */
function diskFor(
  { recipe, info, format }: Inputs,
  stages: readonly Stage[],
  { checkpointBytes }: CostEstimate,
): number {
  const copies = Number(Boolean(recipe.export)) + Number(Boolean(format.newTokens));
  const exportBytes = copies * 4 * info.parameters;
  return Math.ceil((2 + (stages.length + (recipe.draft ? 0 : 1)) * WEIGHTS_SHARE) * checkpointBytes + exportBytes);
}
