import { InputError, type Json, type Message } from '@temperkit/core';
import { readSolution, withDecimalPoint } from './answers.ts';
import { hasValue, namesOf, onlyValue, textOf, valueAt } from './cells.ts';
import { choiceOf, letterOf, withChoices } from './choice-rows.ts';
import type { AnswerStyle } from './choices.ts';
import type { Layout } from './columns.ts';
import { conversationOf, leaveUnread, type Row } from './conversation.ts';
import { isList } from './exact-json.ts';
import { withLabel } from './flags.ts';
import { isMedia } from './media.ts';
import { assistantMessage } from './replies.ts';
import { hasPadding, readTools } from './tools.ts';
import type { DataRow, RawRecord } from './types.ts';

export interface Example {
  row: DataRow;
  /** The row's cells and their roles, from which a pair reads its rejected reply. */
  source: Row;
  /** The answer as a reply to train on, for a row that has no other. */
  answerReply?: Message;
  /** Whether the last reply is only the better of two, and so no reference answer. */
  isPreferred: boolean;
  /** The row's columns and message keys that nothing reads. */
  unused: Set<string>;
  /** The tools that the row declares. It reads them on demand, since a task has no use for them. */
  tools(): Json[] | undefined;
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
  const row: Row = { fields, columns, unread: layout.unread, isPadded, unused: new Set() };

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
    source: row,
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
