import { type CostEstimate, type Runtime, sum } from '@temperkit/core';
import { checkMlflow, checkStages, checkUnchanged, readSavedRun, type SavedRun, type Stage } from '@temperkit/trainer';
import type { Recipe } from '../recipe/schema.ts';
import type { RunEvent } from '../results/events.ts';
import type { DataReport } from '../results/summary.ts';
import { SFT_STAGE } from '../stages/sft/stage.ts';
import { assume } from '../stages/shared/assumptions.ts';
import { secondsFor, total, type Workload } from '../stages/shared/workload.ts';
import { planSynthesis } from '../stages/synthesize/sources.ts';
import { deferring } from './inputs.ts';
import { gigabytes, peakMemory, teachersOpenIn } from './memory.ts';
import { type JudgePlan, planJudges } from './plan-judges.ts';
import { type LoadedRecipe, loadToTrain, reportsOf, trainingStagesIn } from './stages.ts';

/** What is left of a stage. */
export interface StagePlan extends Pick<Workload, 'trainTokens' | 'contextTokens' | 'sampleTokens' | 'scoreTokens'> {
  id: string;
  steps: number;
  /** `null` when the runtime has no estimates, here and below. */
  seconds: number | null;
}

/** What a run would do and cost. */
export interface Plan {
  model: { base: string; architecture: string; parameters: number };
  data: DataReport[];
  /** The assumed length of a turn: that of the mean SFT reply or, without SFT, a usual one. */
  attemptTokens: number;
  /** For each domain with a harness: the combinations to train on and held out, and the turns assumed. */
  agents: { domain: string; training: number; heldOut: number; turns: number }[];
  /** What the synthesize stage would ask of its model. Its time, and the rows that it adds to SFT, are in no estimate. */
  synthesize: { domain: string; tasks: number; attempts: number }[];
  /** For each domain with a judge. Its time is not in the stages'. */
  judges?: JudgePlan[];
  /** Those that the run folder has finished are left out, and named in `finished`. */
  stages: StagePlan[];
  finished: string[];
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
  /** The run folder, and the stages to redo. The plan then covers only what is left. */
  out?: string;
  redo?: string | readonly string[];
  signal?: AbortSignal;
  /** Is called with the progress through the data files. */
  onEvent?: (event: RunEvent) => void;
}

/** A checkpoint without AdamW's two moments is a third of one with them. */
const WEIGHTS_SHARE = 1 / 3;
/** RL's largest batch over its mean, since the number of groups that train varies. Other stages' batches vary little. */
const RL_PEAK_TO_MEAN = 2;

/** Makes every check that a run makes of its inputs, and estimates its cost. It opens no model and writes nothing. */
export async function planRun(options: PlanOptions): Promise<Plan> {
  const { runtime, out, signal, onEvent: emit = () => {} } = options;
  const redo = [options.redo ?? []].flat();
  if (options.recipe.mlflow) checkMlflow();
  const saved = out ? await readSavedRun(out, redo) : undefined;
  return deferring(async (defer) => {
    const loaded = await loadToTrain(options.recipe, { runtime, signal, emit, saved, defer });
    checkStages(loaded.stages);
    if (saved) checkUnchanged(loaded.stages, saved);
    return planFor(loaded, saved);
  });
}

