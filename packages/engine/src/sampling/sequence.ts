/** One request on its way through the scheduler: what it feeds the model next, and when it ends. */
import { type Sample, type SampleRequest, uniformAt } from '@temperkit/core';
import type { Guide } from '../constraint/guide.ts';
import type { Choice } from '../ops/ops.ts';
import type { Feed } from './decode-step.ts';
import type { Prefix } from './prefixes.ts';

export interface Sequence extends Prefix {
  tokens: number[];
  request: SampleRequest;
  guide: Guide | undefined;
  output: Omit<Sample, 'stopReason'>;
  /** After a pass that it was part of has failed, it is fed alone until this many tokens are cached. */
  aloneUntil: number;
  /** Requests that have had the very same tokens so far. They hold no caches, and draw from this one's logits. */
  twins: Set<Sequence>;
  /** The sequence that it is a twin of. */
  leader?: Sequence;
  hasEnded: boolean;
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

function choiceOf({ tokens, request: { temperature = 1, topP = 1, topK, seed }, guide }: Sequence): Choice {
  return { temperature, topP, topK, draw: uniformAt(seed, tokens.length), allowed: guide?.(tokens) };
}

/** The next `count` tokens that are not in the sequence's caches. */
export function feedOf(sequence: Sequence, count: number, contextLength: number): SequenceFeed {
  const { tokens, caches, cached, long, request, output, twins } = sequence;
  const end = cached + count;
  return {
    caches,
    position: cached,
    long,
    tokens: tokens.slice(cached, end),
    ...(end === tokens.length && { choice: choiceOf(sequence), twinChoices: [...twins].map(choiceOf) }),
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

/** A guide may fail for its own request alone, and twins must agree on whether their cache outlasts an update. */
export const canBeTwins = (a: Sequence, b: Sequence): boolean =>
  a.request.keepCacheSince === b.request.keepCacheSince && !a.guide && !b.guide && a.aloneUntil + b.aloneUntil === 0;
