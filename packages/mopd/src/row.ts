import {
  type DistillObjective,
  maskedPositions,
  mediaOf,
  type Row,
  type Span,
  sharedLength,
  type TrustRegion,
} from '@temperkit/core';
import { DEFAULT_MAX_REWARD } from './rewards.ts';

export interface DistillRowOptions extends TrustRegion {
  /** The teacher's scores for `teacherView(span)`, at `temperature`. */
  teacherLogprobs: ArrayLike<number>;
  /** The temperature that the span was sampled at. */
  temperature: number;
  /** Default 5. */
  maxReward?: number;
}

/** A row that moves the student towards its teacher on a span that the student sampled, effort included. */
export function distillRow(
  { tokens, media, mask, logprobs }: Pick<Span, 'tokens' | 'media' | 'mask' | 'logprobs'>,
  { teacherLogprobs, temperature, ratioBounds, logRatioPenalty, maxReward = DEFAULT_MAX_REWARD }: DistillRowOptions,
): Row & { objective: DistillObjective } {
  sharedLength('distillRow', { tokens, mask });
  sharedLength('distillRow', { 'the sampled part of mask': maskedPositions(mask), logprobs, teacherLogprobs });
  return {
    tokens,
    ...mediaOf({ media }),
    mask,
    temperature,
    objective: { kind: 'distill', samplerLogprobs: logprobs, teacherLogprobs, maxReward, ratioBounds, logRatioPenalty },
  };
}