async function planFor(loaded: LoadedRecipe, saved: SavedRun | undefined): Promise<Plan> {
  const { recipe, inputs } = loaded;
  const { runtime } = inputs;
  const { base, qat, quantize, lora } = recipe.model;
  const records = saved?.stages ?? {};
  const assumed = await assume(
    inputs,
    loaded.sft?.spans ?? [],
    records[SFT_STAGE]?.done ? saved?.directory : undefined,
  );
  const stages = trainingStagesIn(loaded.stages).filter(({ id }) => !records[id]?.done);
  const cost = await runtime.estimate?.({ base, qat, quantize, train: lora ? { lora } : 'full' });
  const timeOf = (work: Workload): number | null => (cost ? secondsFor(work, cost) : null);

  const plans = stages.map((stage): StagePlan => {
    const steps = stage.steps - (records[stage.id]?.step ?? 0);
    const work = total([
      total([stage.workload?.(assumed) ?? {}], steps / Math.max(stage.steps, 1)),
      { opens: 1, saves: 1 },
    ]);
    return { id: stage.id, steps, ...countsOf(work), seconds: timeOf(work) };
  });
  const evaluation = await loaded.evaluation.workload(assumed, saved);
  const { sampleTokens, scoreTokens } = countsOf(evaluation);
  const judges = await planJudges(loaded, assumed.replyTokens);
  const peakOf = ({ trainTokens, contextTokens, steps }: StagePlan, i: number): number =>
    ((stages[i]?.kind === 'rl' ? RL_PEAK_TO_MEAN : 1) * (trainTokens + contextTokens)) / (steps || 1);
  const batchTokens = Math.max(0, ...plans.map(peakOf));
  const cachedTokens = Math.max(...[...plans, evaluation].map((work) => work.sampleTokens + work.scoreTokens));
  const memoryBytes = (await peakMemory(recipe, runtime, { batchTokens, cachedTokens }))?.bytes ?? null;

  const warnings = loaded.warnings.map(({ message }) => message);
  for (const { id } of stages.filter(({ workload }) => !workload))
    warnings.push(`Stage ${id} is your own, so its work is in no estimate.`);
  for (const { domain } of judges.filter(({ overCap }) => overCap)) {
    warnings.push(
      `domains.${domain}.judge is likely to meet its cap. The run will then stop, and resume once it is raised.`,
    );
  }
  const limit = recipe.runtime.memory;
  if (limit && memoryBytes && memoryBytes > limit) {
    warnings.push(
      `The run needs about ${gigabytes(memoryBytes)}, and runtime.memory is ${gigabytes(limit)}. ` +
        `To use less, set ${teachersOpenIn(recipe) > 1 ? 'mopd.loadTeachers to in-turn, or ' : ''}${lora ? 'model.quantize' : 'model.lora'}.`,
    );
  }
  return {
    model: { base, architecture: inputs.info.architecture, parameters: inputs.info.parameters },
    data: reportsOf(inputs, loaded.stages),
    attemptTokens: assumed.replyTokens,
    agents: inputs.domains.flatMap((domain) => {
      const { training, heldOut } = domain.agent?.pool ?? {};
      const turns = Math.round(assumed.attemptsIn(domain).turns);
      return training && heldOut
        ? [{ domain: domain.name, training: training.length, heldOut: heldOut.length, turns }]
        : [];
    }),
    synthesize: planSynthesis(loaded.synthesis),
    ...(judges.length > 0 && { judges }),
    stages: plans,
    finished: Object.keys(records).filter((id) => records[id]?.done),
    eval: { sampleTokens, scoreTokens, seconds: timeOf(evaluation) },
    memoryBytes,
    diskBytes: cost ? diskFor(loaded, stages, cost) : null,
    trainSeconds: cost ? sum(plans.map(({ seconds }) => seconds ?? 0)) : null,
    warnings,
  };
}

const countsOf = ({ trainTokens, contextTokens, sampleTokens, scoreTokens }: Workload) => ({
  trainTokens: Math.round(trainTokens),
  contextTokens: Math.round(contextTokens),
  sampleTokens: Math.round(sampleTokens),
  scoreTokens: Math.round(scoreTokens),
});

/** Every stage's weights, the export and a marked base, with the old and the new full checkpoint while one replaces the other. */
function diskFor(
  { recipe, inputs: { info, format } }: LoadedRecipe,
  stages: readonly Stage[],
  { checkpointBytes }: CostEstimate,
): number {
  const copies = Number(Boolean(recipe.export)) + Number(Boolean(format.newTokens));
  const exportBytes = copies * 4 * info.parameters;
  return Math.ceil((2 + (stages.length + (recipe.draft ? 0 : 1)) * WEIGHTS_SHARE) * checkpointBytes + exportBytes);
}
