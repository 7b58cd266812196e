/** All that a run has paid for, a line at a time. The other files of its folder are made from this one. */
import { appendFile, mkdir, readdir, readFile, rename, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError, type Json, messageOf } from '@temperkit/core';
import { z } from 'zod';
import { manifestSchema } from './manifest.ts';
import { REASONS } from './rejection.ts';
import { jsonLines } from './text.ts';

const NAME = 'journal.jsonl';

const headerSchema = z.object({ formatVersion: z.literal(1), settings: z.record(z.string(), z.json()) });
const difficulty = z.object({ solved: z.int(), graded: z.int() }).optional();
const entrySchema = z.union([
  z.object({ concept: z.string(), finer: z.array(z.string()).nullable() }),
  z.object({ attempt: z.int(), task: manifestSchema, difficulty }),
  z.object({ attempt: z.int(), reason: z.enum(REASONS), detail: z.string(), prompt: z.string().optional() }),
]);

export type Entry = z.output<typeof entrySchema>;
export type Outcome = Extract<Entry, { attempt: number }>;

export interface Journal {
  /** Those of earlier runs. */
  entries: readonly Entry[];
  append(entry: Entry): Promise<void>;
  /** Replaces a file of the folder, whole or not at all, and gives its path. */
  save(name: string, text: string): Promise<string>;
}

/** The finished lines. One that a kill cut short is taken off the file. */
async function linesOf(folder: string): Promise<string[]> {
  let names: string[];
  try {
    await mkdir(folder, { recursive: true });
    names = (await readdir(folder)).filter((name) => !name.startsWith('.'));
  } catch (cause) {
    throw new InputError(`${folder} cannot be used as a folder: ${messageOf(cause)}.`, { cause });
  }
  if (names.length === 0) return [];
  if (!names.includes(NAME)) throw new InputError(`${folder} holds other files. Choose a new or empty folder.`);
  const bytes = await readFile(join(folder, NAME));
  const lines: string[] = [];
  let start = 0;
  for (let end = bytes.indexOf('\n'); end >= 0; end = bytes.indexOf('\n', start)) {
    lines.push(bytes.toString('utf8', start, end));
    start = end + 1;
  }
  if (start < bytes.length) await truncate(join(folder, NAME), start);
  return lines;
}

/** Starts a journal, or opens one that was started with the same `settings`. */
export async function openJournal(folder: string, settings: Readonly<Record<string, Json>>): Promise<Journal> {
  const file = join(folder, NAME);
  const damaged = (index: number, why: string) =>
    new InputError(`${file} line ${index + 1} ${why}. Remove the lines from there on, or choose another folder.`);
  function read<Schema extends z.ZodType>(schema: Schema, line: string, index: number): z.output<Schema> {
    try {
      return schema.parse(JSON.parse(line));
    } catch {
      throw damaged(index, 'is damaged, or from another version');
    }
  }

  const [first, ...rest] = await linesOf(folder);
  if (first === undefined) await writeFile(file, jsonLines([{ formatVersion: 1, settings }]));
  const earlier = first === undefined ? settings : read(headerSchema, first, 0).settings;
  const changed = Object.keys(settings).filter((key) => !isDeepStrictEqual(earlier[key], settings[key]));
  if (changed.length > 0) {
    throw new InputError(
      `${folder} was started with other settings: ${changed.join(', ')}. Restore them, or choose another folder.`,
    );
  }
  let attempts = 0;
  const entries = rest.map((line, index) => {
    const entry = read(entrySchema, line, index + 1);
    if ('attempt' in entry && entry.attempt !== attempts++)
      throw damaged(index + 1, 'is out of order, as if two runs shared it');
    return entry;
  });
  return {
    entries,
    append: (entry) => appendFile(file, jsonLines([entry])),
    async save(name, text) {
      await writeFile(join(folder, `.${name}`), text);
      await rename(join(folder, `.${name}`), join(folder, name));
      return join(folder, name);
    },
  };
}
