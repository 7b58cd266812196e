import { InputError, statusOf } from '@temperkit/core';
import { retryAfterMs } from '@temperkit/core/node';
import { z } from 'zod';

/** `headers` is the `openai` client's name, and the other the AI SDK's. */
const httpErrorSchema = z.object({ headers: z.unknown(), responseHeaders: z.unknown() }).partial().catch({});

/** Timeout, conflict and rate limit. Any other 4xx would fail in the same way again. */
const PASSING_CLIENT_ERRORS = [408, 409, 429];

/** An error with no status is a lost connection or a damaged body. */
export function isWorthRetrying(error: unknown): boolean {
  const status = statusOf(error) ?? 0;
  return !InputError.is(error) && (status < 400 || status >= 500 || PASSING_CLIENT_ERRORS.includes(status));
}

function headerOf(error: unknown, name: string): string {
  const { headers, responseHeaders } = httpErrorSchema.parse(error);
  const source = headers ?? responseHeaders;
  if (typeof source !== 'object' || source === null) return '';
  const value: unknown =
    'get' in source && typeof source.get === 'function' ? source.get(name) : Reflect.get(source, name);
  return typeof value === 'string' ? value.trim() : '';
}

/** How long the server asked us to wait: `Retry-After` in seconds or as a date, or `retry-after-ms`. */
export function requestedWaitMs(error: unknown, now: number): number | undefined {
  const milliseconds = Number.parseFloat(headerOf(error, 'retry-after-ms'));
  return milliseconds >= 0 ? milliseconds : retryAfterMs(headerOf(error, 'retry-after'), now);
}
