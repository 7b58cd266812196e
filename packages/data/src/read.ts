import { createHash } from 'node:crypto';
import { getHeapStatistics } from 'node:v8';
import { InputError, type Message, type Task } from '@temperkit/core';
import { readSolution } from './answers.ts';
import { type Choice, choiceOf } from './choice-rows.ts';
import { type AnswerStyle, inferStyles } from './choices.ts';
import { withCommonSpellings } from './classes.ts';
import { type ColumnMap, columnsIn, parseColumnMap, type Role } from './column-map.ts';
import { type Layout, resolveColumns } from './columns.ts';
import { type Example, toExample } from './example.ts';
import { withoutWeight } from './flags.ts';
import { peek } from './formats/peek.ts';
import { createImageLoader } from './image-loader.ts';
import { MAX_HEAP_SHARE, ROWS_AT_ONCE, SAMPLE_ROWS } from './limits.ts';
import { mapAhead } from './map-ahead.ts';
import { type Pair, pairOf, withPromptAsContext } from './pair.ts';
import { readRecords } from './records.ts';
import { hasTrainedReply, requireFinished } from './replies.ts';
import { hasObjectArguments } from './tools.ts';
import type { DataRow, RawRecord, ReadOptions, ReadReport, Skipped, StreamOptions } from './types.ts';

export type Conversation = Omit<DataRow, 'answer'>;
export type Preference = Pair & Pick<DataRow, 'line' | 'metadata'>;

/** Rows of a JSON file may differ in their keys, but seldom in more ways than this. */
const MAX_LAYOUTS = 256;

function layoutsUnder(map: ColumnMap, required: readonly Role[]): (record: RawRecord) => Layout {
  const layouts = new Map<string, Layout>();
  return ({ fields }) => {
    const names = Object.keys(fields);
    const key = names.join('\0');
    const layout = layouts.get(key) ?? resolveColumns(names, map, required);
    if (layouts.size >= MAX_LAYOUTS) layouts.clear();
    layouts.set(key, layout);
    return layout;
  };
}

/** Reads ahead in a file of multiple-choice questions, to learn how it names the right option. */
async function withAnswerStyles(
  records: AsyncIterable<RawRecord | Skipped>,
  layoutOf: (record: RawRecord) => Layout,
): Promise<{ all: AsyncIterable<RawRecord | Skipped>; styles: AnswerStyle[] }> {
  const choices: Choice[] = [];
  const { all } = await peek(records, SAMPLE_ROWS, (record) => {
    try {
      const choice = 'fields' in record && choiceOf(record.fields, layoutOf(record).columns);
      if (choice) choices.push(choice);
    } catch (error) {
      // The row is skipped, with this reason, when its turn comes.
      if (!InputError.is(error)) throw error;
    }
    // A file whose first ten rows have no options is not held in memory any longer.
    return choices.length > 0 ? 1 : SAMPLE_ROWS / 10;
  });
  return { all, styles: inferStyles(choices) };
}

/** The messages that a converted row holds. */
type Converted = Partial<Record<'messages' | 'prompt' | 'chosen' | 'rejected', Message[]>>;

