/** Stops waiting for `work` once `signal` has aborted and `graceMs` have passed. A user's code may never answer. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined, graceMs = 0): Promise<T> {
  return new Promise((resolve, reject) => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const leave = (): void => reject(signal?.reason);
    const abort = (): void => {
      if (graceMs > 0) timer = setTimeout(leave, graceMs);
      else leave();
    };
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    });
  });
}

/** `untilAborted`, but an abort resolves with `undefined`. */
export const unlessAborted = <T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T | undefined> =>
  untilAborted(work, signal).catch((error: unknown) => {
    if (signal?.aborted && error === signal.reason) return undefined;
    throw error;
  });

/** `Promise.all`, but it waits for the rest after a failure, so that each has cleaned up. */
export async function allOnceEnded<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
