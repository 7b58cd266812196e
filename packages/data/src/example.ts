import { InputError, type Json, type Message } from '@temperkit/core';
import { readSolution, withDecimalPoint } from './answers.ts';
import type { Columns, Path } from './columns.ts';
import { assistantMessage, toMessages } from './messages.ts';
import type { DataRow, Fields, RawRecord } from './types.ts';

export interface Example {
  row: DataRow;
  /** The answer as a reply to train on, for a row that has no other. */
  answerReply?: Message;
  /** The row's columns and message keys that have no role. */
  unused: Set<string>;
}

function valueAt(fields: Fields, path: Path): Json {
  let value: Json = fields;
  for (const key of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) {
      throw new InputError(`there is nothing at "${path.join('.')}". Correct the row or the map.`);
    }
    value = Reflect.get(value, key);
  }
  return value;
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
function textOf(fields: Fields, paths: readonly Path[] = []): string {
  const parts = paths.map((path) => textAt(fields, path));
  return parts.filter((part) => part.trim() !== '').join('\n\n');
}

/** A prompt or a completion is text, or else a list of messages. */
function turnsOf(
  fields: Fields,
  paths: readonly Path[] = [],
  unused: Set<string>,
  fromText: (text: string) => Message,
): Message[] {
  const value = paths.length === 1 && paths[0] ? valueAt(fields, paths[0]) : null;
  if (Array.isArray(value) && typeof value[0] === 'object') return toMessages(value, unused);
  const text = textOf(fields, paths);
  return text === '' ? [] : [fromText(text)];
}

function namesOf(paths: readonly Path[] = []): string {
  return paths.map((path) => `"${path.join('.')}"`).join(' and ');
}

function promptOf(fields: Fields, columns: Columns, unused: Set<string>): Message[] {
  const turns = columns.messages
    ? columns.messages.flatMap((path) => toMessages(valueAt(fields, path), unused))
    : turnsOf(fields, columns.prompt, unused, (content) => ({ role: 'user', content }));
  if (!turns.some(({ role, content }) => role === 'user' && content.trim() !== '')) {
    throw new InputError(
      `there is no prompt in ${namesOf(columns.messages ?? columns.prompt)}. Add one, or remove the row.`,
    );
  }
  const system = textOf(fields, columns.system);
  const [first] = turns;
  if (system === '' || (first?.role === 'system' && first.content === system)) return turns;
  if (first?.role !== 'system') return [{ role: 'system', content: system }, ...turns];
  throw new InputError(`${namesOf(columns.system)} and the first message give different system prompts. Keep one.`);
}

/** Gives a record's columns their meaning, or throws the reason why it has none. */
export function toExample({ fields, line, decimalMark = '.' }: RawRecord, columns: Columns): Example {
  const written = textOf(fields, columns.answer);
  const solution = readSolution(withDecimalPoint(written, decimalMark));
  const isWorkingThinking = columns.thinking !== undefined && namesOf(columns.thinking) === namesOf(columns.answer);
  const thinking = isWorkingThinking ? solution.working : textOf(fields, columns.thinking);
  const unused = new Set<string>();
  const completion = turnsOf(fields, columns.completion, unused, (text) => assistantMessage(text, thinking));
  const messages = [...promptOf(fields, columns, unused), ...completion];
  const hasReply = messages.at(-1)?.role === 'assistant';
  if (written === '' && !hasReply && (columns.answer || columns.completion)) {
    throw new InputError(`${namesOf(columns.answer ?? columns.completion)} is empty. Fill it in, or remove the row.`);
  }

  const used = new Set(Object.values(columns).flatMap((paths) => paths.filter((path) => path.length === 1).flat()));
  const others = Object.entries(fields).filter(([column]) => !used.has(column));
  for (const [column] of others) unused.add(column);
  const id = textOf(fields, columns.id).trim();
  const row = {
    messages,
    ...(written && { answer: solution.answer }),
    line,
    ...(id && { id }),
    ...(others.length > 0 && { metadata: Object.fromEntries(others) }),
  };
  if (hasReply || written === '') return { row, unused };
  return { row, unused, answerReply: assistantMessage(isWorkingThinking ? solution.answer : solution.text, thinking) };
}
