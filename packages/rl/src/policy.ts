/**
 * The policy objective of Kimi K2.5, summed over tokens, with ρ = exp(logprob − samplerLogprob):
 *
 *     J = Σ clip(ρ, low, high) · advantage − logRatioPenalty · (log ρ)²
 *
 * Unlike PPO there is no min(): outside the bounds a token has no policy gradient, whatever its advantage's sign.
 * It keeps the penalty, which draws it back.
 */
import { at, InputError, sharedLength, type TrustRegion } from '@temperkit/core';

export const DEFAULT_TRUST_REGION: TrustRegion = { ratioBounds: [0.5, 2], logRatioPenalty: 0.01 };

/** Each array has one value a trained token. */
export interface PolicyInput extends TrustRegion {
  /** Under the weights being trained. */
  logprobs: ArrayLike<number>;
  /** Under the weights that sampled each token. */
  samplerLogprobs: ArrayLike<number>;
  advantages: ArrayLike<number>;
}

export interface PolicyStatistics {
  tokens: number;
  /** The share of tokens whose ratio is outside the bounds. */
  maskedShare: number;
  meanLogRatio: number;
  /** The largest absolute log-ratio: 0 when sampler and trainer agree. */
  maxLogRatio: number;
}

function checkBounds(caller: string, [low, high]: TrustRegion['ratioBounds']): void {
  if (low >= 0 && low <= 1 && high >= 1) return;
  throw new InputError(
    `${caller}: ratioBounds is [${low}, ${high}]. It bounds a ratio of probabilities, so it must contain 1 and ` +
      'cannot be negative. Try [0.5, 2].',
  );
}

function checkedLength(caller: string, input: PolicyInput): number {
  const { logprobs, samplerLogprobs, advantages, ratioBounds, logRatioPenalty } = input;
  checkBounds(caller, ratioBounds);
  if (!(Number.isFinite(logRatioPenalty) && logRatioPenalty >= 0)) {
    throw new InputError(`${caller}: logRatioPenalty is ${logRatioPenalty}. Give 0 or more, such as 0.01.`);
  }
  return sharedLength(caller, { logprobs, samplerLogprobs, advantages });
}

function isInside(ratio: number, [low, high]: TrustRegion['ratioBounds']): boolean {
  return ratio >= low && ratio <= high;
}

/**
 * dJ/dlogprob for each token, not yet divided by the step's token count. Elementwise, so slices may be taken apart.
 * A NaN is passed on, for the learner to drop the step.
 */
export function policyGradient(input: PolicyInput): Float32Array {
  const { logprobs, samplerLogprobs, advantages, ratioBounds, logRatioPenalty } = input;
  const gradient = new Float32Array(checkedLength('policyGradient', input));
  for (let i = 0; i < gradient.length; i++) {
    const logRatio = at(logprobs, i) - at(samplerLogprobs, i);
    const ratio = Math.exp(logRatio);
    const gain = isInside(ratio, ratioBounds) ? ratio * at(advantages, i) : 0;
    gradient[i] = gain - 2 * logRatioPenalty * logRatio;
  }
  return gradient;
}

/** J itself, which training maximises, not yet divided by the step's token count. */
export function policyObjective(input: PolicyInput): number {
  const { logprobs, samplerLogprobs, advantages, ratioBounds, logRatioPenalty } = input;
  const [low, high] = ratioBounds;
  const length = checkedLength('policyObjective', input);
  let sum = 0;
  for (let i = 0; i < length; i++) {
    const logRatio = at(logprobs, i) - at(samplerLogprobs, i);
    const clipped = Math.min(high, Math.max(low, Math.exp(logRatio)));
    sum += clipped * at(advantages, i) - logRatioPenalty * logRatio ** 2;
  }
  return sum;
}

/** How far the trained weights are from those that sampled, over all of a step's rows. Every token counts once. */
export function policyStatistics(
  rows: Iterable<Pick<PolicyInput, 'logprobs' | 'samplerLogprobs' | 'ratioBounds'>>,
): PolicyStatistics {
  let tokens = 0;
  let masked = 0;
  let logRatioSum = 0;
  let maxLogRatio = 0;
  for (const { logprobs, samplerLogprobs, ratioBounds } of rows) {
    checkBounds('policyStatistics', ratioBounds);
    const length = sharedLength('policyStatistics', { logprobs, samplerLogprobs });
    for (let i = 0; i < length; i++) {
      const logRatio = at(logprobs, i) - at(samplerLogprobs, i);
      if (!isInside(Math.exp(logRatio), ratioBounds)) masked++;
      logRatioSum += logRatio;
      maxLogRatio = Math.max(maxLogRatio, Math.abs(logRatio));
    }
    tokens += length;
  }
  const count = Math.max(tokens, 1);
  return { tokens, maskedShare: masked / count, meanLogRatio: logRatioSum / count, maxLogRatio };
}
