import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, type Dispatcher, messageOf, type Runtime, sum, TemperkitError } from '@temperkit/core';
import { writeJson } from '@temperkit/core/node';
import { measureAcceptance } from './draft/acceptance.ts';
import { evaluateRun } from './evaluation/final.ts';
import type { RunEvent } from './events.ts';
import { exportFinal } from './export.ts';
import { type Clock, startClock } from './folder/clock.ts';
import { SUMMARY_FILE } from './folder/read-logs.ts';
import { RECIPE_FILE } from './folder/read-run.ts';
import { checkFolder, RunFolder } from './folder/run-folder.ts';
import { type Inputs, loadInputs, withInputs } from './inputs/inputs.ts';
import { withMarkedBase } from './inputs/marked-base.ts';
import { savedRun } from './inputs/saved-run.ts';
import { coldStartIn, type JudgeSession, seatJudges } from './judge/session.ts';
import type { Recipe } from './recipe/schema.ts';
import { trainExpertsElsewhere } from './spread/experts.ts';
import { projectHash } from './spread/hash.ts';
import { SFT_STAGE } from './stages/sft.ts';
import { expertsOf, finalStage, rankExperts, stagesOf } from './stages/stages.ts';
import type { Summary } from './summary.ts';
import { runSynthesis, summarizeSynthesis } from './synthesis/stage.ts';
import { checkSynthesis, forgetSynthesis, SYNTHESIZE_STAGE, withSynthesized } from './synthesis/store.ts';
import { checkRedo, forgetStages, withoutStages } from './training/redo.ts';
import { asBegun, checkUnchanged, verifyCheckpoints } from './training/resume.ts';
import type { RunContext, Stage } from './training/stage.ts';
import { trainStage } from './training/train-stage.ts';
import { abortingBeforeExit } from './user-code/uncaught.ts';
import { collectWarnings, type Warnings } from './warnings.ts';

export interface RunOptions {
  /** From `loadRecipe` or `parseRecipe`. */
  recipe: Recipe;
  /** The caller closes it. */
  runtime: Runtime;
  /** The run folder. If it holds a run, that run resumes. */
  out: string;
  /** Stages to train again from their start, by id. All that depends on them is forgotten too, each time it is passed. */
  redo?: string | readonly string[];
  /** Aborting saves the steps that have finished, then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Sends training's rollouts, and their grading, to workers. The caller closes it. */
  dispatcher?: Dispatcher;
  /** With a dispatcher: each expert is trained whole on a worker, and the domains side by side. */
  spreadExperts?: boolean;
  onEvent?: (event: RunEvent) => void;
}

/** Checks every input, trains the stages that are left, exports the final model and evaluates. */
export function runRecipe(options: RunOptions): Promise<Summary> {
  return abortingBeforeExit(options.signal, (signal) => loadAndRun({ ...options, signal }));
}

async function loadAndRun(options: RunOptions): Promise<Summary> {
  const { runtime, out, signal } = options;
  const started = performance.now();
  try {
    await checkFolder(out);
    const redo = [options.redo ?? []].flat();
    const recipe = await asBegun(options.recipe, out, redo);
    const saved = await savedRun(out, redo);
    const warnings = collectWarnings(options.onEvent);
    return await withInputs(loadInputs(recipe, runtime, signal, warnings.emit, saved), (inputs) =>
      openAndRun(options, inputs, warnings, started),
    );
  } catch (error) {
    // An error that crossed from a worker thread may have lost its code.
    if (!/\b(ENOSPC|EDQUOT)\b/.test(`${codeOf(error)} ${messageOf(error)}`)) throw error;
    const message = `The disk is full (${messageOf(error)}). Free some space, then run again to resume ${options.out}${options.redo?.length ? ', without --redo' : ''}.`;
    throw new TemperkitError(message, { cause: error });
  }
}

