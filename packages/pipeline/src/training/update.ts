import type { Learner, StepOptions, StepResult } from '@temperkit/core';
import type { StepMetrics } from '../events.ts';
import { fitOf } from './fit.ts';
import type { Batch } from './stage.ts';

export interface Update {
  skipped: StepResult['skipped'];
  trainedTokens: number;
  metrics: StepMetrics;
}

/** Trains on a batch. `version` is that of the weights before it. */
export async function update(
  learner: Learner,
  { rows }: Batch,
  version: number,
  options: StepOptions,
): Promise<Update> {
  if (rows.length === 0) return { skipped: 'empty', trainedTokens: 0, metrics: {} };
  // One call, so that the runtime sees every row that shares a prompt.
  const results = await learner.accumulate(rows.map(({ row }) => row));
  const fit = fitOf(rows, results, version);
  const { skipped, tokens, gradNorm, changedShare, expertLoad } = await learner.step(options);
  const metrics = {
    ...fit,
    gradNorm,
    ...(changedShare === undefined ? {} : { changedShare }),
    ...(expertLoad && { expertLoad }),
  };
  return { skipped, trainedTokens: skipped ? 0 : tokens, metrics };
}
