import { at, mean, shareOf, TemperkitError } from '@temperkit/core';
import type { StepMetrics } from '../events.ts';
import type { BatchRow } from './stage.ts';

const largest = (values: readonly number[]): number => values.reduce((most, value) => Math.max(most, value), 0);

/**
 * How the weights of `version` fit the rows that they are about to train on, given their log-probabilities for each.
 *
 * `logprobGap` covers the tokens that these very weights sampled, over caches of their own: it should be 0.
 */
export function fitOf(
  rows: readonly BatchRow[],
  results: readonly { logprobs: Float32Array }[],
  version: number,
): StepMetrics {
  const sampled = rows.flatMap(({ objective, versions, keptCacheSince }, i) =>
    objective.kind === 'weights' ? [] : [{ ...objective, versions, keptCacheSince, logprobs: at(results, i).logprobs }],
  );
  if (sampled.length === 0) return { loss: -mean(results.flatMap(({ logprobs }) => Array.from(logprobs))) };

  const ages: number[] = [];
  const masked: boolean[] = [];
  const gaps = { exact: [] as number[], kept: [] as number[] };
  for (const { versions = [], keptCacheSince = version, logprobs, samplerLogprobs, ratioBounds } of sampled) {
    for (const [i, logprob] of logprobs.entries()) {
      const ratio = Math.exp(logprob - at(samplerLogprobs, i));
      masked.push(!(ratio >= ratioBounds[0] && ratio <= ratioBounds[1]));
    }
    for (const [i, sampledBy] of versions.entries()) {
      ages.push(version - sampledBy);
      const gap = Math.abs(at(logprobs, i) - at(samplerLogprobs, i));
      if (sampledBy !== version) continue;
      if (!Number.isFinite(gap)) {
        throw new TemperkitError(
          `The sampler gave a token the log-probability ${at(samplerLogprobs, i)}, and the trainer gives it ` +
            `${at(logprobs, i)} under the same weights. The step was not taken. Either the weights have diverged, ` +
            'so redo the stage at a lower learningRate, or the runtime is at fault.',
        );
      }
      gaps[keptCacheSince < version ? 'kept' : 'exact'].push(gap);
    }
  }
  return {
    comparedTokens: gaps.exact.length,
    ...(gaps.exact.length > 0 && { logprobGap: largest(gaps.exact) }),
    ...(gaps.kept.length > 0 && { keptCacheGap: mean(gaps.kept), maxKeptCacheGap: largest(gaps.kept) }),
    maskedShare: shareOf(masked, Boolean),
    staleness: mean(ages),
    maxStaleness: largest(ages),
    staleShare: shareOf(ages, (age) => age > 0),
  };
}
