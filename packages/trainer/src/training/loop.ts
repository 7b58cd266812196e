/**
 * The one training loop. It knows no algorithm: a stage's row source hides that.
 *
 * `record` changes only once a step or a validation is complete and logged, so it always describes the model, and a
 * checkpoint is the two saved together.
 */

import {
  deriveSeed,
  InputError,
  type Learner,
  type Model,
  mediaOf,
  messageOf,
  startPace,
  TemperkitError,
} from '@temperkit/core';
import { METRICS, trajectoryLog } from '../folder/logs.ts';
import type { StageRecord } from '../folder/state.ts';
import { fitOf } from './fit.ts';
import { learningRateAt } from './schedule.ts';
import { type RowSource, type RunContext, resultOf, type TrainingStage, type Validator } from './stage.ts';

const MAX_NON_FINITE_STREAK = 3;
const NO_STEP = { skipped: 'empty', tokens: 0 } as const;

/** Takes a stage from wherever it stands to its end. Its model is the only trainable one open. */
export async function trainStage(run: RunContext, stage: TrainingStage): Promise<void> {
  const { runtime, folder, emit, signal, base, qat, quantize, lora, seed = 0 } = run;
  const { id, name, kind, settings, steps } = stage;
  const saved = folder.state.stages[id];
  if (saved?.done) return;
  const { id: from, weights } = resultOf(run, stage.from);
  const fresh = { step: 0, done: false, nonFiniteStreak: 0, trainedTokens: 0, maxLogprobGap: 0, comparedTokens: 0 };
  const record: StageRecord = {
    ...fresh,
    weights,
    settings,
    ...saved,
    name,
    kind,
    needs: [...stage.needs],
    from,
    steps,
  };

  signal?.throwIfAborted();
  emit({ type: 'stage', stage: id, step: record.step, steps });
  const training = await stage.prepare(run);
  const checkpoint = folder.locate(record.weights);
  let model: Model | undefined;
  let source: RowSource | undefined;
  try {
    model = await (training.open?.(checkpoint) ??
      runtime.open({
        ...{ base, checkpoint, qat, quantize, train: lora ? { lora } : 'full' },
        machineMemory: folder.state.machineMemory,
        resetOptimizer: !saved,
        balanceExperts: stage.optimizer.balanceExperts,
        seed: deriveSeed(seed, 'adapters'),
      }));
    const { learner } = model;
    if (!learner) throw new InputError(`The ${runtime.name} runtime cannot train. Use one that can.`);
    source = await training.rows(model, record.source, run);
    await loop(run, stage, { model, learner, source, validator: training.validator }, record);
  } finally {
    // Pruning removes the attempts that were still in use when the stage last saved.
    const stopping = Promise.resolve(source?.close?.()).then(() => folder.prune());
    await stopping.finally(() => Promise.all([model?.close(), training.close?.()]));
  }

  const result = folder.state.stages[id];
  if (result?.trainedTokens === 0) {
    const message = `${id} trained on nothing: no step had a row with a gradient. See its lines in metrics.jsonl.`;
    emit({ type: 'warning', message });
  } else if (result?.selection?.best.step === 0) {
    emit({ type: 'warning', message: `${id} never did better on validation than its start, so the start is kept.` });
  }
}

interface Parts {
  model: Model;
  learner: Learner;
  source: RowSource;
  validator: Validator | undefined;
}

const hasLowerLoss: NonNullable<Validator['isBetter']> = ({ loss }, { best }) =>
  loss !== undefined && loss <= (best.loss ?? loss);

