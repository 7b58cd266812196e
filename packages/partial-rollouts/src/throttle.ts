import { InputError } from '@temperkit/core';
import type { Load } from './types.ts';

export interface ThrottleLimits {
  maxQueued: number;
  maxCacheUse: number;
}

/**
 * How many calls may be in flight, given how the server bears those that are.
 *
 * As many more as its queue has places for, but no more than would fit its cache if each needed what the present ones
 * do. The rule keeps no history, so calls that wait on tools, and load nothing, are soon joined by others.
 */
export function allowedCalls(inFlight: number, load: Load, { maxQueued, maxCacheUse }: ThrottleLimits): number {
  const { queued, cacheUse } = load ?? {};
  if (!(queued >= 0 && cacheUse >= 0)) {
    throw new InputError(
      `throttle.load returned ${JSON.stringify(load)}. Return { queued, cacheUse }, each 0 or more.`,
    );
  }
  const byCache = cacheUse > 0 ? (inFlight * maxCacheUse) / cacheUse : Number.POSITIVE_INFINITY;
  return Math.max(1, Math.floor(Math.min(inFlight + maxQueued - queued, byCache)));
}
