/** A recipe as a list of stages. Whatever is wrong with its model, files or rows comes out here. */

import { stat } from 'node:fs/promises';
import { EFFORTS, InputError, untilAborted } from '@temperkit/core';
import { GRACE_MS } from '@temperkit/environments';
import { isTraining, type Origin, type Stage, type Warning } from '@temperkit/trainer';
import { leaksIn, warningsOf, withSharedUse } from '../data/report.ts';
import type { RecipeDomain } from '../domains/domain.ts';
import { asBegun } from '../recipe/defaults.ts';
import { withReplyCap } from '../recipe/reply-cap.ts';
import type { Recipe } from '../recipe/schema.ts';
import type { DataReport } from '../results/summary.ts';
import { type CustomSettings, customStages } from '../stages/custom/stage.ts';
import { dpoStage } from '../stages/dpo/stage.ts';
import { acceptanceStage } from '../stages/draft/acceptance.ts';
import { loadDraftPrompts } from '../stages/draft/prompts.ts';
import { DRAFT_STAGE, draftStage } from '../stages/draft/stage.ts';
import { evalSampling } from '../stages/eval/scoring.ts';
import { type EvalStage, evalStage } from '../stages/eval/stage.ts';
import { checkStage, type Trial } from '../stages/export/check.ts';
import { exportStage } from '../stages/export/stage.ts';
import { mopdStages } from '../stages/mopd/stage.ts';
import { validationTasks } from '../stages/rl/course.ts';
import { judgeCheckStages } from '../stages/rl/judge-check.ts';
import { bestExpert, type ExpertStage, expertStages } from '../stages/rl/stage.ts';
import { loadSftData } from '../stages/sft/data.ts';
import { MIGRATION_WARNING, migrateSft } from '../stages/sft/migration.ts';
import { SFT_STAGE, type SftRows, sftStage } from '../stages/sft/stage.ts';
import type { Inputs, RecipeStage } from '../stages/shared/stage.ts';
import { loadSynthesis, type Synthesis } from '../stages/synthesize/sources.ts';
import { type SynthesizeStage, synthesizeStage } from '../stages/synthesize/stage.ts';
import { SYNTHESIZE_STAGE } from '../stages/synthesize/store.ts';
import { type Commits, pinDatasets } from './datasets.ts';
import { type LoadContext, loadInputs } from './inputs.ts';
import { requireMemory } from './memory.ts';

export interface LoadedRecipe {
  /** With the defaults that depend on the data. */
  recipe: Recipe;
  inputs: Inputs;
  /** In the order that they run. */
  stages: Stage[];
  /** Those of them that others need to know. */
  synthesize: SynthesizeStage | undefined;
  experts: ExpertStage[];
  evaluation: EvalStage;
  sft: SftRows | undefined;
  synthesis: Synthesis | undefined;
  warnings: Warning[];
}

export const trainingStagesIn = (stages: readonly Stage[]): RecipeStage[] => stages.filter(isTraining);

const plain = (messages: Iterable<string>): Warning[] => Array.from(messages, (message) => ({ message }));

const REPORT_ORDER = ['sft', 'dpo', 'domains', 'draft', 'synthesize'];

export function reportsOf({ domains }: Inputs, stages: readonly Stage[]): DataReport[] {
  const placeOf = ({ key }: DataReport): number => REPORT_ORDER.findIndex((section) => key.startsWith(section));
  const reports = [...trainingStagesIn(stages), ...domains].flatMap(({ reports = [] }) => reports);
  return withSharedUse(reports.sort((a, b) => placeOf(a) - placeOf(b)));
}

/** For a run or its plan: under the defaults that the run began with, and only if it fits in memory. */
export async function loadToTrain(given: Recipe, context: LoadContext): Promise<LoadedRecipe & { commits: Commits }> {
  const { runtime, emit, saved } = context;
  const { recipe, commits } = await pinDatasets(saved ? await asBegun(given, saved) : given, context);
  for (const file of recipe.sft?.data ?? []) {
    // Opening the model's files takes a moment too, so the wait is announced first.
    const { size = 0 } = (await stat(file).catch(() => undefined)) ?? {};
    emit({ type: 'loading', activity: 'reading', file, done: 0, total: size });
  }
  await requireMemory(recipe, runtime);
  return { ...(await loadStages(recipe, context)), commits };
}

export function loadStages(recipe: Recipe, context: LoadContext): Promise<LoadedRecipe> {
  // A user's file may never finish loading.
  return untilAborted(load(recipe, context), context.signal, GRACE_MS);
}

