import { setImmediate } from 'node:timers/promises';
import type { Emit, LoadingActivity } from '../results/events.ts';

/** Work pauses for signals and for a report of progress at whichever comes first. */
const ROWS_AT_A_TIME = 256;
const MS_AT_A_TIME = 50;

export interface Watchers {
  signal: AbortSignal | undefined;
  emit: Emit | undefined;
}

/** Works through a file's rows without holding the event loop, where Ctrl-C arrives. */
export async function eachRow<T>(
  rows: readonly T[],
  { activity, file }: { activity: LoadingActivity; file: string },
  { signal, emit }: Watchers,
  work: (row: T, index: number) => void,
): Promise<void> {
  const report = (done: number) => emit?.({ type: 'loading', activity, file, done, total: rows.length });
  let resumed = performance.now();
  report(0);
  for (const [index, row] of rows.entries()) {
    if (index > 0 && (index % ROWS_AT_A_TIME === 0 || performance.now() - resumed > MS_AT_A_TIME)) {
      report(index);
      await setImmediate();
      resumed = performance.now();
    }
    signal?.throwIfAborted();
    work(row, index);
  }
  report(rows.length);
}

/** What a reader needs to be watched in the same way. */
export const watchedReading = (file: string, { signal, emit }: Watchers) => ({
  signal,
  onProgress: (done: number, total: number) => emit?.({ type: 'loading', activity: 'reading', file, done, total }),
  onDownload: (done: number, total: number) => emit?.({ type: 'loading', activity: 'downloading', file, done, total }),
});
