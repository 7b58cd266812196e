/** Finds a table's texts and labels by what its columns hold, since people name them as they like. */
import { hasImages, InputError } from '@temperkit/core';
import { type ColumnMap, type DataRow, type ReadOptions, streamRecords } from '@temperkit/data';
import { commandWord } from '../terminal/text.ts';
import { Tally } from './tally.ts';

/** These settle a choice between several columns of the right kind. An earlier name wins. */
const TEXT_NAMES = ['message', 'text', 'prompt', 'question', 'body', 'content', 'sentence', 'review', 'comment'];
const LABEL_NAMES = ['label', 'category', 'class', 'intent', 'sentiment', 'topic', 'tag', 'target'];
const REPLY_NAMES = ['completion', 'response', 'reply', 'answer', 'output'];

const isNamed = (column: string, name: string): boolean =>
  [name, `${name}s`].includes(column.toLowerCase().replace(/\P{L}/gu, ''));

async function tallyColumns(file: string, options: ReadOptions, map: ColumnMap): Promise<Map<string, Tally>> {
  const tallies = new Map<string, Tally>();
  const columns = [...TEXT_NAMES, ...LABEL_NAMES, ...Object.values(map)];
  for await (const record of streamRecords(file, { ...options, columns })) {
    for (const [column, value] of 'fields' in record ? Object.entries(record.fields) : []) {
      // Messages are for the reader to judge, whose error says more.
      if (typeof value === 'object' && value && ['messages', 'conversations'].includes(column)) return new Map();
      if (typeof value === 'object') continue;
      const tally = tallies.get(column) ?? new Tally();
      tallies.set(column, tally);
      tally.add(String(value));
    }
  }
  return tallies;
}

const quoted = (columns: readonly string[]): string => columns.map((column) => JSON.stringify(column)).join(', ');

const namedIn = (columns: readonly string[], names: readonly string[]): string | undefined =>
  names.flatMap((name) => columns.filter((column) => isNamed(column, name)))[0];

/** The only one of `columns`, or else the one with a usual name. */
const choose = (columns: readonly string[], names: readonly string[]): string | undefined =>
  columns.length === 1 ? columns[0] : namedIn(columns, names);

/** The columns that are likeliest to be the prompt: by name, or else those of prose, or else of words. */
function promptsIn(tallies: readonly [string, Tally][]): string[] {
  const named = namedIn(
    tallies.flatMap(([column, { filled }]) => (filled > 0 ? column : [])),
    TEXT_NAMES,
  );
  if (named !== undefined) return [named];
  // Texts may recur too, but less than their labels do.
  const fewest = Math.min(...tallies.map(([, { labels }]) => labels?.length ?? Number.POSITIVE_INFINITY));
  const texts = tallies.filter(([, { labels }]) => !labels || labels.length > 2 * fewest);
  const mostly = (count: 'phrases' | 'words'): string[] =>
    texts.flatMap(([column, tally]) => (tally[count] > tally.filled / 2 ? column : []));
  return mostly('phrases').length > 0 ? mostly('phrases') : mostly('words');
}

/** For rows of images, the map with their labels' column as the answer. */
export function labelsOfImages([row]: readonly DataRow[], given: ColumnMap): ColumnMap | undefined {
  if (!row || !hasImages(row.messages)) return undefined;
  const columns = Object.keys(row.metadata ?? {});
  const answer = choose(columns, [...LABEL_NAMES, 'caption', 'text']);
  if (answer !== undefined) return { ...given, answer };
  throw new InputError(
    `Beside the image, no one column is its label (found: ${quoted(columns)}). Name it, as in --map answer=COLUMN.`,
  );
}

/** The map, completed with a prompt and its answer or reply. `undefined` for a file that is no such table. */
export async function inferMap(file: string, options: ReadOptions, given: ColumnMap): Promise<ColumnMap | undefined> {
  const tallies = await tallyColumns(file, options, given);
  const all = [...tallies.keys()];
  if (all.length === 0) return undefined;
  if (all.length === 1) {
    throw new InputError(
      `${file} has one column, ${quoted(all)}. Training needs a second, with each row's label, answer or reply.`,
    );
  }
  const labeled = [...tallies].flatMap(([column, { labels = [] }]) => (labels.length > 1 ? column : []));
  const headless = labeled.find((column) => tallies.get(column)?.has(column));
  if (headless !== undefined && !LABEL_NAMES.some((name) => isNamed(headless, name))) {
    throw new InputError(
      `${file} has no header: its first row holds the label ${quoted([headless])}, as others do. ` +
        'Add a first row that names the columns, such as message and label.',
    );
  }

  const refuse = (problem: string, prompt = 'COLUMN', answer = 'COLUMN'): never => {
    const example = commandWord(`prompt=${prompt},answer=${answer}`);
    throw new InputError(`${file}: ${problem} (found: ${quoted(all)}). Name the columns, as in --map ${example}.`);
  };
  const isFree = (column: string): boolean => !Object.values(given).includes(column);
  const reply = given.completion ?? namedIn(all, REPLY_NAMES);
  const prompts = promptsIn([...tallies].filter(([column]) => isFree(column) && column !== reply));
  const prompt =
    given.prompt ??
    (prompts.length === 1 ? prompts[0] : undefined) ??
    refuse(`${prompts.length > 1 ? 'several columns' : 'no column'} could be the prompt`, ...prompts);
  if (given.answer || given.class || given.completion) return { ...given, prompt };
  if (reply !== undefined) return { ...given, prompt, [isNamed(reply, 'answer') ? 'answer' : 'completion']: reply };

  const others = all.filter((column) => column !== prompt && isFree(column));
  const classes = labeled.filter((column) => others.includes(column));
  const answer =
    choose(others, LABEL_NAMES) ??
    choose(classes, LABEL_NAMES) ??
    refuse(`${classes.length > 1 ? 'several columns' : 'no column'} could be the label`, prompt, classes[0]);
  return { ...given, prompt, answer };
}
