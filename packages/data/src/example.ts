import { hasImages, InputError, type Json, type Message } from '@temperkit/core';
import { readSolution, withDecimalPoint } from './answers.ts';
import { hasValue, namesOf, onlyValue, textOf, valueAt } from './cells.ts';
import { choiceOf, letterOf, withChoices } from './choice-rows.ts';
import type { AnswerStyle } from './choices.ts';
import type { Layout, Path } from './columns.ts';
import { conversationOf, isImageAlone, leaveUnread, type Row } from './conversation.ts';
import { isList } from './exact-json.ts';
import { withLabel } from './flags.ts';
import { imagesIn, withImages } from './image-sources.ts';
import { isImageName, isMedia, refuseSoundAndVideo } from './media.ts';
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

/** The columns that hold the row's images: as the map says, or else those that look like it. */
function imageColumns(row: Row, spare: readonly [string, Json][], messages: readonly Message[]): readonly Path[] {
  if (row.columns.images) return row.columns.images;
  const prompt = messages.find(({ role }) => role === 'user')?.content ?? '';
  const found = spare.filter(([column, value]) => isMedia(column, value, prompt));
  for (const [name, value] of found)
    refuseSoundAndVideo(name, value, 'If the text stands alone, map images= to go without.');
  const [first = '', ...others] = found.map(([name]) => name);
  // Numbered columns are several images. Any others may well be one image, given in two ways.
  const rival = others.find((name) => name.replace(/\d+$/, '') !== first.replace(/\d+$/, ''));
  if (rival === undefined) return found.map(([name]) => [name]);
  throw new InputError(
    `both "${first}" and "${rival}" could be the image. Choose one with the map images=${first}, or both with images=${first}+${rival}.`,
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
  const others = Object.entries(fields).filter(([column]) => !layout.consumed.has(column));
  const pictured = imageColumns(row, others, conversation.messages);
  // Of numbered columns, a row often leaves the last ones empty.
  const isImage = (column: string): boolean =>
    pictured.some((path) => path.length === 1 && (path[0] === column || (isImageName(column) && !fields[column])));
  const spare = others.filter(([column]) => !isImage(column));
  if (!choice && hasValue(fields, columns.choices)) leaveUnread(row, 'choices');
  const letter = choice && letterOf(choice, styles);
  const asked = withImages(
    choice ? withChoices(conversation.messages, choice, letter) : conversation.messages,
    pictured.flatMap((path) => imagesIn(valueAt(fields, path))),
    namesOf(pictured),
  );
  if (isImageAlone(columns) && !hasImages(asked)) {
    throw new InputError('it has neither a prompt nor an image. Add one, or map prompt=COLUMN.');
  }
  const hasReply = asked.at(-1)?.role === 'assistant';
  if (written === '' && !hasReply && (columns.answer || columns.completion)) {
    throw new InputError(`${namesOf(columns.answer ?? columns.completion)} is empty. Fill it in, or remove the row.`);
  }
  const bare = solution.working === '' || isWorkingThinking;
  const answerText = bare ? (letter ?? (isWorkingThinking ? solution.answer : solution.text)) : solution.text;
  const answerReply = hasReply || written === '' ? [] : [assistantMessage(answerText, thinking)];
  if (!hasReply && written === '' && thinking !== '') leaveUnread(row, 'thinking');
  const messages = labeled(row, [...asked, ...answerReply], hasReply);

  for (const column of layout.unread) if (!isImage(column)) row.unused.add(column);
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
