/**
 * JSON in which a whole number that is too long for a double keeps its digits.
 *
 * Such a number is held as text, which is what an answer or an id needs. Where it was found is remembered, so that a
 * tool call's arguments are written back with a number there.
 */
import type { Json } from '@temperkit/core';
import type { Fields } from './types.ts';

const STRING_OR_LITERAL = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|NaN|,(?=\s*[}\]])/g;
/** Opens a string that stands for a number. A lone surrogate, so no well-formed text has it. */
const MARK = '\udfff';
const MARKED = /^\udfff-?\d+$/;

const longIntegers = new WeakMap<object, Set<string>>();

export const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isList = (value: unknown): value is readonly Json[] => Array.isArray(value);

/** Records that `holder[key]` is the digits of a number. */
export function markLongInteger(holder: object, key: string): void {
  longIntegers.set(holder, (longIntegers.get(holder) ?? new Set<string>()).add(key));
}

/** `JSON.parse`, except that long integers stay exact, Python's `NaN` is `null` and a trailing comma is allowed. */
export function parseJson(text: string): Json {
  if (!/\d{16}|NaN|,\s*[}\]]/.test(text)) return JSON.parse(text);
  let hasLongInteger = false;
  const strict = text.replace(STRING_OR_LITERAL, (token) => {
    if (token === ',') return ' ';
    if (token === 'NaN') return 'null';
    if (!/^-?\d+$/.test(token) || Number.isSafeInteger(Number(token))) return token;
    hasLongInteger = true;
    return `"${MARK}${token}"`;
  });
  if (!hasLongInteger) return JSON.parse(strict);
  return JSON.parse(strict, function (this: object, key, value: Json) {
    if (typeof value !== 'string' || !MARKED.test(value)) return value;
    markLongInteger(this, key);
    return value.slice(MARK.length);
  });
}

/** Compact JSON, with long integers as numbers. It leaves out each member of an object that `omit` picks. */
export function writeJson(value: Json, omit?: (key: string, member: Json) => boolean): string {
  const text = JSON.stringify(value, function (this: object, key, member: Json) {
    if (!Array.isArray(this) && omit?.(key, member)) return undefined;
    return longIntegers.get(this)?.has(key) ? `${MARK}${member}` : member;
  });
  return text.replace(/"\\udfff(-?\d+)"/g, '$1');
}

/** A value, or what it encodes if it is JSON text, as in a table's cell. `undefined` for any other text. */
export function decoded(value: Json): Json | undefined {
  if (typeof value !== 'string') return value;
  try {
    return decoded(parseJson(value));
  } catch {
    return undefined;
  }
}