async function load(given: Recipe, context: LoadContext): Promise<LoadedRecipe> {
  const { runtime, signal, saved } = context;
  const { sft, dpo, rl, mopd, draft, stages: custom = [] } = given;
  signal?.throwIfAborted();
  if (draft && !runtime.trainDraft) {
    throw new InputError(`The ${runtime.name} runtime cannot train a draft. Remove draft from the recipe.`);
  }
  const { warnings, ...inputs } = await loadInputs(given, context);
  const rows: SftRows | undefined = sft && (await loadSftData(inputs, sft));
  const recipe = withReplyCap(given, inputs, rows?.longestReply ?? 0);
  inputs.recipe = recipe;

  const stages: Stage[] = rl ? judgeCheckStages(inputs.domains, { coldStart: false }) : [];
  /** The model as the stages so far leave it. */
  let model: Origin = null;
  const add = (added: readonly Stage[]): void => {
    stages.push(...added);
    model = added.findLast(isTraining)?.id ?? model;
  };
  const addCustom = async (before: CustomSettings['before']): Promise<void> => {
    for (const own of custom.filter((each) => each.before === before)) {
      add(await customStages(inputs, own, model, trainingStagesIn(stages)));
    }
  };

  const synthesis = recipe.synthesize && (await loadSynthesis(inputs, recipe.synthesize, warnings));
  let synthesize: SynthesizeStage | undefined;
  if (sft && rows) {
    if (synthesis) {
      rows.synthesis = { stage: SYNTHESIZE_STAGE, digest: synthesis.digest };
      synthesize = synthesizeStage(inputs, synthesis, sft, rows);
    } else if (saved)
      rows.migration = await migrateSft(sft, saved, { rowsDigest: rows.digest, isFormat1: !inputs.leftOut.hasRecord });
    if (rows.migration) warnings.push(MIGRATION_WARNING);
    add([...(synthesize ? [synthesize] : []), sftStage(inputs, sft, rows)]);
  }
  if (dpo) add([await dpoStage(inputs, dpo, inputs.coldStart)]);
  await addCustom('rl');
  const start = stages.findLast(isTraining)?.id ?? null;
  const experts = rl ? await expertStages(inputs, rl, start) : [];
  add(rl ? [...judgeCheckStages(inputs.domains, { coldStart: true }), ...experts] : []);
  // Without distillation, the first domain's best expert is the model.
  const among = experts.filter(({ domain }) => domain === experts[0]?.domain).map(({ id }) => id);
  if (among.length > 0) model = { among, choose: (records) => bestExpert(among, records) };
  if (mopd) add(await mopdStages(inputs, mopd, experts, start));
  // An expert with no budget has been held to its start already.
  const trials =
    mopd || rl?.efforts
      ? trialsOf(inputs, mopd?.validationTasks ? mopd : rl, mopd ? undefined : experts[0]?.domain, stages)
      : [];
  if (trials.length > 0 && custom.every(({ before }) => before !== undefined)) {
    const { stage, chosen } = checkStage(inputs, { candidate: model, start }, trials);
    stages.push(stage);
    model = chosen;
  }
  await addCustom(undefined);

  const evaluation = evalStage(
    inputs,
    recipe.eval,
    trainingStagesIn(stages),
    Boolean(recipe.model.lora) || typeof recipe.export === 'string',
  );
  if (draft)
    stages.push(
      draftStage(inputs, draft, await loadDraftPrompts(inputs, draft, rows), model, trainingStagesIn(stages)),
    );
  stages.push(exportStage(inputs, recipe.export, model, draft ? DRAFT_STAGE : null), evaluation);
  const { split } = recipe.eval;
  if (draft && split !== 'none') {
    stages.push(acceptanceStage(inputs, draft, { split, sampling: evalSampling(inputs, recipe.eval), final: model }));
  }

  const reports = reportsOf(inputs, stages);
  const messages = new Set([...reports.flatMap(warningsOf), ...warnings]);
  const loaded = {
    recipe,
    inputs,
    stages,
    synthesize,
    experts,
    evaluation,
    sft: rows,
    synthesis,
    warnings: [...inputs.leftOut.warnings, ...leaksIn(reports), ...plain(messages)],
  };
  // Once SFT has saved a step its rows are settled.
  return saved?.stages[SFT_STAGE] ? withSynthesizedRows(loaded, saved.directory, false) : loaded;
}

/** The validation on which the last of `stages`, or else an expert of the domain `only`, is held to its start. */
function trialsOf(
  inputs: Inputs,
  rl: { validationTasks?: number } | undefined,
  only: RecipeDomain | undefined,
  stages: readonly Stage[],
): Trial[] {
  const { withoutEfforts = [] } = trainingStagesIn(stages).at(-1)?.evaluated ?? {};
  const highest = EFFORTS.findLast((effort) => inputs.efforts.includes(effort)) ?? null;
  return (only ? [only] : inputs.domains).flatMap((domain) => {
    const tasks = validationTasks({ inputs, rl, domain });
    const effort = withoutEfforts.includes(domain.name) ? null : highest;
    return domain.train && tasks.length > 0 ? { domain, tasks, effort } : [];
  });
}

/** With SFT on the rows that a run folder holds, if the recipe synthesizes any. */
export async function withSynthesizedRows(
  loaded: LoadedRecipe,
  directory: string,
  sample: boolean,
): Promise<LoadedRecipe> {
  if (!loaded.synthesize) return loaded;
  const { stage, warnings } = await loaded.synthesize.sftIn(directory, sample);
  const stages = loaded.stages.map((each) => (each.id === stage.id ? stage : each));
  return { ...loaded, stages, warnings: [...loaded.warnings, ...plain(warnings)] };
}
