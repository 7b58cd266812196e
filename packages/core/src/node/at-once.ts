import { setMaxListeners } from 'node:events';

/** A signal that aborts with any of these, and that any number of listeners may watch. */
export function anySignal(...signals: (AbortSignal | undefined)[]): AbortSignal {
  const signal = AbortSignal.any(signals.filter((each) => each !== undefined));
  // Not 0, at which Node 20's getMaxListeners throws, and with it undici's fetch.
  setMaxListeners(Number.POSITIVE_INFINITY, signal);
  return signal;
}

/** Works on `width` items at a time. The first failure aborts the rest, and is thrown once they have stopped. */
export async function forEachAtOnce<T>(
  items: readonly T[],
  width: number,
  outer: AbortSignal | undefined,
  work: (item: T, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const controller = new AbortController();
  const signal = anySignal(controller.signal, outer);
  const queue = items.values();
  const worker = async (): Promise<void> => {
    for (const item of queue) if (!signal.aborted) await work(item, signal);
  };
  await Promise.all(Array.from({ length: width }, () => worker().catch((error: unknown) => controller.abort(error))));
  signal.throwIfAborted();
}
