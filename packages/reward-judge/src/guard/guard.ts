import { setTimeout as delay } from 'node:timers/promises';
import {
  type ChatModel,
  type ChatRequest,
  type ChatResponse,
  createLimiter,
  messageOf,
  OutageError,
  parseInput,
  type Random,
  statusOf,
  unlessAborted,
} from '@temperkit/core';
import { anySignal, retry } from '@temperkit/core/node';
import { z } from 'zod';
import { requireChatModel } from '../chat-model.ts';
import { openCache } from './cache.ts';
import { costOf, likelyTokens, mostInputTokens, type Tokens } from './cost.ts';
import { isWorthRetrying, requestedWaitMs } from './failures.ts';
import { createLedger, NO_TOKENS, SpendingCapError } from './ledger.ts';

/** Node's timers fire at once if given more. */
const milliseconds = z
  .number()
  .min(0)
  .max(2 ** 31 - 1);

const optionsSchema = z
  .strictObject({
    concurrency: z.int().min(1).default(8),
    /** For each attempt. Time in the queue does not count. */
    timeoutMs: milliseconds.positive().default(120_000),
    retries: z.int().min(0).default(4),
    /** The first wait. It doubles at each retry, and up to half is taken off at random. */
    backoffMs: milliseconds.default(1000),
    /** The longest wait. A call fails at once if its server asks for more. */
    maxWaitMs: milliseconds.default(300_000),
    /** `model` is any name that changes when the model does. It is part of every key. */
    cache: z.strictObject({ directory: z.string().min(1), model: z.string().min(1) }).optional(),
    /** For a million tokens. */
    prices: z.strictObject({ input: z.number().min(0), output: z.number().min(0) }).optional(),
    maxCost: z.number().min(0).optional(),
    maxTotalTokens: z.int().min(0).optional(),
  })
  .refine(({ prices, maxCost }) => maxCost === undefined || prices, 'maxCost needs prices');

const tokensSchema = z.object({ inputTokens: z.number().min(0), outputTokens: z.number().min(0) });

/** Time and chance, for tests to replace. */
export interface Clock {
  now(): number;
  /** Resolves after the time, or at once on abort. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
  random: Random;
}

export type GuardOptions = z.input<typeof optionsSchema> & {
  clock?: Clock;
  /** What an earlier process used. It counts towards the caps. */
  before?: Omit<Usage, 'cost'>;
  /** Called with the accounts after each call: the place to save them. */
  onUsage?: (usage: Usage) => void;
};

export interface Usage extends Tokens {
  /** Sent to the model, retries included. */
  calls: number;
  retries: number;
  /** Requests that were given up on. */
  failures: number;
  /** Requests that the cache answered, at no cost. */
  cached: number;
  /** Replies that could not be written to the cache. */
  unsaved: number;
  /** Calls whose tokens the server did not report, and which are estimated. */
  estimated: number;
  /** `null` without prices. */
  cost: number | null;
}

export interface GuardedModel extends ChatModel {
  usage(): Usage;
}

const NO_USAGE = { calls: 0, retries: 0, failures: 0, cached: 0, unsaved: 0, estimated: 0, ...NO_TOKENS };

const REAL_CLOCK: Clock = {
  now: Date.now,
  sleep: (ms, signal) => delay(ms, undefined, { signal }).catch(() => {}),
  random: Math.random,
};

/** Under a cap, a request that sets no limit gets this one. */
const DEFAULT_REPLY_TOKENS = 4096;

