import {
  InputError,
  maskedPositions,
  mediaOf,
  type PolicyObjective,
  type Row,
  type Span,
  sharedLength,
  type TrustRegion,
  type WeightsObjective,
} from '@temperkit/core';
import { DEFAULT_TRUST_REGION } from './policy.ts';

export interface PolicyRowOptions extends Partial<TrustRegion> {
  /** The attempt's advantage, which every token that it sampled gets. */
  advantage: number;
  /** The temperature that the span was sampled at. */
  temperature: number;
}

export function trainedPositions(caller: string, { tokens, mask }: Pick<Row, 'tokens' | 'mask'>): number[] {
  sharedLength(caller, { tokens, mask });
  if (mask[0]) throw new InputError(`${caller}: nothing predicts the first token, so set its mask to 0.`);
  return maskedPositions(mask);
}

/** A row that raises the log-probability of each masked token: supervised fine-tuning. */
export function sftRow({
  tokens,
  media,
  mask,
}: Pick<Row, 'tokens' | 'media' | 'mask'>): Row & { objective: WeightsObjective } {
  const weights = trainedPositions('sftRow', { tokens, mask }).map(() => 1);
  return {
    tokens,
    ...mediaOf({ media }),
    mask,
    temperature: 1,
    objective: { kind: 'weights', weights, supervised: true },
  };
}

/** A row that trains a sampled span under the policy objective. */
export function policyRow(
  { tokens, media, mask, logprobs }: Pick<Span, 'tokens' | 'media' | 'mask' | 'logprobs'>,
  options: PolicyRowOptions,
): Row & { objective: PolicyObjective } {
  const {
    advantage,
    temperature,
    ratioBounds = DEFAULT_TRUST_REGION.ratioBounds,
    logRatioPenalty = DEFAULT_TRUST_REGION.logRatioPenalty,
  } = options;
  if (!Number.isFinite(advantage)) {
    throw new InputError(`policyRow: the advantage is ${advantage}. Leave an ungraded attempt out of the step.`);
  }
  const positions = trainedPositions('policyRow', { tokens, mask });
  sharedLength('policyRow', { 'the sampled part of mask': positions, logprobs });
  const advantages = positions.map(() => advantage);
  return {
    tokens,
    ...mediaOf({ media }),
    mask,
    temperature,
    objective: { kind: 'policy', samplerLogprobs: logprobs, advantages, ratioBounds, logRatioPenalty },
  };
}
