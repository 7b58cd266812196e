/** A row's values, by the paths that its columns' roles give. */
import { InputError, type Json } from '@temperkit/core';
import type { Path } from './columns.ts';
import type { Fields } from './types.ts';

export function valueAt(fields: Fields, path: Path): Json {
  let value: Json = fields;
  for (const key of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) {
      throw new InputError(`there is nothing at "${path.join('.')}". Correct the row or the map.`);
    }
    value = Reflect.get(value, key);
  }
  return value;
}

/** The value of a role that has one column, or else `null`. */
export function onlyValue(fields: Fields, [path, other]: readonly Path[] = []): Json {
  return path && !other ? valueAt(fields, path) : null;
}

export function hasValue(fields: Fields, paths: readonly Path[] = []): boolean {
  const values = paths.map((path) => valueAt(fields, path));
  return values.some((value) => (Array.isArray(value) ? value.length > 0 : value !== null && value !== ''));
}

function textAt(fields: Fields, path: Path): string {
  const found = valueAt(fields, path);
  const value = Array.isArray(found) && found.length <= 1 ? found[0] : found;
  if (typeof value !== 'object' || value === null) return String(value ?? '');
  const name = path.join('.');
  const [kind, key] = [Array.isArray(value) ? 'a list' : 'an object', Object.keys(value)[0]];
  throw new InputError(`"${name}" is ${kind}, not text. Map a part of it, such as ${name}.${key}.`);
}

/** The text of a role's columns, with an empty line between them. */
export function textOf(fields: Fields, paths: readonly Path[] = []): string {
  const parts = paths.map((path) => textAt(fields, path));
  return parts.filter((part) => part.trim() !== '').join('\n\n');
}

export function namesOf(paths: readonly Path[] = []): string {
  return paths.map((path) => `"${path.join('.')}"`).join(' and ');
}
