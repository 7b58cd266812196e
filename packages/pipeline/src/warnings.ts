/**
 * A run's warnings, for its summary and its report.
 *
 * Those about the inputs and the evaluation come again at every resume, or have ceased to hold. Those of a stage come
 * once, so they are stored, for as long as the stage is.
 */

import { join } from 'node:path';
import { readJson, writeJson } from '@temperkit/core/node';
import { z } from 'zod';
import type { Emit } from './events.ts';
import type { RunFolder } from './folder/run-folder.ts';

const FILE = 'warnings.json';

const fileSchema = z.object({
  formatVersion: z.literal(1),
  warnings: z.array(z.object({ message: z.string(), stage: z.string().optional() })),
});
type Warning = z.output<typeof fileSchema>['warnings'][number];

export interface Warnings {
  /** Passes every event on, and notes the warnings. */
  emit: Emit;
  /** Adds what the folder's stages have warned of, and from here on stores each warning there. */
  keepIn(folder: RunFolder): Promise<void>;
  all(): string[];
  saved(): Promise<void>;
}

const readStored = async (directory: string): Promise<Warning[]> =>
  (await readJson(join(directory, FILE), fileSchema))?.warnings ?? [];

/** The warnings of a run so far. It may still be going, or have failed. */
export const readWarnings = async (directory: string): Promise<string[]> =>
  (await readStored(directory)).map(({ message }) => message);

export function collectWarnings(onEvent: Emit | undefined): Warnings {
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
      if (event.type === 'stage') stage = event.stage;
      if (event.type === 'export' || event.type === 'eval') stage = undefined;
      if (event.type === 'warning' && !warnings.has(event.message)) {
        warnings.set(event.message, { message: event.message, stage });
        save();
      }
      onEvent?.(event);
    },
    async keepIn({ directory, state }) {
      for (const warning of await readStored(directory)) {
        if (warning.stage && state.stages[warning.stage]) warnings.set(warning.message, warning);
      }
      file = join(directory, FILE);
      save();
    },
    all: () => [...warnings.keys()],
    saved: () => writing,
  };
}
