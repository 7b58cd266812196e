/**
 * A run's warnings, for its summary and its report.
 *
 * Those of a training stage come once, so they are stored for as long as the stage is. Any other comes again at every
 * resume, or has ceased to hold. So does a diagnosis, which is drawn from the metrics anew.
 */

import { join } from 'node:path';
import { readJson, writeJson } from '@temperkit/core/node';
import { z } from 'zod';
import type { Diagnosis, TrainerEvent, Warning } from '../events.ts';
import type { RunFolder } from './run-folder.ts';

const FILE = 'warnings.json';

const text = z.string().optional();
const fileSchema = z.object({
  formatVersion: z.literal(1),
  warnings: z.array(z.object({ name: text, stage: text, setting: text, message: z.string() })),
});

export interface Warnings<Event> {
  /** Passes every event on, and notes the warnings. */
  emit(event: TrainerEvent | Event): void;
  /** The training stage that later warnings belong to, if any. */
  switchTo(stage: string | undefined): void;
  /** Adds what the folder's stages have warned of, and from here on stores each warning there. */
  keepIn(folder: RunFolder): Promise<void>;
  all(): Warning[];
  saved(): Promise<void>;
}

export const isDiagnosis = (warning: Warning): warning is Diagnosis => warning.name !== undefined;

const readStored = async (directory: string): Promise<Warning[]> =>
  (await readJson(join(directory, FILE), fileSchema))?.warnings ?? [];

/** The warnings of a run so far. It may still be going, or have failed. */
export const readWarnings = async (directory: string): Promise<string[]> =>
  (await readStored(directory)).map(({ message }) => message);

/** Those of its warnings that name a fault. */
export const readDiagnoses = async (directory: string): Promise<Diagnosis[]> =>
  (await readStored(directory)).filter(isDiagnosis);

const isWarning = (event: { type: string }): event is Extract<TrainerEvent, { type: 'warning' }> =>
  event.type === 'warning';

export function collectWarnings<Event extends { type: string }>(
  onEvent: ((event: TrainerEvent | Event) => void) | undefined,
): Warnings<Event> {
  const warnings = new Map<string, Warning>();
  let stage: string | undefined;
  let file: string | undefined;
  let writing = Promise.resolve();
  const save = (): void => {
    const write = () => file && writeJson(file, { formatVersion: 1, warnings: [...warnings.values()] });
    // A disk that cannot take this stops the run at its next checkpoint, with the cause.
    writing = writing.then(async () => void (await write())).catch(() => undefined);
  };

  return {
    emit(event) {
      // Stages that run side by side elsewhere announce themselves.
      if (event.type === 'stage') stage = Object(event).stage;
      if (isWarning(event) && !warnings.has(event.message)) {
        const { type: _, ...warning } = event;
        warnings.set(warning.message, isDiagnosis(warning) ? warning : { ...warning, stage });
        save();
      }
      onEvent?.(event);
    },
    switchTo(next) {
      stage = next;
    },
    async keepIn({ directory, state }) {
      for (const warning of await readStored(directory)) {
        const isKept = !isDiagnosis(warning) && warning.stage && state.stages[warning.stage];
        if (isKept) warnings.set(warning.message, warning);
      }
      file = join(directory, FILE);
      save();
    },
    all: () => [...warnings.values()],
    saved: () => writing,
  };
}
