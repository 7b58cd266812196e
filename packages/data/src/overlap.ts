/** Recognizes a task's question in other rows. It errs towards a match: a row lost costs little, and a leak the score. */
import { imagesOf, type Message, sortedJson, type Task } from '@temperkit/core';
import { digest } from '@temperkit/core/node';

export type QuestionRow = Pick<Task, 'messages' | 'answer' | 'metadata'>;

export interface KnownTasks {
  tasks: readonly Task[];
  /** The columns in which two tasks that share a prompt may differ, and so be different tasks. */
  worldColumns: readonly string[];
}

export interface MatchOptions {
  /** Whether the earlier turns are only the history of the last, as in a replayed log. */
  lastTurnOnly?: boolean;
  /** Whether the row's own file has its prompt only once. */
  isAlone?(): boolean;
}

/** How one set of tasks asks one question. */
interface Asked {
  /** `undefined` stands for a task that has none. */
  worlds: Set<string | undefined>;
  answers: Set<string | undefined>;
  systems: Set<string>;
  /** The columns of the first one's world. A row that lacks any does not say which world it is in. */
  columns: readonly string[];
}
type Askers = Map<KnownTasks, Asked>;

/** A prefix tree of users' turns. */
interface Node {
  next: Map<string, Node>;
  askers: Askers;
}

/** A shorter line of a longer message, such as `1+2`, says too little to be a question. */
const SHORTEST_LINE = 20;
/** An environment or a user may have added this many paragraphs of instructions. */
const MOST_ADDED_PARAGRAPHS = 3;
/** V8 hashes a very long string by its length alone, which would make a map of them quadratic. */
const LONGEST_KEY = 1000;

/** Lettered options, one a line, in the order of their text and without their letters. */
function withOptionsSorted(text: string): string {
  const [question = '', ...options] = text.split(/\n\(?[A-Z][.):] /);
  return options.length < 2 ? text : [question, ...options.map((option) => option.trim()).sort()].join('\n');
}

