/** A file of JSON lines that only grows: first the settings that it was started with, then what has been done. */

import { isDeepStrictEqual } from 'node:util';
import { InputError, type Json, tryParseJson } from '@temperkit/core';
import { openJournal, textLines } from '@temperkit/core/node';
import { z } from 'zod';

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

/** Starts a log, or opens one that was started with the same `settings`. */
export async function openLog<Entry extends object>(file: string, options: LogOptions<Entry>): Promise<Log<Entry>> {
  const { settings, schema, owner, otherwise } = options;
  const damaged = (index: number, why: string) =>
    new InputError(`${file} line ${index + 2} ${why}. Remove the lines from there on, or ${otherwise}.`);
  function read<Value>(shape: z.ZodType<Value>, line: string, index: number): Value {
    const value = tryParseJson(line, shape);
    if (value === undefined) throw damaged(index, 'is damaged, or from another version');
    return value;
  }

  // Only the first line states the format.
  const { append } = await openJournal(file, {});
  const lines: string[] = [];
  for await (const line of textLines(file)) lines.push(line);
  const [first, ...rest] = lines;
  if (first === undefined) await append({ formatVersion: 1, settings });
  const earlier = first === undefined ? settings : read(headerSchema, first, -1).settings;
  const changed = Object.keys(settings).filter((key) => !isDeepStrictEqual(earlier[key], settings[key]));
  if (changed.length > 0) {
    throw new InputError(
      `${owner} was started with other settings: ${changed.join(', ')}. Restore them, or ${otherwise}.`,
    );
  }
  return {
    entries: rest.map((line, index) => read(schema, line, index)),
    append,
    damaged,
  };
}
