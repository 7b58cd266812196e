/** A file of JSON lines that only grows: first the settings that it was started with, then what has been done. */
import { appendFile, readFile, truncate, writeFile } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { codeOf, InputError, type Json } from '@temperkit/core';
import { z } from 'zod';
import { jsonLines } from './text.ts';

const headerSchema = z.object({ formatVersion: z.literal(1), settings: z.record(z.string(), z.json()) });

export interface Log<Entry> {
  /** Those of earlier runs. */
  entries: readonly Entry[];
  append(entry: Entry): Promise<void>;
  /** The error for an entry that cannot be right. */
  damaged(index: number, why: string): InputError;
}

export interface LogOptions<Entry> {
  settings: Readonly<Record<string, Json>>;
  schema: z.ZodType<Entry>;
  /** What the user named, and the way out if it cannot resume. */
  owner: string;
  otherwise: string;
}

/** The finished lines. One that a kill cut short is taken off the file. */
async function linesOf(file: string): Promise<string[]> {
  const bytes = await readFile(file).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return Buffer.alloc(0);
    throw error;
  });
  const lines: string[] = [];
  let start = 0;
  for (let end = bytes.indexOf('\n'); end >= 0; end = bytes.indexOf('\n', start)) {
    lines.push(bytes.toString('utf8', start, end));
    start = end + 1;
  }
  if (start < bytes.length) await truncate(file, start);
  return lines;
}

/** Starts a log, or opens one that was started with the same `settings`. */
export async function openLog<Entry>(file: string, options: LogOptions<Entry>): Promise<Log<Entry>> {
  const { settings, schema, owner, otherwise } = options;
  const damaged = (index: number, why: string) =>
    new InputError(`${file} line ${index + 2} ${why}. Remove the lines from there on, or ${otherwise}.`);
  function read<Value>(shape: z.ZodType<Value>, line: string, index: number): Value {
    try {
      return shape.parse(JSON.parse(line));
    } catch {
      throw damaged(index, 'is damaged, or from another version');
    }
  }

  const [first, ...rest] = await linesOf(file);
  if (first === undefined) await writeFile(file, jsonLines([{ formatVersion: 1, settings }]));
  const earlier = first === undefined ? settings : read(headerSchema, first, -1).settings;
  const changed = Object.keys(settings).filter((key) => !isDeepStrictEqual(earlier[key], settings[key]));
  if (changed.length > 0) {
    throw new InputError(
      `${owner} was started with other settings: ${changed.join(', ')}. Restore them, or ${otherwise}.`,
    );
  }
  return {
    entries: rest.map((line, index) => read(schema, line, index)),
    append: (entry) => appendFile(file, jsonLines([entry])),
    damaged,
  };
}