/** Equal for texts that differ in case, Unicode form, quotation marks, spacing or the order of options. */
function keyOf(text: string): string {
  const key = withOptionsSorted(text)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(/[‘’“”"]/g, "'")
    .replace(/\s{2,}|[^\S ]/g, ' ')
    // A space between a word and a mark says nothing, but `1 23` is not `12 3`.
    .replace(/ (?:(?<=[\p{L}\p{N}] )(?![\p{L}\p{N}])|(?<![\p{L}\p{N}] )(?=[\p{L}\p{N}]))/gu, '')
    .trim();
  return key.length > LONGEST_KEY ? digest([key]) : key;
}

/** Each has the key of the images so far before its own, since the same words about another picture are another question. */
function questionsIn(messages: readonly Message[]): { text: string; key: string; about: string }[] {
  const hasUser = messages.some(({ role }) => role === 'user');
  let about = '';
  return messages.flatMap((message) => {
    if (message.role !== 'tool') for (const { hash } of imagesOf(message)) about = digest([about, hash]);
    const { role, content: text } = message;
    return role === 'user' || !hasUser ? { text, key: about + keyOf(text), about } : [];
  });
}

/** What may be a question of its own in a message that also holds instructions. */
function partsOf(text: string): Set<string> {
  const lines = text.trim().split('\n');
  if (lines.length === 1) return new Set();
  const paragraphs = text.trim().split(/\n\s*\n/);
  const cuts = Array.from({ length: Math.min(paragraphs.length - 1, MOST_ADDED_PARAGRAPHS) }, (_, i) => i + 1);
  return new Set([
    ...lines.filter((line) => line.length >= SHORTEST_LINE),
    ...cuts.flatMap((cut) => [paragraphs.slice(0, -cut), paragraphs.slice(cut)].map((kept) => kept.join('\n'))),
  ]);
}

const systemOf = ({ messages }: QuestionRow): string =>
  keyOf(messages.flatMap(({ role, content }) => (role === 'system' ? content : [])).join('\n'));

const hasColumn = ({ metadata }: QuestionRow, column: string): boolean => (metadata?.[column] ?? null) !== null;

function worldOf({ metadata }: QuestionRow, { worldColumns }: KnownTasks): string | undefined {
  const values = worldColumns.map((column) => metadata?.[column] ?? null);
  return values.some((value) => value !== null) ? digest([sortedJson(values)]) : undefined;
}

/** For a row that asks the question. */
function isSameTask(row: QuestionRow, known: KnownTasks, asked: Asked, { isAlone }: MatchOptions): boolean {
  const { worlds, answers, systems } = asked;
  // As with a passage in the system message, and "Summarize it" from the user.
  const isSetBySystem = answers.has(undefined) ? systems.size > 2 : systems.size > 1 && answers.size > 1;
  if (isSetBySystem && !systems.has(systemOf(row))) return false;
  const world = worldOf(row, known);
  if (worlds.has(undefined) || worlds.has(world)) return true;
  // The prompt is asked in several worlds, so it identifies no task.
  if (worlds.size > 1) return false;
  if (asked.columns.some((column) => !hasColumn(row, column))) return true;
  return row.answer !== undefined && answers.has(row.answer) && (isAlone?.() ?? true);
}

function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  const value = map.get(key) ?? create();
  map.set(key, value);
  return value;
}

/**
 * Returns the test of whether a row asks one of these tasks. It does if its user's turns include the task's, in a run. It
 * also does if it opens with the task's last turn, or is nothing but one of the task's turns.
 */
export function taskMatcher(sets: readonly KnownTasks[]): (row: QuestionRow, options?: MatchOptions) => boolean {
  const newNode = (): Node => ({ next: new Map(), askers: new Map() });
  const root = newNode();
  const [lastTurns, earlierTurns] = [new Map<string, Askers>(), new Map<string, Askers>()];
  for (const known of sets) {
    for (const task of known.tasks) {
      const turns = questionsIn(task.messages).map(({ key }) => key);
      const places = [turns.reduce((node, turn) => entryOf(node.next, turn, newNode), root).askers];
      for (const [index, turn] of turns.length > 1 ? turns.entries() : []) {
        places.push(entryOf(index === turns.length - 1 ? lastTurns : earlierTurns, turn, (): Askers => new Map()));
      }
      const [world, system] = [worldOf(task, known), systemOf(task)];
      const columns = known.worldColumns.filter((column) => hasColumn(task, column));
      for (const askers of places) {
        const asked = entryOf(
          askers,
          known,
          (): Asked => ({ worlds: new Set(), answers: new Set(), systems: new Set(), columns }),
        );
        asked.worlds.add(world);
        asked.answers.add(task.answer);
        asked.systems.add(system);
      }
    }
  }

  return (row, options = {}) => {
    if (root.next.size === 0) return false;
    const isAmong = (askers: Askers | undefined): boolean =>
      askers !== undefined && [...askers].some(([known, asked]) => isSameTask(row, known, asked, options));
    const texts = questionsIn(row.messages);
    const turns = texts.map(({ key }) => key);
    const counts = (index: number): boolean => !options.lastTurnOnly || index === turns.length - 1;
    const [first = ''] = turns;
    if (counts(0) && isAmong(lastTurns.get(first))) return true;
    if (turns.length === 1 && isAmong(earlierTurns.get(first))) return true;
    return texts.some(({ text, about }, start) => {
      let node: Node | undefined = root;
      for (let index = start; node && index < turns.length; index++) {
        node = node.next.get(turns[index] ?? '');
        if (counts(index) && isAmong(node?.askers)) return true;
      }
      return counts(start) && [...partsOf(text)].some((part) => isAmong(root.next.get(about + keyOf(part))?.askers));
    });
  };
}
