/** Which MLflow run a run folder logs to. MLflow cannot take a point back, so a stage that starts over needs a new one. */

import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { digest, readJson, writeJson } from '@temperkit/core/node';
import { z } from 'zod';
import type { SavedRun } from '../folder/state.ts';
import type { TrainingStage } from '../training/stage.ts';

const FILE = 'mlflow.json';
const fileSchema = z.object({
  formatVersion: z.literal(1),
  /** The tag that finds the run on any server. */
  id: z.uuid(),
  /** The stages that have logged under it. */
  stages: z.record(z.string(), z.object({ settings: z.string(), steps: z.number() })),
});

export interface Identity {
  id: string;
  /** Called before a stage's lines are sent. */
  note(stage: string): Promise<void>;
}

function outlineOf({ settings, freeOnceSaved = [], freeOnceDone = [], steps }: TrainingStage) {
  const free = [...freeOnceSaved, ...freeOnceDone];
  const fixed = Object.entries(settings).filter(([key, value]) => value !== undefined && !free.includes(key));
  return { settings: digest(fixed.sort(([a], [b]) => (a < b ? -1 : 1))), steps };
}

export async function openIdentity(
  { directory, stages: saved }: SavedRun,
  stages: readonly TrainingStage[],
  isRedone: boolean,
): Promise<Identity> {
  const file = join(directory, FILE);
  const outlines = new Map(stages.map((stage) => [stage.id, outlineOf(stage)]));
  const kept = await readJson(file, fileSchema);
  // A stage with no checkpoint may have been killed, and will then take the same steps again.
  const startsOver = Object.entries(kept?.stages ?? {}).some(([id, before]) => {
    const now = outlines.get(id);
    return now?.settings !== before.settings || (!saved[id] && (isRedone || now.steps !== before.steps));
  });
  const record = kept && !startsOver ? kept : { formatVersion: 1, id: randomUUID(), stages: {} };
  const noted: Record<string, unknown> = record.stages;
  if (record !== kept) await writeJson(file, record);
  return {
    id: record.id,
    async note(stage) {
      if (noted[stage] || !outlines.has(stage)) return;
      noted[stage] = outlines.get(stage);
      await writeJson(file, record);
    },
  };
}