async function loop(run: RunContext, stage: TrainingStage, parts: Parts, start: StageRecord): Promise<void> {
  const { folder, emit, signal, checkpoints: { everySteps = Number.POSITIVE_INFINITY, everyMinutes = 10 } = {} } = run;
  const { model, learner, source, validator } = parts;
  const { id, steps } = stage;
  let record = start;
  let saved = { step: record.step, at: performance.now() };
  let canSave = true;
  const secondsLeft = startPace(record.step, steps);

  // Until something is trained there is nothing to lose, and with no checkpoint the stage's settings stay free to change.
  const hasUnsavedSteps = (): boolean => record.step > saved.step && record.trainedTokens > 0;

  /** If `work` fails, the weights and `record` may disagree, so nothing more is saved. */
  async function changing<T>(work: () => Promise<T>): Promise<T> {
    canSave = false;
    const result = await work();
    canSave = true;
    return result;
  }

  const saveWeights = () => folder.save(learner, `${id}-${record.step}-weights`, { optimizer: false });

  async function commit(change: () => Promise<Partial<StageRecord>>): Promise<void> {
    await changing(async () => {
      record = { ...record, ...(await change()) };
      await folder.commit({ stages: { ...folder.state.stages, [id]: record }, final: undefined });
    });
    saved = { step: record.step, at: performance.now() };
    emit({ type: 'checkpoint', stage: id, step: record.step, final: record.done });
  }

  const checkpoint = (): Promise<void> =>
    commit(async () => ({ weights: await folder.save(learner, `${id}-${record.step}`, { optimizer: true }) }));

  async function takeStep(): Promise<void> {
    const started = performance.now();
    signal?.throwIfAborted();
    const { rows, groups = [], ...batch } = await source.next(record.step);
    const sourced = performance.now();
    const plain = rows.map(({ tokens, media, mask, temperature, objective }) => ({
      tokens,
      ...mediaOf({ media }),
      mask,
      temperature,
      objective,
    }));
    // One call, so that the runtime sees every row that shares a prompt.
    const fit = rows.length > 0 ? fitOf(rows, await learner.accumulate(plain), model.version) : {};
    const learningRate = learningRateAt(stage.optimizer, record.step, steps);
    const { optimizer, momentum, betas, epsilon, weightDecay, maxGradNorm } = stage.optimizer;
    const settings = { optimizer, learningRate, momentum, betas, epsilon, weightDecay, maxGradNorm };
    const step = record.step + 1;

    const { metrics, skipped } = await changing(async () => {
      const result = rows.length > 0 ? await learner.step(settings) : { ...NO_STEP, version: model.version };
      const { skipped, tokens, version: _, ...measured } = result;
      const trainedTokens = skipped ? 0 : tokens;
      const now = performance.now();
      const times = { seconds: (now - started) / 1000, learnSeconds: (now - sourced) / 1000 };
      const metrics = {
        ...fit,
        ...batch.metrics,
        ...measured,
        learningRate,
        rows: rows.length,
        trainedTokens,
        ...times,
      };
      await folder.logs.append(
        trajectoryLog(id),
        groups.map((group) => ({ step, ...group })),
      );
      const place = { type: 'step', stage: id, step, skipped };
      await folder.logs.append(METRICS, [{ ...place, ...metrics, ...place }]);
      record = {
        ...record,
        step,
        source: source.snapshot?.(),
        nonFiniteStreak: skipped ? record.nonFiniteStreak + Number(skipped === 'non-finite') : 0,
        trainedTokens: record.trainedTokens + trainedTokens,
        maxLogprobGap: Math.max(record.maxLogprobGap, fit.logprobGap ?? 0),
        comparedTokens: record.comparedTokens + (fit.comparedTokens ?? 0),
      };
      return { metrics, skipped };
    });
    await folder.prune(record);
    emit({ type: 'step', stage: id, step, steps, secondsLeft: secondsLeft(step), metrics, skipped });
    if (skipped === 'non-finite') reportNonFinite(run, id, record);
  }

  async function validateIfDue(): Promise<void> {
    const { step, selection } = record;
    if (!validator || selection?.validated === step || (step % validator.every !== 0 && step < steps)) return;
    signal?.throwIfAborted();
    const { metrics: all, outcomes } = await validator.validate(model, step);
    if (!validator.isBetter && !('loss' in all)) {
      throw new InputError(`Stage ${id}: its validator returns no loss. Return one, or give it isBetter.`);
    }
    // JSON holds no others.
    const metrics = Object.fromEntries(Object.entries(all).filter(([, value]) => Number.isFinite(value)));
    const validation = { ...metrics, step };
    const best = !selection || (validator.isBetter ?? hasLowerLoss)(metrics, selection);
    const kept = best
      ? {
          startScore: selection ? selection.startScore : metrics.score,
          start: selection ? selection.start : validation,
          best: validation,
          bestWeights: step === 0 ? record.weights : await saveWeights(),
          bestOutcomes: outcomes,
        }
      : selection;
    await folder.logs.append(METRICS, [{ type: 'validation', stage: id, ...validation, best }]);
    record = { ...record, selection: { ...kept, validated: step } };
    await folder.prune(record);
    emit({ type: 'validation', stage: id, validation, best });
  }

  try {
    // An abort may have come between a step and its validation.
    await validateIfDue();
    while (record.step < steps) {
      const isDue = record.step - saved.step >= everySteps || performance.now() - saved.at >= everyMinutes * 60_000;
      if (isDue && hasUnsavedSteps()) {
        await source.settle?.();
        record = { ...record, source: source.snapshot?.() };
        await checkpoint();
      }
      await takeStep();
      await validateIfDue();
    }
    const weights = validator && record.selection ? record.selection.bestWeights : await saveWeights();
    await commit(async () => ({ done: true, weights, source: undefined }));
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
