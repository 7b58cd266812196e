import { setTimeout as delay } from 'node:timers/promises';

export interface RetryOptions {
  /** How long to wait after an error, given the retries so far. To give up, return `undefined` or throw another error. */
  waitMs(error: unknown, retries: number): number | undefined;
  signal?: AbortSignal;
  sleep?(ms: number): Promise<void>;
}

/** Calls `work` until it succeeds or `waitMs` gives up. Which calls are safe to repeat is the caller's to say. */
export async function retry<T>(work: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { waitMs, signal, sleep = (ms) => delay(ms, undefined, { signal }) } = options;
  for (let retries = 0; ; retries++) {
    try {
      return await work();
    } catch (error) {
      const ms = waitMs(error, retries);
      if (ms === undefined) throw error;
      await sleep(ms);
    }
  }
}

/** Reads a `Retry-After` header, in seconds or as a date. Returns `undefined` if it asks for no wait. */
export function retryAfterMs(header: string | null | undefined, now = Date.now()): number | undefined {
  const text = header?.trim() ?? '';
  const ms = text.endsWith('GMT') ? Date.parse(text) - now : 1000 * Number(text);
  return ms > 0 ? ms : undefined;
}
