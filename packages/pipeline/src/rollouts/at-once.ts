/** Many attempts at once, outside training's rounds. */
import { setMaxListeners } from 'node:events';

/** Enough attempts at once to keep a runtime's batches full. */
export const ATTEMPTS_IN_FLIGHT = 96;

/** Works on `width` items at a time. The first failure aborts the rest, and is thrown once they have stopped. */
export async function forEachAtOnce<T>(
  items: readonly T[],
  width: number,
  outer: AbortSignal | undefined,
  work: (item: T, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  outer?.throwIfAborted();
  const controller = new AbortController();
  const { signal } = controller;
  setMaxListeners(Number.POSITIVE_INFINITY, signal);
  const forward = (): void => controller.abort(outer?.reason);
  outer?.addEventListener('abort', forward);

  const queue = items.values();
  const worker = async (): Promise<void> => {
    for (const item of queue) if (!signal.aborted) await work(item, signal);
  };
  await Promise.all(Array.from({ length: width }, () => worker().catch((error: unknown) => controller.abort(error))));
  outer?.removeEventListener('abort', forward);
  signal.throwIfAborted();
}