async function openAndRun(options: RunOptions, given: Inputs, warnings: Warnings, started: number): Promise<Summary> {
  const { runtime, out, signal } = options;
  const { recipe } = given;
  const { emit } = warnings;
  const asked = [options.redo ?? []].flat();
  const { synthesis } = given;
  const isSampledAgain = asked.includes(SYNTHESIZE_STAGE);
  const redo = isSampledAgain ? [...asked, SFT_STAGE] : asked;
  const folder = await RunFolder.open(out, async (state, directory) => {
    const isSftKept = Boolean(withoutStages(state, redo).stages[SFT_STAGE]);
    const stages = stagesOf(isSftKept ? await withSynthesized(given, directory, signal) : given);
    checkRedo(asked, state, synthesis ? [{ id: SYNTHESIZE_STAGE }, ...stages] : stages);
    if (synthesis && !isSampledAgain) await checkSynthesis(directory, synthesis);
    checkUnchanged(directory, state, stages, redo);
    const kept = withoutStages(state, redo);
    if (Object.keys(kept.stages).length > 0) {
      const { model } = (await withMarkedBase(given, runtime, directory)).recipe;
      await verifyCheckpoints(directory, kept, runtime, model.base);
    }
    return forgetStages(directory, state, kept);
  });
  const clock = await startClock(folder.directory, started);
  try {
    await writeJson(join(folder.directory, RECIPE_FILE), recipe);
    await warnings.keepIn(folder);
    await given.save();
    if (isSampledAgain) await forgetSynthesis(folder.directory);
    const whole = await withSftRows(given, folder, clock, { emit, signal });
    const inputs = await withMarkedBase(whole, runtime, folder.directory);
    const { dispatcher, spreadExperts: experts = false } = options;
    const spread = dispatcher && { dispatcher, experts, hash: projectHash(inputs) };
    const run = { runtime, folder, format: inputs.format, emit, signal, spread };
    const judges = seatJudges(inputs, {
      runtime,
      directory: folder.directory,
      emit,
      coldStart: () => coldStartIn(folder, recipe),
    });
    return await runStages(run, inputs, stagesOf(inputs), clock, judges, warnings).finally(judges.close);
  } finally {
    await clock.stop();
    await warnings.saved();
    await folder.close();
  }
}

/** Once SFT has saved a step its rows are settled, so nothing more is sampled. */
async function withSftRows(
  inputs: Inputs,
  { directory, state }: RunFolder,
  clock: Clock,
  { emit, signal }: Pick<RunContext, 'emit' | 'signal'>,
): Promise<Inputs> {
  if (!inputs.synthesis || state.stages[SFT_STAGE]) return withSynthesized(inputs, directory, signal);
  // They are worth hearing before a model is paid.
  for (const message of inputs.warnings) emit({ type: 'warning', message });
  clock.switchTo(SYNTHESIZE_STAGE);
  return runSynthesis({ ...inputs, warnings: [] }, inputs.synthesis, { directory, emit, signal });
}

async function runStages(
  run: RunContext,
  inputs: Inputs,
  stages: readonly Stage[],
  clock: Clock,
  judges: JudgeSession,
  warnings: Warnings,
): Promise<Summary> {
  const { folder, emit } = run;
  const { recipe } = inputs;
  const summaryFile = join(folder.directory, SUMMARY_FILE);
  const before = folder.state.stages;
  // A summary means that the run is finished, which a new stage makes untrue.
  if (stages.some(({ id }) => !before[id]?.done)) await rm(summaryFile, { force: true });
  const progress = stages.map(({ id, steps }) => ({ id, step: before[id]?.step ?? 0, steps }));
  emit({ type: 'start', resumed: Object.keys(before).length > 0, stages: progress });
  for (const message of inputs.warnings) emit({ type: 'warning', message });

  const chains = expertsOf(inputs);
  for (const stage of stages) {
    clock.switchTo(stage.id);
    if (run.spread?.experts && stage.id === chains[0]?.id) await trainExpertsElsewhere(run, run.spread, recipe, chains);
    await trainStage(run, recipe, stage);
  }

  clock.switchTo('export');
  const experts = rankExperts(chains, folder.state);
  const final = finalStage(inputs, folder.state);
  const model = await exportFinal(run, inputs, final);

  clock.switchTo('eval');
  const { evals, comparisons } = await evaluateRun(run, inputs);
  const drafts = await measureAcceptance(run, inputs, final);

  const usage = await judges.account(run.signal);
  const seconds = clock.read();
  const records = folder.state.stages;
  const summary: Summary = {
    formatVersion: 1,
    seconds: sum(Object.values(seconds)),
    trainSeconds: sum(stages.map(({ id }) => seconds[id] ?? 0)),
    evalSeconds: seconds.eval ?? 0,
    maxLogprobGap: Math.max(...Object.values(records).map(({ maxLogprobGap }) => maxLogprobGap)),
    comparedTokens: sum(Object.values(records).map(({ comparedTokens }) => comparedTokens)),
    warnings: warnings.all(),
    model,
    stages: stages.map(({ id, steps }) => ({
      id,
      steps,
      trainedTokens: records[id]?.trainedTokens ?? 0,
      seconds: seconds[id] ?? 0,
    })),
    ...(inputs.synthesis && { synthesized: await summarizeSynthesis(inputs.synthesis, folder.directory) }),
    experts,
    evals,
    comparisons,
    ...(drafts && { drafts }),
    ...(usage.length > 0 && { judges: usage }),
    data: inputs.reports.map(({ key, rows, overLong, skipped, heldOut, unused }) => ({
      key,
      rows,
      overLong: overLong.length,
      skipped: skipped.length,
      heldOut,
      unused,
    })),
  };
  await writeJson(summaryFile, summary);
  return summary;
}
