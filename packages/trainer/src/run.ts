import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { codeOf, messageOf, type Runtime, sum, TemperkitError } from '@temperkit/core';
import { abortingBeforeExit, machineMemory, writeJson } from '@temperkit/core/node';
import type { Diagnosis, TrainerEvent } from './events.ts';
import { type Clock, startClock } from './folder/clock.ts';
import {
  type MetricsLine,
  type RunSummary,
  readMetrics,
  STAGES_FILE,
  type StageDescription,
  SUMMARY_FILE,
} from './folder/read-logs.ts';
import { forgetStages, readSavedRun, withoutStages } from './folder/redo.ts';
import { RunFolder } from './folder/run-folder.ts';
import { RECIPE_FILE, type RunState, type SavedRun } from './folder/state.ts';
import { type StatusFile, startStatus } from './folder/status.ts';
import { collectWarnings, isDiagnosis, type Warnings } from './folder/warnings.ts';
import { checkMlflow, type EndTracking, type MlflowOptions, trackInMlflow } from './mlflow/track.ts';
import { trainStage } from './training/loop.ts';
import { checkRedo, checkStages, checkUnchanged, verifyCheckpoints, withAllNeeds } from './training/resume.ts';
import { isTraining, type RunContext, type RunModel, type Stage } from './training/stage.ts';

export interface RunControl<Event = never> {
  /** The caller closes it. */
  runtime: Runtime;
  /** The run folder. If it holds a run, that run resumes. */
  out: string;
  /** Stages to train again from their start, by id. All that needs them is forgotten too, each time it is passed. */
  redo?: string | readonly string[];
  /** Aborting saves the steps that have finished, then rejects with the signal's reason. */
  signal?: AbortSignal;
  onEvent?: (event: TrainerEvent | Event) => void;
  /** Sends the metrics to the MLflow server at `MLFLOW_TRACKING_URI`. */
  mlflow?: MlflowOptions;
  /** Reads a training stage's metrics once it has ended or failed. What it finds is warned of, and is in the summary. */
  diagnose?(stage: StageDescription, lines: readonly MetricsLine[]): Diagnosis[];
  /** Is called first, with a function through which the caller can add warnings of its own to the run. */
  onStart?(warn: (message: string) => void): void;
}

export interface RunStagesOptions extends RunControl, RunModel {
  stages: readonly Stage[];
}

/** Runs the stages that are left, in order. Run it again to resume. */
export function runStages({ stages, ...options }: RunStagesOptions): Promise<RunSummary> {
  const { runtime, qat, quantize, lora, seed, checkpoints } = options;
  const base = existsSync(options.base) ? resolve(options.base) : options.base;
  return runPlan(options, async ({ signal }) => {
    const { fingerprint } = await runtime.describe(base, { signal });
    const shared = { base: { content: fingerprint }, qat, quantize, lora, seed };
    return {
      model: { base, qat, quantize, lora, seed, checkpoints },
      recipe: { formatVersion: 1, seed, model: { base, qat, quantize, lora } },
      stages: stages.map((stage) =>
        isTraining(stage) ? { ...stage, settings: { ...shared, ...stage.settings } } : stage,
      ),
    };
  });
}

export interface RunPlan {
  model: RunModel;
  /** JSON, for `recipe.json`. Its `model` tells other tools what the checkpoints were trained from. */
  recipe: object;
  stages: readonly Stage[];
  /** Writes the base, if it lies in the run folder. That is locked by then. */
  writeBase?(): Promise<void>;
  /** Runs before the first stage, and may return them anew. `timeAs` counts the time from then on as a stage's. */
  start?(run: RunContext, timeAs: (stage: string) => void): Promise<readonly Stage[]>;
  /** Runs before the folder is released, and also if it could not be opened. */
  close?(): Promise<void>;
}

export interface PlanContext<Event> {
  saved: SavedRun;
  /** It also aborts at an uncaught error. */
  signal: AbortSignal;
  emit(event: TrainerEvent | Event): void;
}

/** `runStages` for stages that take time to make, or that depend on what the run folder holds. */
export function runPlan<Event extends { type: string } = never>(
  control: RunControl<Event>,
  makePlan: (context: PlanContext<Event>) => Promise<RunPlan>,
): Promise<RunSummary> {
  const { runtime, out } = control;
  const redo = [control.redo ?? []].flat();
  const started = performance.now();
  const warnings = collectWarnings<Event>(control.onEvent);
  const { emit } = warnings;
  control.onStart?.((message) => emit({ type: 'warning', message }));
  return abortingBeforeExit(control.signal, async (signal) => {
    if (control.mlflow) checkMlflow();
    const plan = await makePlan({ saved: await readSavedRun(out, redo), signal, emit });
    let folder: RunFolder | undefined;
    let clock: Clock | undefined;
    let endTracking: EndTracking | undefined;
    let status: StatusFile | undefined;
    let summary: RunSummary | undefined;
    let ending: Parameters<StatusFile['end']> = ['finished'];
    try {
      checkStages(plan.stages);
      folder = await RunFolder.open(out, (state, directory) => resumable(plan, runtime, directory, state, redo));
      clock = await startClock(folder.directory, started);
      status = await startStatus(folder.directory);
      await writeJson(join(folder.directory, RECIPE_FILE), plan.recipe);
      await warnings.keepIn(folder);
      const run = { ...plan.model, runtime, folder, emit, signal };
      const stages = (await plan.start?.(run, clock.switchTo)) ?? plan.stages;
      endTracking =
        control.mlflow &&
        (await trackInMlflow(run, stages, { ...control.mlflow, recipe: plan.recipe, isRedone: redo.length > 0 }));
      summary = await runInOrder(run, stages, { clock, status, warnings, diagnose: control.diagnose });
      return summary;
    } catch (error) {
      ending = control.signal?.aborted ? ['stopped'] : ['failed', messageOf(error)];
      throw error;
    } finally {
      warnings.switchTo(undefined);
      await endTracking?.(summary);
      await plan.close?.();
      await clock?.stop();
      await warnings.saved();
      await status?.end(...ending);
      await folder?.close();
    }
  }).catch((error: unknown) => {
    // An error that crossed from a worker thread may have lost its code.
    if (!/\b(ENOSPC|EDQUOT)\b/.test(`${codeOf(error)} ${messageOf(error)}`)) throw error;
    const message = `The disk is full (${messageOf(error)}). Free some space, then run again to resume ${out}${redo.length > 0 ? ', without --redo' : ''}.`;
    throw new TemperkitError(message, { cause: error });
  });
}

