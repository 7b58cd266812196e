import { at } from '@temperkit/core';
import type { Drafter } from './contracts.ts';
import { checkCount } from './distribution.ts';

export interface PromptLookupOptions {
  /** The fewest last tokens that must have occurred before. Default 2. */
  minMatch?: number;
  /** A longer match is no better than one of this length. Default 4, or `minMatch` if that is more. */
  maxMatch?: number;
}

/** Where the longest earlier occurrence of the last tokens ends. Of equals, the latest. */
function bestMatch(tokens: readonly number[], minMatch: number, maxMatch: number): number | undefined {
  let bestEnd: number | undefined;
  let best = minMatch - 1;
  for (let end = tokens.length - 1; end > best && best < maxMatch; end--) {
    const most = Math.min(maxMatch, end);
    let length = 0;
    while (length < most && tokens[end - 1 - length] === tokens[tokens.length - 1 - length]) length++;
    if (length > best) [bestEnd, best] = [end, length];
  }
  return bestEnd;
}

/** A draft that needs no model: it proposes what followed the last tokens when they occurred before. */
export function promptLookup(options: PromptLookupOptions = {}): Drafter {
  const { minMatch = 2, maxMatch = Math.max(4, minMatch) } = options;
  checkCount('promptLookup: minMatch', minMatch, 1);
  checkCount('promptLookup: maxMatch', maxMatch, minMatch);
  return {
    name: 'prompt lookup',
    open: () => ({
      propose({ tokens, count }) {
        const end = bestMatch(tokens, minMatch, maxMatch);
        if (end === undefined) return { tokens: [] };
        // A copy that reaches the end of the text goes on into itself, as a repeating pattern does.
        const period = tokens.length - end;
        return { tokens: Array.from({ length: count }, (_, i) => at(tokens, end + (i % period))) };
      },
    }),
  };
}
