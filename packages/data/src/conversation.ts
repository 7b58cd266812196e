/** A row's columns as one list of messages. */
import { InputError, imagesOf, type Json, type Message } from '@temperkit/core';
import { namesOf, onlyValue, textOf, valueAt } from './cells.ts';
import type { Role } from './column-map.ts';
import type { Columns, Path } from './columns.ts';
import { decoded, isList, isObject } from './exact-json.ts';
import { type RowContext, toMessages } from './messages.ts';
import { readTranscript, sharedOpening, withChosen } from './preference.ts';
import { assistantMessage } from './replies.ts';
import type { Fields } from './types.ts';

export interface Row extends RowContext {
  fields: Fields;
  columns: Columns;
  unread: readonly string[];
}

/** Reports a role's columns as unused, where this row's value proved to be something else. */
export function leaveUnread({ columns, unused }: Row, role: Role): void {
  for (const [column] of columns[role] ?? []) unused.add(column);
}

const isTurn = (value: Json | undefined): boolean => isObject(value) && ('role' in value || 'from' in value);

/** A prompt or a reply is text, one message, a list of messages, or a request that holds `messages`. */
function turnsOf(row: Row, paths: readonly Path[] | undefined, fromText: (text: string) => Message[]): Message[] {
  const cell = onlyValue(row.fields, paths);
  const value =
    typeof cell === 'string' && /^\[?\s*\{\s*"(?:role|from|content|value)"/.test(cell) ? decoded(cell) : cell;
  const isText = typeof cell === 'string';
  if (isList(value) && (isText ? value.every(isTurn) : typeof value[0] === 'object')) return toMessages(cell, row);
  if (value && isTurn(value) && isObject(value) && ('content' in value || 'value' in value || !isText)) {
    return toMessages([value], row);
  }
  if (!isText && isObject(value) && isList(value.messages)) {
    for (const key of Object.keys(value)) if (key !== 'messages') row.unused.add(key);
    return toMessages(value.messages, row);
  }
  const text = textOf(row.fields, paths);
  return text === '' ? [] : fromText(text);
}

function historyOf(row: Row): Message[] {
  const cell = onlyValue(row.fields, row.columns.history);
  if (cell === null || cell === '') return [];
  const value = decoded(cell);
  const isTurns = isList(value) ? value.every((item) => typeof item === 'object') : /^\s*\[\s*[[({]/.test(String(cell));
  if (isTurns) return toMessages(cell, row);
  leaveUnread(row, 'history');
  return [];
}

export const isImageAlone = ({ prompt, chosen }: Columns): boolean => prompt?.length === 0 && !chosen;

function promptOf(row: Row): Message[] {
  const { fields, columns } = row;
  if (isImageAlone(columns)) return [{ role: 'user', content: '' }];
  const fromText = (content: string): Message[] =>
    (columns.chosen && /Assistant:\s*$/.test(content) && readTranscript(content)?.slice(0, -1)) || [
      { role: 'user', content },
    ];
  const turns = columns.messages
    ? columns.messages.flatMap((path) => toMessages(valueAt(fields, path), row))
    : turnsOf(row, columns.prompt, fromText);
  const start = turns[0]?.role === 'system' ? 1 : 0;
  return turns.length > start ? turns.toSpliced(start, 0, ...historyOf(row)) : turns;
}

function withSystem({ fields, columns }: Row, turns: Message[]): Message[] {
  if (
    !isImageAlone(columns) &&
    !turns.some((turn) => turn.role === 'user' && (turn.content.trim() !== '' || imagesOf(turn).length > 0))
  ) {
    const names = namesOf(columns.messages ?? columns.prompt) || namesOf(columns.chosen);
    throw new InputError(`there is no prompt in ${names}. Add one, or remove the row.`);
  }
  const system = textOf(fields, columns.system);
  const [first] = turns;
  if (system === '' || (first?.role === 'system' && first.content === system)) return turns;
  if (first?.role !== 'system') return [{ role: 'system', content: system }, ...turns];
  throw new InputError(`${namesOf(columns.system)} and the first message give different system prompts. Keep one.`);
}

/** The prompt that plain `chosen` and `rejected` texts both begin with, in a row that has it nowhere else. */
function promptInside({ fields, columns, unread }: Row): string {
  if (columns.messages || columns.prompt?.length) return '';
  const [chosen, rejected] = [onlyValue(fields, columns.chosen), onlyValue(fields, columns.rejected)];
  if (typeof chosen !== 'string' || typeof rejected !== 'string') return '';
  // Two replies often begin alike, so a column of prose under an unknown name is the likelier prompt.
  const isProse = (value?: Json) => typeof value === 'string' && value !== rejected && /\S\s+\S/.test(value);
  const candidate = columns.prompt ? undefined : unread.find((name) => isProse(fields[name]));
  if (candidate === undefined) return sharedOpening(chosen, rejected);
  throw new InputError(
    `no "prompt" column (found: ${Object.keys(fields).join(', ')}). Map prompt=${candidate} if that is the prompt, ` +
      'or prompt= if both replies begin with it.',
  );
}

export type Side = 'chosen' | 'rejected';

/** The turns in the column of one side of a pair: a reply, or a whole conversation. */
export function sideOf(row: Row, side: Side, thinking = ''): Message[] {
  return turnsOf(row, row.columns[side], (text) => {
    const transcript = readTranscript(text);
    if (transcript) return transcript;
    const content = promptInside(row);
    if (content === '') return [assistantMessage(text, thinking)];
    return [{ role: 'user', content }, assistantMessage(text.slice(content.length).trimStart(), thinking)];
  });
}

export function conversationOf(
  row: Row,
  thinking: string,
  side: Side = 'chosen',
): { messages: Message[]; isPreferred: boolean } {
  const prompt = promptOf(row);
  const reply = (text: string): Message[] => [assistantMessage(text, thinking)];
  const completion = turnsOf(row, row.columns.completion, reply);
  // Some data sets give a reply both in the conversation and in a column of its own.
  const isRepeat = (turn: Message): boolean =>
    prompt.at(-1)?.role === 'assistant' &&
    prompt.some((each) => each.role === turn.role && each.content === turn.content);
  const given = completion.every(isRepeat) ? prompt : [...prompt, ...completion];
  const chosen = sideOf(row, side, thinking);
  const messages = withSystem(row, chosen.length > 0 ? withChosen(given, chosen) : given);
  const last = messages.at(-1);
  if (chosen.length === 0 && row.columns.chosen && last?.role !== 'assistant') {
    throw new InputError(`${namesOf(row.columns.chosen)} is empty. Fill it in, or remove the row.`);
  }
  const isPreferred = chosen.length > 0 && given.at(-1)?.content !== last?.content;
  if (thinking === '' || last?.role !== 'assistant') return { messages, isPreferred };
  const thought = assistantMessage('', thinking).reasoning_content;
  if (!last.reasoning_content)
    return { messages: messages.with(-1, { ...last, reasoning_content: thought }), isPreferred };
  if (last.reasoning_content.trim() !== thought?.trim()) leaveUnread(row, 'thinking');
  return { messages, isPreferred };
}