/** Each row of a file as `convert` returns it, or the reason why it could not. A file with no usable row is an error. */
async function* convertRows<T extends Converted>(
  file: string,
  options: StreamOptions & { onImages?(): void },
  convert: (example: Example) => T,
  required: readonly Role[] = [],
): AsyncGenerator<T | Skipped> {
  const { class: classes, ...given } = parseColumnMap(options.map ?? {});
  const map = classes ? { ...given, answer: classes } : given;
  const layoutOf = layoutsUnder(map, required);
  const records = readRecords(file, { ...options, columns: columnsIn(map) });
  const { all, styles } = await withAnswerStyles(classes ? withCommonSpellings(records, classes) : records, layoutOf);
  const loadImages = createImageLoader(file, options.signal);
  let firstSkipped: Skipped | undefined;
  let columns: string[] | undefined;
  let usable = 0;
  let hasImages = false;

  async function convertRow(record: RawRecord | Skipped): Promise<{ item: T; unused: Set<string> } | Skipped> {
    try {
      if ('reason' in record) return record;
      columns ??= Object.keys(record.fields);
      const example = toExample(record, layoutOf(record), styles);
      const item = convert(example);
      const messages = [item.messages, item.prompt, item.chosen, item.rejected].flatMap((each) => each ?? []);
      if (messages.some((message) => 'images' in message)) {
        hasImages = true;
        options.onImages?.();
        await loadImages(messages);
      }
      return { item, unused: example.unused };
    } catch (error) {
      if (!InputError.is(error)) throw error;
      return { line: record.line, reason: error.message };
    }
  }

  const named = new Set<string>();
  for await (const row of mapAhead(all, convertRow, () => (hasImages ? ROWS_AT_ONCE : 1))) {
    options.signal?.throwIfAborted();
    if ('reason' in row) {
      firstSkipped ??= row;
      yield row;
      continue;
    }
    for (const name of row.unused) {
      if (!named.has(name)) options.onUnused?.(name);
      named.add(name);
    }
    usable++;
    yield row.item;
  }
  if (usable > 0) return;
  if (!firstSkipped) throw new InputError(`${file} has no rows. Add some, or choose another file.`);
  const { line, reason } = firstSkipped;
  const found = required.length > 0 && columns && !reason.includes('(found: ') ? ` (found: ${columns.join(', ')})` : '';
  throw new InputError(`${file} line ${line}: ${reason} No row of the file can be used${found}.`);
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

async function collect<T extends Converted & { line: number }>(
  file: string,
  options: ReadOptions,
  convert: (example: Example) => T,
  required?: readonly Role[],
): Promise<[kept: T[], report: ReadReport]> {
  const isSkipped = (item: T | Skipped): item is Skipped => 'reason' in item;
  const kept: T[] = [];
  const skipped: Skipped[] = [];
  const unused: string[] = [];
  const onUnused = (name: string) => unused.push(name);
  const report: ReadReport = { skipped, unused };
  const onImages = (): void => {
    report.hasImages = true;
  };
  for await (const item of convertRows(file, { ...options, onUnused, onImages }, convert, required)) {
    if (isSkipped(item)) skipped.push(item);
    else kept.push(item);
    if ((kept.length + skipped.length) % 64 === 0) requireRoom(file, item.line);
  }
  return [kept, report];
}

/** The row with its tools in `metadata.tools`. A call that is trained must have an object for its arguments. */
function toRow({ row, tools: readTools }: Example): DataRow {
  const calls = row.messages.flatMap(
    (turn) => (turn.role === 'assistant' && turn.weight !== 0 && turn.tool_calls) || [],
  );
  const broken = calls.find((call) => !hasObjectArguments(call))?.function;
  if (broken) {
    throw new InputError(
      `the arguments of its call to "${broken.name}" are not a JSON object: ${broken.arguments.slice(0, 60)}. ` +
        'Write them as JSON, with double quotes, or give that turn "weight": 0.',
    );
  }
  const tools = readTools();
  return tools?.length ? { ...row, metadata: { ...row.metadata, tools } } : row;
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

/** Such as `<|im_end|>`, spelled out at the end of a reply. */
const END_TOKEN = /<(?:[|｜][\w▁]+[|｜]|end_of_turn|eos)>\s*$/;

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
  const toTask = ({ row, isPreferred }: Example): Task & { line: number } => {
    const prompt = row.messages.slice(0, row.messages.findLastIndex(({ role }) => role === 'user') + 1);
    const messages = prompt.map(withoutWeight);
    const last = row.messages.at(-1);
    const isReference = last?.role === 'assistant' && last.weight !== 0 && !isPreferred;
    const answer = row.answer ?? (isReference ? readSolution(last.content.replace(END_TOKEN, '')).answer : '');
    return { ...row, id: unique(row.id ?? contentId(messages)), messages, ...(answer && { answer }) };
  };
  const [tasks, report] = await collect(file, options, toTask);
  return { tasks, ...report };
}

function toConversation(example: Example): Conversation {
  const asked = withPromptAsContext(example);
  const { answer: _, ...row } = toRow({ ...example, row: { ...example.row, messages: asked } });
  const messages = example.answerReply ? [...asked, example.answerReply] : asked;
  requireFinished(messages);
  if (hasTrainedReply(messages)) return { ...row, messages };
  if (messages.findLast((message) => message.role === 'assistant')?.weight === 0) {
    throw new InputError(
      'its label or its loss flags mark the reply as not to be trained. If a label means something else, map label=.',
    );
  }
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

function toPreference(example: Example): Preference {
  const pair = pairOf(example);
  const { line, metadata: all = {} } = toRow({
    ...example,
    row: { ...example.row, messages: [...pair.chosen, ...pair.rejected] },
  });
  const { chosen = [], rejected = [] } = example.source.columns;
  const sides = [...chosen, ...rejected].flatMap((path) => (path.length === 1 ? path : []));
  const others = Object.entries(all).filter(([column]) => !sides.includes(column));
  return { ...pair, line, ...(others.length > 0 && { metadata: Object.fromEntries(others) }) };
}

/** A file's rows as a prompt with a chosen and a rejected reply, as DPO trains on. */
export async function readPreferences(
  file: string,
  options: ReadOptions = {},
): Promise<{ pairs: Preference[] } & ReadReport> {
  const [pairs, report] = await collect(file, options, toPreference, ['chosen', 'rejected']);
  return { pairs, ...report };
}
