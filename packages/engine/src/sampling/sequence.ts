/** One request on its way through the scheduler: what it feeds the model next, and when it ends. */
import { type Sample, type SampleRequest, uniformAt } from '@temperkit/core';
import type { Guide } from '../constraint/guide.ts';
import type { Feed } from './decode-step.ts';
import type { Prefix } from './prefixes.ts';

export interface Sequence extends Prefix {
  tokens: number[];
  request: SampleRequest;
  guide: Guide | undefined;
  output: Omit<Sample, 'stopReason'>;
  /** After a pass that it was part of has failed, it is fed alone until this many tokens are cached. */
  aloneUntil: number;
  settle(outcome: Sample['stopReason'] | { error: unknown }): void;
}

/** A feed, with what a decoder needs to emit several tokens for it. */
export interface SequenceFeed extends Feed {
  request: SampleRequest;
  /** The prompt and the output so far. */
  history: readonly number[];
  /** The most tokens that the sequence can still take. */
  room: number;
}

/** The next `count` tokens that are not in the sequence's caches. */
export function feedOf(sequence: Sequence, count: number, contextLength: number): SequenceFeed {
  const { tokens, caches, cached, request, output, guide } = sequence;
  const end = cached + count;
  const { temperature = 1, topP = 1, seed } = request;
  return {
    caches,
    position: cached,
    tokens: tokens.slice(cached, end),
    choice:
      end === tokens.length ? { temperature, topP, draw: uniformAt(seed, end), allowed: guide?.(tokens) } : undefined,
    request,
    history: tokens,
    room: Math.min(request.maxTokens - output.tokens.length, contextLength - tokens.length),
  };
}

/** Why the sequence can take no further token, if it cannot. */
export function endOf(
  { request, output, tokens }: Sequence,
  contextLength: number,
): 'stop' | 'length' | 'context' | undefined {
  const last = output.tokens.at(-1);
  if (last !== undefined && request.stop?.includes(last)) return 'stop';
  if (output.tokens.length >= request.maxTokens) return 'length';
  return tokens.length >= contextLength ? 'context' : undefined;
}

/** Whether its caches outlast an update of the weights. */
export const isKept = ({ request, version }: Sequence): boolean =>
  request.keepCacheSince !== undefined && version >= request.keepCacheSince;
