import { at, type Learner, type StepOptions, type StepResult } from '@temperkit/core';
import { policyStatistics } from '@temperkit/rl';
import type { StepMetrics } from '../events.ts';
import { mean } from '../statistics.ts';
import type { Batch } from './stage.ts';

export interface Update {
  skipped: StepResult['skipped'];
  trainedTokens: number;
  logprobGap: number;
  metrics: StepMetrics;
}

/** Trains on a batch. `version` is that of the weights before it. */
export async function update(
  learner: Learner,
  { rows }: Batch,
  version: number,
  options: StepOptions,
): Promise<Update> {
  if (rows.length === 0) return { skipped: 'empty', trainedTokens: 0, logprobGap: 0, metrics: {} };
  // One call, so that the runtime sees every row that shares a prompt.
  const results = await learner.accumulate(rows.map(({ row }) => row));
  const { skipped, tokens, gradNorm, changedShare, expertLoad } = await learner.step(options);

  const sampled = rows.flatMap(({ row: { objective }, versions = [] }, i) =>
    objective.kind === 'weights' ? [] : [{ ...objective, versions, logprobs: at(results, i).logprobs }],
  );
  let logprobGap = 0;
  for (const { versions, logprobs, samplerLogprobs } of sampled) {
    for (const [i, sampledBy] of versions.entries()) {
      const gap = Math.abs(at(logprobs, i) - at(samplerLogprobs, i));
      if (sampledBy === version && Number.isFinite(gap)) logprobGap = Math.max(logprobGap, gap);
    }
  }
  const fit: StepMetrics =
    sampled.length > 0
      ? { logprobGap, maskedShare: policyStatistics(sampled).maskedShare }
      : { loss: -mean(results.flatMap(({ logprobs }) => Array.from(logprobs))) };
  const metrics = {
    ...fit,
    gradNorm,
    ...(changedShare === undefined ? {} : { changedShare }),
    ...(expertLoad && { expertLoad }),
  };
  return { skipped, trainedTokens: skipped ? 0 : tokens, logprobGap, metrics };
}