/** The state to resume from. Nothing is forgotten until every check has passed. */
async function resumable(
  { stages, model, writeBase }: RunPlan,
  runtime: Runtime,
  directory: string,
  state: RunState,
  redo: readonly string[],
): Promise<RunState> {
  const saved = { directory, stages: state.stages };
  checkRedo(stages, saved, redo);
  const isRedone = ({ id, needs }: Stage): boolean => [id, ...needs].some((each) => redo.includes(each));
  const withNeeds = withAllNeeds(stages);
  for (const stage of withNeeds) if (!isRedone(stage)) await stage.check?.(directory);
  checkUnchanged(stages, saved, redo);
  await writeBase?.();
  const kept = withoutStages(state, redo);
  await verifyCheckpoints(directory, kept, runtime, model.base);
  const after = await forgetStages(directory, state, kept);
  for (const stage of withNeeds.filter(isRedone)) await stage.forget?.(directory);
  return { ...after, machineMemory: after.machineMemory ?? machineMemory() };
}

interface Observers extends Pick<RunControl, 'diagnose'> {
  clock: Clock;
  status: StatusFile;
  warnings: Pick<Warnings<never>, 'all' | 'switchTo'>;
}

async function runInOrder(run: RunContext, stages: readonly Stage[], observers: Observers): Promise<RunSummary> {
  const { folder, emit } = run;
  const { clock, status, warnings, diagnose } = observers;
  const summaryFile = join(folder.directory, SUMMARY_FILE);
  const trained = stages.filter(isTraining);
  const before = folder.state.stages;
  // A summary means that the run is finished, which a new stage makes untrue.
  if (trained.some(({ id }) => !before[id]?.done)) await rm(summaryFile, { force: true });
  const described = stages.map(({ id, kind, labels }) => ({ id, kind, labels }));
  await writeJson(join(folder.directory, STAGES_FILE), { formatVersion: 1, stages: described });
  const progress = trained.map(({ id, steps }) => ({ id, step: before[id]?.step ?? 0, steps }));
  emit({ type: 'start', resumed: Object.keys(before).length > 0, stages: progress });

  // Two machines of one size differ a little.
  if (machineMemory() < 0.9 * (folder.state.machineMemory ?? 0)) {
    const message =
      'This run began on a machine with more memory, and keeps its sizes so that its result does not change. ' +
      "If memory runs out, resume it with a limit, such as a recipe's runtime.memory.";
    emit({ type: 'warning', message });
  }

  const warnOfFaults = async (stage: Stage): Promise<void> => {
    if (!diagnose) return;
    const lines = (await readMetrics(folder.directory)).filter((line) => line.stage === stage.id);
    for (const diagnosis of diagnose(stage, lines)) emit({ type: 'warning', ...diagnosis });
  };

  const added = {};
  for (const stage of withAllNeeds(stages)) {
    clock.switchTo(stage.id);
    status.switchTo(stage.id);
    warnings.switchTo(isTraining(stage) ? stage.id : undefined);
    Object.assign(added, await stage.run?.(run));
    if (isTraining(stage)) await trainStage(run, stage).finally(() => warnOfFaults(stage));
  }

  const seconds = clock.read();
  const secondsIn = (some: readonly Stage[]): number => sum(some.map(({ id }) => seconds[id] ?? 0));
  const records = folder.state.stages;
  const summary: RunSummary = {
    formatVersion: 1,
    seconds: sum(Object.values(seconds)),
    trainSeconds: secondsIn(trained),
    evalSeconds: secondsIn(stages.filter(({ kind }) => kind === 'eval')),
    maxLogprobGap: Math.max(0, ...Object.values(records).map(({ maxLogprobGap }) => maxLogprobGap)),
    comparedTokens: sum(Object.values(records).map(({ comparedTokens }) => comparedTokens)),
    warnings: warnings.all().map(({ message }) => message),
    diagnoses: warnings.all().filter(isDiagnosis),
    model: { name: trained.at(-1)?.name ?? 'base', directory: null },
    stages: trained.map(({ id, steps }) => {
      const { trainedTokens = 0, selection } = records[id] ?? {};
      const validation = selection && { start: selection.start, best: selection.best };
      return { id, steps, trainedTokens, seconds: seconds[id] ?? 0, ...(validation && { validation }) };
    }),
    evals: [],
    ...added,
  };
  await folder.commit({ final: summary.model.name });
  await writeJson(summaryFile, summary);
  return summary;
}
