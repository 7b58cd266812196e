import { commonPrefixLength } from '@temperkit/core';
import { reachOf } from '../ops/caches.ts';
import type { LayerCache } from '../ops/ops.ts';

/** Tokens, of which the first `cached` are in the caches. */
export interface Prefix {
  tokens: readonly number[];
  caches: LayerCache[];
  cached: number;
}

export interface Match {
  prefix?: Prefix;
  length: number;
}

/** The prefix whose caches cover most of `tokens`. The last token is never covered: its pass gives the logits. */
export function longestMatch(prefixes: Iterable<Prefix>, tokens: readonly number[]): Match {
  let best: Match = { length: 0 };
  for (const prefix of prefixes) {
    if (prefix.cached <= best.length) continue;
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

/** The caches of finished and paused requests, kept in case another request continues them. The oldest go first. */
export class IdlePrefixes {
  static readonly #MOST = 256;
  readonly prefixes: Prefix[] = [];
  #tokens = 0;

  add(prefix: Prefix): void {
    this.prefixes.push(prefix);
    this.#tokens += prefix.cached;
  }

  shrinkTo(tokens: number): void {
    while (this.#tokens > tokens || this.prefixes.length > IdlePrefixes.#MOST) {
      const oldest = this.prefixes.shift();
      if (!oldest) return;
      this.#tokens -= oldest.cached;
      dropCaches(oldest);
    }
  }

  clear(): void {
    this.shrinkTo(-1);
  }
}
