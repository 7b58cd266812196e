import { join } from 'node:path';
import { readJson, writeJson } from '@temperkit/core/node';
import { z } from 'zod';

const SAVE_EVERY_MS = 5_000;
const schema = z.object({ formatVersion: z.literal(1), seconds: z.record(z.string(), z.number()) });

/** Time spent, by activity. It is kept apart from checkpoints, so that work lost to a kill still counts. */
export interface Clock {
  /** From now on time goes to `activity`. */
  switchTo(activity: string): void;
  read(): Record<string, number>;
  stop(): Promise<void>;
}

/** `since` is the `performance.now()` at which this process began on the run. */
export async function startClock(directory: string, since: number): Promise<Clock> {
  const file = join(directory, 'clock.json');
  // Timing is never worth failing a run for, on reading or on writing.
  const seconds = (await readJson(file, schema).catch(() => undefined))?.seconds ?? {};
  let activity = 'setup';
  let mark = since;
  let saving = Promise.resolve();

  const read = (): Record<string, number> => {
    const now = performance.now();
    seconds[activity] = (seconds[activity] ?? 0) + (now - mark) / 1000;
    mark = now;
    return { ...seconds };
  };
  const save = (): Promise<void> => {
    saving = saving.then(() => writeJson(file, { formatVersion: 1, seconds: read() })).catch(() => undefined);
    return saving;
  };
  const timer = setInterval(save, SAVE_EVERY_MS).unref();

  return {
    read,
    switchTo(next) {
      read();
      activity = next;
    },
    stop() {
      clearInterval(timer);
      return save();
    },
  };
}
