/**
 * JSON as text. A trip through `JSON.parse` and `JSON.stringify` turns 1.0 into 1, rounds big integers and moves
 * integer-like keys to the front, so what a model wrote is only ever sliced, and values are written as Python writes them.
 */
import { InputError, tryParseJson } from '@temperkit/core';

export type JsonType = 'string' | 'number' | 'boolean' | 'null' | 'object' | 'array';

export function typeOfJson(text: string): JsonType | undefined {
  const value = tryParseJson(text);
  if (value === undefined) return undefined;
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : (typeof value as JsonType);
}

/** Where the value at `start` ends, going by quotes and brackets alone. */
export function endOfValue(text: string, start: number): number {
  let depth = 0;
  for (let i = start; i < text.length; i++) {
    const character = text[i];
    if (character === '"') {
      for (i++; i < text.length && text[i] !== '"'; i++) if (text[i] === '\\') i++;
      if (depth === 0) return Math.min(i + 1, text.length);
    } else if (character === '{' || character === '[') depth++;
    else if (depth === 0 && (character === ',' || character === '}' || character === ']')) return i;
    else if ((character === '}' || character === ']') && --depth === 0) return i + 1;
  }
  return text.length;
}

/** The members of a JSON object in written order, each value as its own text. Undefined for anything else. */
export function readMembers(text: string): [key: string, literal: string][] | undefined {
  if (typeOfJson(text) !== 'object') return undefined;
  const members: [string, string][] = [];
  for (let start = text.indexOf('"'); start >= 0; ) {
    const keyEnd = endOfValue(text, start);
    const valueStart = text.indexOf(':', keyEnd) + 1;
    const valueEnd = endOfValue(text, valueStart);
    members.push([JSON.parse(text.slice(start, keyEnd)), text.slice(valueStart, valueEnd).trim()]);
    start = text.indexOf('"', valueEnd);
  }
  return members;
}

/** UTF-8 bytes sort as code points do. UTF-16 units, which `sort` compares, do not. */
const byCodePoint = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** Python turns to an exponent below 1e-4, not 1e-6, and gives it two digits. */
function writeNumber(value: number): string {
  if (Object.is(value, -0)) return '-0.0';
  return value !== 0 && Math.abs(value) < 1e-4 ? value.toExponential().replace(/e-(\d)$/, 'e-0$1') : String(value);
}

/**
 * What Python's `json.dumps` writes with non-ASCII kept: with its default separators, or `canonical`, which is compact
 * with sorted keys. A `bigint` keeps its digits and a `Map` its order.
 */
export function writeJson(value: unknown, place: string, style: 'spaced' | 'canonical' = 'spaced'): string {
  const [comma, colon] = style === 'spaced' ? [', ', ': '] : [',', ':'];
  const write = (item: unknown, parents: readonly object[]): string => {
    if (typeof item === 'bigint') return String(item);
    if (typeof item === 'number' && Number.isFinite(item)) return writeNumber(item);
    if (item === null || typeof item === 'string' || typeof item === 'boolean') return JSON.stringify(item);
    if (typeof item !== 'object' || parents.includes(item)) {
      const found = typeof item === 'object' ? 'a cycle' : typeof item === 'function' ? 'a function' : String(item);
      throw new InputError(`${place} holds ${found}, which JSON cannot express. Give plain JSON values.`);
    }
    const path = [...parents, item];
    if ('toJSON' in item && typeof item.toJSON === 'function') return write(item.toJSON(), path);
    if (Array.isArray(item)) return `[${Array.from(item, (element) => write(element, path)).join(comma)}]`;
    const members = (item instanceof Map ? [...item] : Object.entries(item))
      .filter(([, member]) => member !== undefined)
      .map(([key, member]) => [String(key), write(member, path)] as const);
    if (style === 'canonical') members.sort(([a], [b]) => byCodePoint(a, b));
    return `{${members.map(([key, text]) => JSON.stringify(key) + colon + text).join(comma)}}`;
  };
  return write(value, []);
}
