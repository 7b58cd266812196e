import { mean, shareOf } from '@temperkit/core';
import type { Outcomes } from '../folder/state.ts';
import type { Lengths } from '../summary.ts';

/** Whether an attempt ran into a limit on tokens or turns. */
const isTruncated = (stopReason: string | undefined): boolean =>
  ['length', 'context', 'turns'].includes(stopReason ?? '');

/** How long these attempts were. Outcomes that format 1 stored have only their budgeted tokens. */
export function lengthsOf(attempts: Outcomes): Lengths {
  const tokens = mean(attempts.map(({ used }) => used));
  const counted = attempts.filter(({ sampled }) => sampled !== undefined);
  if (counted.length === 0 && attempts.length > 0) return { tokens };
  return {
    tokens,
    sampledTokens: mean(counted.map(({ sampled = 0 }) => sampled)),
    thinkingTokens: mean(counted.map(({ thinking = 0 }) => thinking)),
    truncatedShare: shareOf(counted, ({ stopReason }) => isTruncated(stopReason)),
  };
}
