import { deriveSeed, InputError } from '@temperkit/core';
import type { StageRecord } from '../folder/state.ts';
import { modelAt, type Recipe, trainModeOf } from '../recipe/schema.ts';
import { trainLoop } from './loop.ts';
import type { RunContext, Stage } from './stage.ts';

/** Takes a stage from wherever it stands to its end. Its model is the only trainable one open. */
export async function trainStage(run: RunContext, recipe: Recipe, stage: Stage): Promise<void> {
  const { runtime, folder, emit, signal } = run;
  const { id, name, settings, steps } = stage;
  const saved = folder.state.stages[id];
  if (saved?.done) return;
  const fresh = { step: 0, done: false, nonFiniteStreak: 0, trainedTokens: 0, maxLogprobGap: 0, comparedTokens: 0 };
  const record: StageRecord = { ...fresh, weights: folder.resultOf(stage.from), settings, ...saved, name, steps };

  signal?.throwIfAborted();
  emit({ type: 'stage', stage: id, step: record.step, steps });
  const prepared = await stage.prepare(run);
  const checkpoint = folder.locate(record.weights);
  const model = await (prepared.open?.(checkpoint) ??
    runtime.open({
      ...modelAt(recipe, checkpoint),
      train: trainModeOf(recipe),
      resetOptimizer: !saved,
      balanceExperts: stage.optimizer.balanceExperts,
      seed: deriveSeed(recipe.seed, 'adapters'),
    }));
  try {
    const { learner } = model;
    if (!learner) throw new InputError(`The ${runtime.name} runtime cannot train. Use one that can.`);
    await trainLoop({ run, stage, prepared, model, learner, record, cadence: recipe.checkpoints });
  } finally {
    await Promise.all([model.close(), prepared.close?.()]);
  }

  const result = folder.state.stages[id];
  if (result?.trainedTokens === 0) {
    const message = `${id} trained on nothing: no step had a row with a gradient. See its lines in metrics.jsonl.`;
    emit({ type: 'warning', message });
  } else if (result?.selection?.best.step === 0) {
    emit({ type: 'warning', message: `${id} never did better on validation than its start, so the start is kept.` });
  }
}
