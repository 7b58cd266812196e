/**
 * Which rows a run leaves out because they are validation or test tasks.
 *
 * A stage that has saved a step keeps the rows that it began with, so that a test file may still change. The run folder
 * therefore records what was left out, and a warning names what has become a leak since.
 */

import { join } from 'node:path';
import { readJson, writeJson } from '@temperkit/core/node';
import type { Diagnosis, SavedRun } from '@temperkit/trainer';
import { z } from 'zod';
import { diagnosis } from '../diagnoses/diagnosis.ts';

const FILE = 'left-out.json';
const fileSchema = z.object({ formatVersion: z.literal(1), rows: z.record(z.string(), z.array(z.string())) });

/** A row that is a validation or test task. */
export interface Leak {
  id: string;
  /** Whether it has exactly a prompt of a `holdOut`. A stage with no record left out only these. */
  isHoldOut: boolean;
}

export interface LeftOut {
  /** The ids of the rows to leave out of the data that a recipe key names. */
  choose(key: string, leaks: readonly Leak[]): ReadonlySet<string>;
  warnings: Diagnosis[];
  /** A folder that format 1 wrote has none. */
  hasRecord: boolean;
  save(directory: string): Promise<void>;
}

/** The first saved stage that has used the rows of a key. */
function userOf(key: string, stages: SavedRun['stages'], usersOfTrain: readonly string[]): string | undefined {
  return Object.entries(stages).find(([id, { kind, settings }]) => {
    if (usersOfTrain.includes(id)) return key.endsWith('.train');
    // An expert whose validation tasks were all left out has no key for them.
    return (kind === 'rl' ? key.replace(/^(domains\..*)\.validation$/, '$1.train') : key) in settings;
  })?.[0];
}

/** `usersOfTrain` are the stages that read every domain's train tasks, and have no setting for them. */
export async function openLeftOut(run: SavedRun | undefined, usersOfTrain: readonly string[]): Promise<LeftOut> {
  const before = run && (await readJson(join(run.directory, FILE), fileSchema))?.rows;
  const rows: Record<string, string[]> = {};
  const warnings: Diagnosis[] = [];
  return {
    choose(key, leaks) {
      const stage = userOf(key, run?.stages ?? {}, usersOfTrain);
      const chosen = leaks.filter(({ isHoldOut }) => !stage || isHoldOut).map(({ id }) => id);
      const ids = new Set((stage && before?.[key]) || chosen);
      rows[key] = [...ids];
      const used = leaks.filter(({ id }) => !ids.has(id)).length;
      if (used > 0) {
        const text =
          `${used} rows of ${key} are ${heldAs(key)}, and stage ${stage} had begun with them, so scores on those tasks ` +
          `cannot be trusted. Pass --redo ${stage} to train without them.`;
        warnings.push(diagnosis('test-tasks-in-training', { stage, setting: key }, text));
      }
      return ids;
    },
    warnings,
    hasRecord: before !== undefined,
    save: (directory) => writeJson(join(directory, FILE), { formatVersion: 1, rows }),
  };
}

/** What the rows that are left out of a key's data are. */
export const heldAs = (key: string): string =>
  key.endsWith('.validation') ? 'test tasks' : 'validation or test tasks';
