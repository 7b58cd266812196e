/** A call as a JSON object of a name and arguments, which several conventions share. */
import { tryParseJson } from '@temperkit/core';
import { endOfValue, readMembers, typeOfJson } from '../json-text.ts';
import { skipSpace } from '../python/literal.ts';
import type { Call, Convention } from './convention.ts';

export const AROUND_JSON_KEY: Convention['aroundKey'] = ['{"', '": 0}'];

const CALL_START = /^\s*\{\s*"name"\s*:\s*("(?:[^"\\]|\\.)*")\s*,\s*"(?:arguments|parameters)"\s*: ?/;

/** Where the object or list at `from` ends, if it is sound JSON. */
export function soundJsonEnd(text: string, from: number): number | undefined {
  const start = skipSpace(text, from);
  if (text[start] !== '{' && text[start] !== '[') return undefined;
  const end = endOfValue(text, start);
  return tryParseJson(text.slice(start, end)) === undefined ? undefined : end;
}

/** Granite 4 often writes the object inside a string, as OpenAI's API does. */
function unquoted(text: string): string {
  const inner = text.startsWith('"') && tryParseJson(text);
  return typeof inner === 'string' && typeOfJson(inner) === 'object' ? inner : text;
}

/** The call, with its argument text as written. None if the body is too broken to show a name and arguments. */
export function readJsonCall(body: string, isClosed: boolean): Call[] {
  const members = readMembers(body);
  if (members) {
    const fields = new Map(members);
    const [name, id] = ['name', 'id'].map((key) => tryParseJson(fields.get(key) ?? ''));
    const text = unquoted(fields.get('arguments') ?? fields.get('parameters') ?? '{}');
    return typeof name === 'string' ? [{ name, arguments: text, ...(typeof id === 'string' && { id }) }] : [];
  }
  const [start = '', quoted = ''] = CALL_START.exec(body) ?? [];
  const name = tryParseJson(quoted);
  const rest = body.slice(start.length);
  const text = isClosed ? rest.trimEnd().replace(/(?:, "id": "\w*")?\}$/, '') : rest;
  // No text at all would pass for a call with no arguments.
  return typeof name === 'string' && text.trim() !== '' ? [{ name, arguments: text }] : [];
}

/** A Jinja expression for `item`, one of a turn's calls. */
export const jsonCallInJinja = (key: string): string =>
  `'{"name": ' ~ (item.function.name | tojson) ~ ', "${key}": ' ~ ` +
  `(item.function.arguments if item.function.arguments is string else item.function.arguments | tojson) ~ '}'`;
