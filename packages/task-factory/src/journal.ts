/** All that a run has paid for, a line at a time. The other files of its folder are made from this one. */

import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, type Json, messageOf } from '@temperkit/core';
import { writeAtomic } from '@temperkit/core/node';
import { z } from 'zod';
import { type Log, openLog } from './log.ts';
import { manifestSchema } from './manifest.ts';
import { REASONS } from './rejection.ts';

const NAME = 'journal.jsonl';

const difficulty = z.object({ solved: z.int(), graded: z.int() }).optional();
const entrySchema = z.union([
  z.object({ concept: z.string(), finer: z.array(z.string()).nullable() }),
  z.object({ attempt: z.int(), task: manifestSchema, difficulty }),
  z.object({ attempt: z.int(), reason: z.enum(REASONS), detail: z.string(), prompt: z.string().optional() }),
]);

export type Entry = z.output<typeof entrySchema>;
export type Outcome = Extract<Entry, { attempt: number }>;

export interface Journal extends Pick<Log<Entry>, 'entries' | 'append'> {
  /** Replaces a file of the folder, whole or not at all, and returns its path. */
  save(name: string, text: string): Promise<string>;
}

async function checkFolder(folder: string): Promise<void> {
  let names: string[];
  try {
    await mkdir(folder, { recursive: true });
    names = (await readdir(folder)).filter((name) => !name.startsWith('.'));
  } catch (cause) {
    throw new InputError(`${folder} cannot be used as a folder: ${messageOf(cause)}.`, { cause });
  }
  if (names.length === 0 || names.includes(NAME)) return;
  throw new InputError(`${folder} holds other files. Choose a new or empty folder.`);
}

/** Starts a journal, or opens one that was started with the same `settings`. */
export async function openJournal(folder: string, settings: Readonly<Record<string, Json>>): Promise<Journal> {
  await checkFolder(folder);
  const options = { settings, schema: entrySchema, owner: folder, otherwise: 'choose another folder' };
  const { entries, append, damaged } = await openLog(join(folder, NAME), options);
  let attempts = 0;
  const misplaced = entries.findIndex((entry) => 'attempt' in entry && entry.attempt !== attempts++);
  if (misplaced >= 0) throw damaged(misplaced, 'is out of order, as if two runs shared it');
  return {
    entries,
    append,
    async save(name, text) {
      await writeAtomic(join(folder, name), text);
      return join(folder, name);
    },
  };
}