/** Wraps a model that is slow, fallible and paid for. Its retries and its timeout replace the model's own. */
export function guardModel(model: ChatModel, given: GuardOptions = {}): GuardedModel {
  const { clock = REAL_CLOCK, before = NO_USAGE, onUsage, ...options } = given;
  requireChatModel(model, 'guardModel');
  const settings = parseInput(optionsSchema, options, 'guardModel');
  const { backoffMs, maxWaitMs, prices } = settings;
  const isCapped = settings.maxCost !== undefined || settings.maxTotalTokens !== undefined;
  const limit = createLimiter(settings.concurrency);
  const { inputTokens, outputTokens, ...counts } = before;
  const ledger = createLedger(settings, parseInput(tokensSchema, { inputTokens, outputTokens }, 'guardModel: before'));
  const cache = settings.cache && openCache(settings.cache);
  const usage = (): Usage => ({ ...counts, ...ledger.spent(), cost: prices ? costOf(ledger.spent(), prices) : null });
  /** A rate limit is the account's, so one `Retry-After` holds back every call. */
  let pausedUntil = 0;

  const attempt = async (request: ChatRequest, signal: AbortSignal): Promise<ChatResponse | undefined> => {
    const { maxTokens = isCapped ? DEFAULT_REPLY_TOKENS : undefined, timeoutMs = settings.timeoutMs } = request;
    const enter = await ledger.reserve({ inputTokens: mostInputTokens(request), outputTokens: maxTokens ?? 0 });
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeoutMs);
    let used = NO_TOKENS;
    try {
      if (signal.aborted) return undefined;
      counts.calls++;
      const either = AbortSignal.any([signal, deadline.signal]);
      const call = { ...request, maxTokens, maxRetries: 0, timeoutMs, signal: either };
      const reply = await unlessAborted(model.complete(call), either);
      const response = reply?.finishReason === 'aborted' ? undefined : reply;
      if (response?.usage?.inputTokens) used = response.usage;
      else {
        // A call that was abandoned may be billed in full.
        const outputTokens = response ? Math.min(likelyTokens(response.message), maxTokens ?? Infinity) : maxTokens;
        used = { inputTokens: likelyTokens([request.messages, request.tools]), outputTokens: outputTokens ?? 0 };
        counts.estimated++;
      }
      if (response || signal.aborted) return response;
      throw new OutageError(`no reply within ${timeoutMs / 1000} s`);
    } finally {
      clearTimeout(timer);
      enter(used);
      onUsage?.(usage());
    }
  };

  const persist = (request: ChatRequest, signal: AbortSignal): Promise<ChatResponse | undefined> => {
    const { maxRetries: retries = settings.retries } = request;
    const send = async (): Promise<ChatResponse | undefined> => {
      while (clock.now() < pausedUntil && !signal.aborted) await clock.sleep(pausedUntil - clock.now(), signal);
      return signal.aborted ? undefined : attempt(request, signal);
    };
    const waitMs = (cause: unknown, failed: number): number => {
      if (SpendingCapError.is(cause)) throw cause;
      const asked = requestedWaitMs(cause, clock.now()) ?? 0;
      if (asked <= maxWaitMs) pausedUntil = Math.max(pausedUntil, clock.now() + asked);
      if (failed < retries && asked <= maxWaitMs && isWorthRetrying(cause)) {
        counts.retries++;
        return Math.min(backoffMs * 2 ** failed, maxWaitMs) * (1 - clock.random() / 2);
      }
      counts.failures++;
      const status = statusOf(cause);
      const details = [
        failed > 0 && ` ${failed + 1} times`,
        status && ` with status ${status}`,
        asked > maxWaitMs && `, and its server asks for a wait of ${Math.ceil(asked / 1000)} s`,
      ].filter(Boolean);
      throw new OutageError(`The model's call failed${details.join('')}: ${messageOf(cause)}`, { cause });
    };
    return retry(send, { waitMs, sleep: (ms) => clock.sleep(ms, signal) });
  };

  return {
    usage,

    async complete(request) {
      // A signal of our own, so that a long queue adds no listeners to the caller's.
      const signal = anySignal(request.signal);
      const saved = signal.aborted ? undefined : await cache?.get(request);
      if (saved) {
        counts.cached++;
        return saved;
      }
      // A call keeps its place while it backs off, which slows the queue when the server is struggling.
      const queued = limit(() => persist(request, signal));
      const response = await unlessAborted(queued, signal);
      if (!response)
        return { message: { role: 'assistant', content: '' }, finishReason: 'aborted', usage: { ...NO_TOKENS } };
      const isEmpty = !response.message.content.trim() && !response.message.tool_calls?.length;
      if (cache && !isEmpty && !(await cache.set(request, response))) counts.unsaved++;
      return response;
    },
  };
}
