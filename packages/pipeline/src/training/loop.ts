/**
 * The one training loop. It knows nothing of SFT, RL or distillation: a stage's row source hides them.
 *
 * `record` changes only once a step or a validation is whole and logged, so it always describes the model, and a
 * checkpoint is the two saved together.
 */

import { type Learner, type Model, messageOf, TemperkitError } from '@temperkit/core';
import { startPace } from '../events.ts';
import { METRICS, trajectoryLog } from '../folder/logs.ts';
import type { Selection, StageRecord } from '../folder/state.ts';
import type { Recipe } from '../recipe/schema.ts';
import type { Validation } from '../summary.ts';
import { learningRateAt } from './schedule.ts';
import { isBetter, startSelection } from './selection.ts';
import type { PreparedStage, RowSource, RunContext, Stage, Validator } from './stage.ts';
import { update } from './update.ts';

const MAX_NON_FINITE_STREAK = 3;

export interface LoopOptions {
  run: RunContext;
  stage: Stage;
  prepared: PreparedStage;
  model: Model;
  learner: Learner;
  /** Where the stage stands. At step 0 its weights are those that it starts from. */
  record: StageRecord;
  cadence: Recipe['checkpoints'];
}

export async function trainLoop(options: LoopOptions): Promise<void> {
  const source = options.prepared.rows(options.model, options.record.source);
  try {
    await trainOn(source, options);
  } finally {
    await source.close?.();
    // The attempts that were still in use when the stage last saved.
    await options.run.folder.prune();
  }
}

