import { at, commonPrefixLength } from '@temperkit/core';
import { reachOf } from '../ops/caches.ts';
import type { LayerCache } from '../ops/ops.ts';

/** Tokens, of which the first `cached` are in the caches. */
export interface Prefix {
  tokens: readonly number[];
  caches: LayerCache[];
  cached: number;
  /** Of the oldest weights that computed any of them. */
  version: number;
  /** Whether they were computed for a sequence that is past `longAfter`. Only another such can use them. */
  long?: boolean;
}

export interface Match {
  prefix?: Prefix;
  length: number;
}

/** The prefix of this version that covers most of `tokens`. The last token is never covered: its pass gives the logits. */
export function longestMatch(prefixes: Iterable<Prefix>, tokens: readonly number[], version: number): Match {
  let best: Match = { length: 0 };
  for (const prefix of prefixes) {
    if (prefix.cached <= best.length || prefix.version !== version) continue;
    const shared = Math.min(commonPrefixLength(prefix.tokens, tokens), prefix.cached, tokens.length - 1);
    const length = shared > best.length ? reachOf(prefix.caches, shared) : 0;
    if (length > best.length) best = { prefix, length };
  }
  return best;
}

export function forkCaches({ caches }: Prefix, length: number): LayerCache[] {
  return caches.map((cache) => {
    const fork = cache.fork();
    fork.truncate(length);
    return fork;
  });
}

/** Empties the prefix. */
export function dropCaches(prefix: Prefix): void {
  for (const cache of prefix.caches.splice(0)) cache.dispose();
  prefix.cached = 0;
}

/** Leaves at most `length` tokens in the caches. */
export function rollBack(prefix: Prefix, length: number): void {
  if (prefix.cached <= length) return;
  prefix.cached = reachOf(prefix.caches, length);
  for (const cache of prefix.caches) cache.truncate(prefix.cached);
}

/** The memory that they hold, in tokens. */
export function footprintOf(prefixes: Iterable<Prefix>): number {
  let tokens = 0;
  for (const { caches } of prefixes) tokens += at(caches, 0).footprint;
  return tokens;
}
