import { readFileSync } from 'node:fs';
import { codeOf, InputError, messageOf } from '@temperkit/core';
import type { z } from 'zod';

const LONGEST_QUOTE = 80;

function quote(value: unknown): string {
  try {
    return typeof value === 'object' || typeof value === 'string' ? JSON.stringify(value) : String(value);
  } catch {
    return 'too deep to show';
  }
}

/** Validates data where it enters. The error names `place`, the key, its value and the rule that it breaks. */
export function parseAs<Schema extends z.ZodType>(schema: Schema, value: unknown, place: string): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0] ?? { path: [], message: 'invalid' };
  if (path.length === 0) throw new InputError(`${place}: ${message}.`);
  const found = path.reduce<unknown>((parent, key) => Reflect.get(Object(parent), key), value);
  const state = found === undefined ? 'missing' : quote(found).slice(0, LONGEST_QUOTE);
  throw new InputError(`${place}: ${path.join('.')} is ${state}: ${message}.`);
}

export function readJson(file: string): unknown {
  try {
    return JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, ''));
  } catch (cause) {
    const reason =
      codeOf(cause) === 'ENOENT' ? 'there is no such file' : `cannot be read as JSON (${messageOf(cause)})`;
    throw new InputError(`${file}: ${reason}.`, { cause });
  }
}
