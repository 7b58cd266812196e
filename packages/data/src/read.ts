import { createHash } from 'node:crypto';
import { getHeapStatistics } from 'node:v8';
import { InputError, type Message, type Task } from '@temperkit/core';
import { readSolution } from './answers.ts';
import { columnsIn, parseColumnMap } from './column-map.ts';
import { type Columns, resolveColumns } from './columns.ts';
import { type Example, toExample } from './example.ts';
import { readRecords } from './formats/records.ts';
import { MAX_HEAP_SHARE } from './limits.ts';
import type { DataRow, ReadOptions, ReadReport, Skipped, StreamOptions } from './types.ts';

export type Conversation = Omit<DataRow, 'answer'>;

/** Each row of a file as `convert` gives it, or the reason why it could not. A file with no usable row is an error. */
async function* convertRows<T extends object>(
  file: string,
  options: StreamOptions,
  convert: (example: Example) => T,
): AsyncGenerator<T | Skipped> {
  const map = parseColumnMap(options.map ?? {});
  let layout: { key: string; columns: Columns } | undefined;
  let firstSkipped: Skipped | undefined;
  let usable = 0;
  const named = new Set<string>();
  for await (const record of readRecords(file, { ...options, columns: columnsIn(map) })) {
    options.signal?.throwIfAborted();
    let item: T | Skipped;
    try {
      if ('reason' in record) throw new InputError(record.reason);
      const names = Object.keys(record.fields);
      const key = names.join('\0');
      if (layout?.key !== key) layout = { key, columns: resolveColumns(names, map) };
      const example = toExample(record, layout.columns);
      item = convert(example);
      for (const name of example.unused) {
        if (!named.has(name)) options.onUnused?.(name);
        named.add(name);
      }
      usable++;
    } catch (error) {
      if (!InputError.is(error)) throw error;
      item = { line: record.line, reason: error.message };
      firstSkipped ??= item;
    }
    yield item;
  }
  if (usable > 0) return;
  if (!firstSkipped) throw new InputError(`${file} has no rows. Add some, or choose another file.`);
  throw new InputError(`${file} line ${firstSkipped.line}: ${firstSkipped.reason} No row of the file can be used.`);
}

/** Node would otherwise die with no word of the file. */
function requireRoom(file: string, line: number): void {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  if (used < MAX_HEAP_SHARE * limit) return;
  throw new InputError(
    `${file} line ${line}: the rows so far fill most of Node's ${Math.round(limit / 2 ** 20)} MiB of heap. ` +
      'Use a part of the file, or give Node more, as with NODE_OPTIONS=--max-old-space-size=16000.',
  );
}

async function collect<T extends { line: number }>(
  file: string,
  options: ReadOptions,
  convert: (example: Example) => T,
): Promise<[kept: T[], report: ReadReport]> {
  const isSkipped = (item: T | Skipped): item is Skipped => 'reason' in item;
  const kept: T[] = [];
  const skipped: Skipped[] = [];
  const unused: string[] = [];
  for await (const item of convertRows(file, { ...options, onUnused: (name) => unused.push(name) }, convert)) {
    if (isSkipped(item)) skipped.push(item);
    else kept.push(item);
    if ((kept.length + skipped.length) % 64 === 0) requireRoom(file, item.line);
  }
  return [kept, { skipped, unused }];
}

function toRow({ row, unused }: Example): DataRow {
  unused.delete('tools');
  return row;
}

/** A file's rows one at a time, in bounded memory. A row that cannot be used comes as `{ line, reason }`. */
export function streamRows(file: string, options: StreamOptions = {}): AsyncGenerator<DataRow | Skipped> {
  return convertRows(file, options, toRow);
}

/** Every row of a JSONL, JSON, CSV, TSV or Parquet file: in `rows`, or in `skipped` with the reason. */
export async function readRows(file: string, options: ReadOptions = {}): Promise<{ rows: DataRow[] } & ReadReport> {
  const [rows, report] = await collect(file, options, toRow);
  return { rows, ...report };
}

/** An id that follows the prompt, so that it survives sorting the file or adding rows above. */
function contentId(messages: readonly Message[]): string {
  return createHash('sha256').update(JSON.stringify(messages)).digest('hex').slice(0, 16);
}

/**
 * A file's rows as tasks to attempt. Whatever follows the last user message is left out of the prompt, and the final
 * reply stands in for a missing answer. Ids are unique: a repeated one gets `#2`, `#3` and so on.
 */
export async function readTasks(
  file: string,
  options: ReadOptions = {},
): Promise<{ tasks: (Task & { line: number })[] } & ReadReport> {
  const copies = new Map<string, number>();
  const unique = (id: string): string => {
    const copy = (copies.get(id) ?? 0) + 1;
    copies.set(id, copy);
    return copy === 1 ? id : unique(`${id}#${copy}`);
  };
  const toTask = ({ row }: Example): Task & { line: number } => {
    const messages = row.messages.slice(0, row.messages.findLastIndex(({ role }) => role === 'user') + 1);
    const last = row.messages.at(-1);
    const answer = row.answer ?? (last?.role === 'assistant' ? readSolution(last.content).answer : '');
    return { ...row, id: unique(row.id ?? contentId(messages)), messages, ...(answer && { answer }) };
  };
  const [tasks, report] = await collect(file, options, toTask);
  return { tasks, ...report };
}

function toConversation({ row: { answer: _, ...row }, answerReply, unused }: Example): Conversation {
  unused.delete('tools');
  const messages = answerReply ? [...row.messages, answerReply] : row.messages;
  const teaches = (message: Message): boolean =>
    message.role === 'assistant' && Boolean(message.content.trim() || message.reasoning_content || message.tool_calls);
  if (messages.some(teaches)) return { ...row, messages };
  const others = row.metadata ? ` (other columns: ${Object.keys(row.metadata).join(', ')})` : '';
  throw new InputError(`there is no reply to learn from${others}. Add one, or map completion=COLUMN.`);
}

/** A file's rows as conversations to imitate. A row with an answer and no reply is given its answer as the reply. */
export async function readConversations(
  file: string,
  options: ReadOptions = {},
): Promise<{ conversations: Conversation[] } & ReadReport> {
  const [conversations, report] = await collect(file, options, toConversation);
  return { conversations, ...report };
}
