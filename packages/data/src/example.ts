import { InputError, type Json, type Message } from '@temperkit/core';
import { readSolution, withDecimalPoint } from './answers.ts';
import { hasValue, namesOf, onlyValue, textOf, valueAt } from './cells.ts';
import { choiceOf, letterOf, withChoices } from './choice-rows.ts';
import type { AnswerStyle } from './choices.ts';
import type { Role } from './column-map.ts';
import type { Columns, Layout, Path } from './columns.ts';
import { decoded, isList, isObject } from './exact-json.ts';
import { withLabel } from './flags.ts';
import { isMedia } from './media.ts';
import { type RowContext, toMessages } from './messages.ts';
import { readTranscript, withChosen } from './preference.ts';
import { assistantMessage } from './replies.ts';
import { hasPadding, readTools } from './tools.ts';
import type { DataRow, Fields, RawRecord } from './types.ts';

export interface Example {
  row: DataRow;
  /** The answer as a reply to train on, for a row that has no other. */
  answerReply?: Message;
  /** Whether the last reply is only the better of two, and so no reference answer. */
  isPreferred: boolean;
  /** The row's columns and message keys that nothing reads. */
  unused: Set<string>;
  /** The tools that the row declares. It reads them on demand, since a task has no use for them. */
  tools(): Json[] | undefined;
}

interface Row extends RowContext {
  fields: Fields;
  columns: Columns;
}

/** Reports a role's columns as unused, where this row's value proved to be something else. */
function leaveUnread({ columns, unused }: Row, role: Role): void {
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

function promptOf(row: Row): Message[] {
  const { fields, columns } = row;
  const turns = columns.messages
    ? columns.messages.flatMap((path) => toMessages(valueAt(fields, path), row))
    : turnsOf(row, columns.prompt, (content) => [{ role: 'user', content }]);
  const start = turns[0]?.role === 'system' ? 1 : 0;
  return turns.length > start ? turns.toSpliced(start, 0, ...historyOf(row)) : turns;
}

function withSystem({ fields, columns }: Row, turns: Message[]): Message[] {
  if (!turns.some(({ role, content }) => role === 'user' && content.trim() !== '')) {
    const names = namesOf(columns.messages ?? columns.prompt ?? columns.chosen);
    throw new InputError(`there is no prompt in ${names}. Add one, or remove the row.`);
  }
  const system = textOf(fields, columns.system);
  const [first] = turns;
  if (system === '' || (first?.role === 'system' && first.content === system)) return turns;
  if (first?.role !== 'system') return [{ role: 'system', content: system }, ...turns];
  throw new InputError(`${namesOf(columns.system)} and the first message give different system prompts. Keep one.`);
}

function conversationOf(row: Row, thinking: string): { messages: Message[]; isPreferred: boolean } {
  const prompt = promptOf(row);
  const reply = (text: string): Message[] => [assistantMessage(text, thinking)];
  const completion = turnsOf(row, row.columns.completion, reply);
  // Some data sets give a reply both in the conversation and in a column of its own.
  const isRepeat = (turn: Message): boolean =>
    prompt.at(-1)?.role === 'assistant' &&
    prompt.some((each) => each.role === turn.role && each.content === turn.content);
  const given = completion.every(isRepeat) ? prompt : [...prompt, ...completion];
  const chosen = turnsOf(row, row.columns.chosen, (text) => readTranscript(text) ?? reply(text));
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

function thinkingOf({ fields, columns }: Row): string {
  const steps = onlyValue(fields, columns.thinking);
  const isSteps = isList(steps) && steps.every((step) => typeof step === 'string');
  return isSteps ? steps.join('\n\n') : textOf(fields, columns.thinking);
}

function labeled(row: Row, messages: Message[], hasReply: boolean): Message[] {
  const label = onlyValue(row.fields, row.columns.label);
  // Beside an answer, a number is more likely the answer's class than a verdict on it.
  const result = hasReply || Number.isNaN(Number(String(label))) ? withLabel(messages, label) : undefined;
  if (!result && hasValue(row.fields, row.columns.label)) leaveUnread(row, 'label');
  return result ?? messages;
}

function refuseMedia(row: Row, spare: readonly [string, Json][], messages: readonly Message[]): void {
  const prompt = messages.find(({ role }) => role === 'user')?.content ?? '';
  const mapped = row.columns.images?.find((path) => isMedia('image', valueAt(row.fields, path), ''))?.[0];
  const name = row.columns.images ? mapped : spare.find(([column, value]) => isMedia(column, value, prompt))?.[0];
  if (name === undefined) return;
  throw new InputError(
    `it has "${name}", and images, sound and video are not supported. If the text stands alone, map images= to go without.`,
  );
}

/** Gives a record's columns their meaning, or throws the reason why it has none. */
export function toExample(record: RawRecord, layout: Layout, styles: readonly AnswerStyle[]): Example {
  const { fields, line, decimalMark } = record;
  const { columns } = layout;
  const isPadded = record.isPadded || hasPadding(onlyValue(fields, columns.tools));
  const row: Row = { fields, columns, isPadded, unused: new Set() };

  const written = textOf(fields, columns.answer);
  const choice = choiceOf(fields, columns);
  const solution = readSolution(choice || !decimalMark ? written : withDecimalPoint(written, decimalMark));
  const isWorkingThinking = columns.thinking !== undefined && namesOf(columns.thinking) === namesOf(columns.answer);
  const thinking = isWorkingThinking ? solution.working : thinkingOf(row);
  const conversation = conversationOf(row, thinking);
  const spare = Object.entries(fields).filter(([column]) => !layout.consumed.has(column));
  refuseMedia(row, spare, conversation.messages);
  if (!choice && hasValue(fields, columns.choices)) leaveUnread(row, 'choices');
  const letter = choice && letterOf(choice, styles);
  const asked = choice ? withChoices(conversation.messages, choice, letter) : conversation.messages;
  const hasReply = asked.at(-1)?.role === 'assistant';
  if (written === '' && !hasReply && (columns.answer || columns.completion)) {
    throw new InputError(`${namesOf(columns.answer ?? columns.completion)} is empty. Fill it in, or remove the row.`);
  }
  const bare = solution.working === '' || isWorkingThinking;
  const answerText = bare ? (letter ?? (isWorkingThinking ? solution.answer : solution.text)) : solution.text;
  const answerReply = hasReply || written === '' ? [] : [assistantMessage(answerText, thinking)];
  if (!hasReply && written === '' && thinking !== '') leaveUnread(row, 'thinking');
  const messages = labeled(row, [...asked, ...answerReply], hasReply);

  for (const column of layout.unread) row.unused.add(column);
  const id = textOf(fields, columns.id).trim();
  return {
    row: {
      messages: messages.slice(0, asked.length),
      ...((letter || written) && { answer: letter ?? solution.answer }),
      line,
      ...(id && { id }),
      ...(spare.length > 0 && { metadata: Object.fromEntries(spare) }),
    },
    answerReply: messages[asked.length],
    isPreferred: conversation.isPreferred,
    unused: row.unused,
    tools() {
      const tools = columns.tools && readTools(onlyValue(fields, columns.tools), isPadded);
      if (tools) for (const [column] of columns.tools ?? []) row.unused.delete(column);
      return tools;
    },
  };
}
