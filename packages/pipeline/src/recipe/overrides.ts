import { InputError } from '@temperkit/core';
import { parseDocument } from 'yaml';
import { isRecord } from '../settings/problems.ts';

export interface Override {
  /** As it was typed. */
  text: string;
  path: string[];
  value: unknown;
}

/** Reads `a.b=value`. The value is YAML, so numbers, booleans and `[0.9, 0.99]` have their types. */
export function parseOverride(text: string): Override {
  const [, key, source] = /^([\w-]+(?:\.[\w-]+)*)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || source === undefined) {
    throw new InputError(`--set ${text}: expected key=value, such as --set rollouts.lambda=1.`);
  }
  const document = parseDocument(source);
  // Text that is not YAML, such as a regular expression, stays text. With no value the key is removed.
  const value: unknown = source === '' ? undefined : document.errors.length > 0 ? source : document.toJS();
  return { text, path: key.split('.'), value };
}

/** A copy of `root` with one value replaced, or removed. */
export function withValue(root: unknown, path: readonly string[], value: unknown): unknown {
  const [key, ...rest] = path;
  if (key === undefined) return value;
  if (Array.isArray(root) && Number(key) < root.length) {
    return root.with(Number(key), withValue(root[Number(key)], rest, value));
  }
  if (value === undefined && !isRecord(root)) return root;
  const entries = new Map(Object.entries(isRecord(root) ? root : {}));
  const replaced = withValue(entries.get(key), rest, value);
  if (replaced === undefined) entries.delete(key);
  else entries.set(key, replaced);
  return Object.fromEntries(entries);
}