async function trainOn(source: RowSource, options: LoopOptions): Promise<void> {
  const { run, stage, prepared, model, learner, cadence } = options;
  const { folder, emit, signal } = run;
  const { id, steps } = stage;
  const { validator } = prepared;
  let { record } = options;
  let saved = { step: record.step, at: performance.now() };
  /** False while the weights are ahead of `record`, and while they are being saved. */
  let canSave = true;
  const secondsLeft = startPace(record.step, steps);

  // Until something is trained there is nothing to lose, and with no checkpoint the stage's settings stay free to change.
  const hasUnsavedSteps = (): boolean => record.step > saved.step && record.trainedTokens > 0;
  const saveWeights = () => folder.save(learner, `${id}-${record.step}-weights`, { optimizer: false });
  const stepping: Learner = {
    accumulate: (rows) => learner.accumulate(rows),
    save: (given) => learner.save(given),
    step(given) {
      canSave = false;
      return learner.step(given);
    },
  };

  async function commit(change: Partial<StageRecord>): Promise<void> {
    canSave = false;
    record = { ...record, ...change };
    await folder.commit({ stages: { ...folder.state.stages, [id]: record }, final: undefined });
    saved = { step: record.step, at: performance.now() };
    canSave = true;
    emit({ type: 'checkpoint', stage: id, step: record.step, final: record.done });
  }

  async function checkpoint(): Promise<void> {
    canSave = false;
    await commit({ weights: await folder.save(learner, `${id}-${record.step}`, { optimizer: true }) });
  }

  async function takeStep(): Promise<void> {
    const started = performance.now();
    signal?.throwIfAborted();
    const batch = await source.next(record.step);
    const sourced = performance.now();
    const learningRate = learningRateAt(stage.optimizer, record.step, steps);
    const { optimizer, momentum, betas, epsilon, weightDecay, maxGradNorm } = stage.optimizer;
    const settings = { optimizer, learningRate, momentum, betas, epsilon, weightDecay, maxGradNorm };
    const { skipped, trainedTokens, ...result } = await update(stepping, batch, model.version, settings);

    const step = record.step + 1;
    const times = { seconds: (performance.now() - started) / 1000, learnSeconds: (performance.now() - sourced) / 1000 };
    const metrics = {
      ...batch.metrics,
      ...result.metrics,
      learningRate,
      rows: batch.rows.length,
      trainedTokens,
      ...times,
    };
    canSave = false;
    await folder.logs.append(trajectoryLog(id), batch.groups?.map((group) => ({ step, ...group })) ?? []);
    await folder.logs.append(METRICS, [{ type: 'step', stage: id, step, skipped, ...metrics }]);
    record = {
      ...record,
      step,
      source: source.snapshot?.(),
      nonFiniteStreak: skipped ? record.nonFiniteStreak + Number(skipped === 'non-finite') : 0,
      trainedTokens: record.trainedTokens + trainedTokens,
      maxLogprobGap: Math.max(record.maxLogprobGap, result.metrics.logprobGap ?? 0),
      comparedTokens: record.comparedTokens + (result.metrics.comparedTokens ?? 0),
    };
    canSave = true;
    await folder.prune(record);
    emit({ type: 'step', stage: id, step, steps, secondsLeft: secondsLeft(step), metrics, skipped });
    if (skipped === 'non-finite') reportNonFinite(run, id, record);
  }

  async function noteValidation(selection: Selection, validation: Validation): Promise<void> {
    const best = selection.best.step === validation.step;
    await folder.logs.append(METRICS, [{ type: 'validation', stage: id, ...validation, best }]);
    record = { ...record, selection: { ...selection, validated: validation.step } };
    await folder.prune(record);
    emit({ type: 'validation', stage: id, validation, best });
  }

  async function validateIfDue({ every, sample, judge, maxScoreDrop }: Validator): Promise<void> {
    const { step, selection } = record;
    if (!selection || selection.validated === step || (step % every !== 0 && step < steps)) return;
    signal?.throwIfAborted();
    const outcomes = await sample(model, step);
    const validation = judge(outcomes, step);
    if (!isBetter(validation, selection, maxScoreDrop)) return noteValidation(selection, validation);
    const bestWeights = await saveWeights();
    await noteValidation({ ...selection, best: validation, bestWeights, bestOutcomes: outcomes }, validation);
  }

  async function trainToEnd(): Promise<void> {
    if (validator && !record.selection) {
      const selection = startSelection(validator, record.weights);
      await noteValidation(selection, selection.best);
    }
    // An abort may have come between a step and its validation.
    if (validator) await validateIfDue(validator);
    while (record.step < steps) {
      const isDue =
        record.step - saved.step >= (cadence.everySteps ?? Number.POSITIVE_INFINITY) ||
        performance.now() - saved.at >= cadence.everyMinutes * 60_000;
      if (isDue && hasUnsavedSteps()) {
        await source.settle?.();
        record = { ...record, source: source.snapshot?.() };
        await checkpoint();
      }
      await takeStep();
      if (validator) await validateIfDue(validator);
    }

    const weights = record.selection ? record.selection.bestWeights : await saveWeights();
    await commit({ done: true, weights, source: undefined });
  }

  try {
    await trainToEnd();
  } catch (error) {
    // However the stage stops, the steps that it has finished are saved.
    if (canSave && hasUnsavedSteps()) {
      await checkpoint().catch((failure: unknown) => {
        if (signal?.aborted) throw failure;
        emit({ type: 'warning', message: `${id} could not save its steps after ${saved.step}: ${messageOf(failure)}` });
      });
    }
    throw signal?.aborted ? signal.reason : error;
  }
}

function reportNonFinite({ emit }: RunContext, stage: string, { step, nonFiniteStreak }: StageRecord): void {
  if (nonFiniteStreak < MAX_NON_FINITE_STREAK) {
    emit({ type: 'warning', message: `${stage} step ${step}: the gradient was not finite, so the step was skipped.` });
    return;
  }
  throw new TemperkitError(
    `${stage} step ${step}: the gradient was not finite ${nonFiniteStreak} times running, so the run has stopped. ` +
      `None of them reached the weights. Try a lower learningRate, with --redo ${stage}.`,
  );
}
