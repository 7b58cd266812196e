import { maskedPositions, sum } from '@temperkit/core';
import { forEachAtOnce } from '@temperkit/core/node';
import { sequenceLogprob } from '@temperkit/rl';
import type { Validator } from '@temperkit/trainer';
import type { SftSpan } from '../../data/spans.ts';
import { copyOf } from '../shared/supervised.ts';

const ROWS_AT_ONCE = 32;

/** The mean loss of a trained token, as a step's `loss` is. */
export function sftValidator(spans: readonly SftSpan[], every: number, signal: AbortSignal | undefined): Validator {
  const tokens = sum(spans.map(({ mask }) => maskedPositions(mask).length));
  return {
    every,
    async validate(model) {
      const logprobs = spans.map(() => 0);
      await forEachAtOnce([...spans.entries()], ROWS_AT_ONCE, signal, async ([index, span]) => {
        logprobs[index] = await sequenceLogprob(model, copyOf(span));
      });
      return { metrics: { loss: -sum(logprobs) / tokens } };
    },
  };
}
