/**
 * Resumes an SFT stage that format 1's reader began. That reader lost parts of some rows, such as empty `<think>` tags,
 * so an unchanged file may not give the rows that the stage's digest is of. The stage then keeps its digest and its
 * length, and takes any steps that are left on the rows as they read today.
 */

import { basename, join } from 'node:path';
import { readJson, writeJson } from '@temperkit/core/node';
import { RECIPE_FILE, type SavedRun } from '@temperkit/trainer';
import { z } from 'zod';
import type { SftSettings } from './schema.ts';

const FILE = 'sft-migration.json';

const lengthFields = { epochs: z.number(), maxSteps: z.number().optional() };
const migrationSchema = z.object({
  formatVersion: z.literal(1),
  /** The stage's own digest, which stands for the rows of `rowsDigest` and for no others. */
  digest: z.string(),
  rowsDigest: z.string(),
  /** Its steps, under these epochs and this limit. */
  steps: z.number(),
  ...lengthFields,
});
export type SftMigration = z.output<typeof migrationSchema>;

const storedSchema = z.object({
  sft: z.looseObject({ data: z.array(z.string()).optional(), ...lengthFields }).optional(),
});
const digestSchema = z.object({ content: z.string() });

export const MIGRATION_WARNING =
  'Stage sft began under an earlier version of temperkit, and sft.data does not give the rows that it gave then: either ' +
  'that version misread some, or the file has changed. Its steps so far are kept. Pass --redo sft to train on these rows alone.';

/** What the recipe says of which rows there are. A file may have moved. */
const rowSettings = (sft: { data?: string[]; map?: unknown; encoding?: unknown; maxTokens?: unknown }): string =>
  JSON.stringify([sft.data?.map((file) => basename(file)), sft.map, sft.encoding, sft.maxTokens]);

/** `isFormat1`: no later version has yet opened the folder. */
export async function migrateSft(
  sft: SftSettings,
  { directory, stages: { sft: stage } }: SavedRun,
  { rowsDigest, isFormat1 }: { rowsDigest: string; isFormat1: boolean },
): Promise<SftMigration | undefined> {
  const digest = digestSchema.safeParse(stage?.settings['sft.data']).data?.content;
  if (!stage || !digest || digest === rowsDigest) return undefined;
  if (!isFormat1) {
    const saved = await readJson(join(directory, FILE), migrationSchema);
    return saved?.digest === digest && saved.rowsDigest === rowsDigest ? saved : undefined;
  }
  const stored = (await readJson(join(directory, RECIPE_FILE), storedSchema))?.sft;
  if (!stored || rowSettings(stored) !== rowSettings(sft)) return undefined;
  return { formatVersion: 1, digest, rowsDigest, steps: stage.steps, epochs: stored.epochs, maxSteps: stored.maxSteps };
}

export const saveMigration = (directory: string, migration: SftMigration): Promise<void> =>
  writeJson(join(directory, FILE), migration);
