/**
 * Whether a run is going, and if not, why not.
 *
 * A killed process cannot say so. It leaves a file that says "running" in a folder that nobody holds, with the stage
 * that it was in and the memory that it took.
 */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isLocked, machineMemory, readJson, writeJson } from '@temperkit/core/node';
import { z } from 'zod';
import { SUMMARY_FILE } from './read-logs.ts';

const FILE = 'status.json';
const SAVE_EVERY_MS = 5_000;

const statusSchema = z.object({
  /** `stopped` is by the user, `failed` by an error, and `killed` from outside, with no time to save. */
  state: z.enum(['running', 'finished', 'stopped', 'failed', 'killed']),
  /** The stage that it is in, or ended in. */
  stage: z.string().optional(),
  /** The error of a run that failed. */
  error: z.string().optional(),
  /** What the process took when it last wrote, and what its machine has. */
  memory: z.object({ usedBytes: z.number(), machineBytes: z.number() }).optional(),
});
export type RunStatus = z.output<typeof statusSchema>;

export interface StatusFile {
  switchTo(stage: string): void;
  /** Call it before the folder is released, or the run would seem killed for a moment. */
  end(state: 'finished' | 'stopped' | 'failed', error?: string): Promise<void>;
}

export async function startStatus(directory: string): Promise<StatusFile> {
  let stage: string | undefined;
  let saving = Promise.resolve();
  const save = (status: RunStatus): Promise<void> => {
    // A disk that cannot take this stops the run at its next checkpoint, with the cause.
    saving = saving.then(() => writeJson(join(directory, FILE), { formatVersion: 1, ...status })).catch(() => {});
    return saving;
  };
  const beat = (): Promise<void> =>
    save({ state: 'running', stage, memory: { usedBytes: process.memoryUsage.rss(), machineBytes: machineMemory() } });
  const timer = setInterval(beat, SAVE_EVERY_MS).unref();
  await beat();
  return {
    switchTo(next) {
      stage = next;
      void beat();
    },
    end(state, error) {
      clearInterval(timer);
      return save(state === 'finished' ? { state } : { state, stage, error });
    },
  };
}

export async function readStatus(directory: string): Promise<RunStatus> {
  const read = () => readJson(join(directory, FILE), statusSchema);
  const first = await read();
  if (await isLocked(directory)) return first?.state === 'running' ? first : { state: 'running' };
  // The run may have ended between the two looks.
  const status = await read();
  // Format 1 kept no status.
  if (!status) return { state: existsSync(join(directory, SUMMARY_FILE)) ? 'finished' : 'stopped' };
  return status.state === 'running' ? { ...status, state: 'killed' } : status;
}
