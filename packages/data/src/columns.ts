import { InputError } from '@temperkit/core';
import { type ColumnMap, ROLES, type Role } from './column-map.ts';
import { isImageName } from './media.ts';
import { fold } from './names.ts';

/** A column's name, then any keys within its value. */
export type Path = readonly [column: string, ...keys: string[]];

/** Where each role is read from. Several paths are joined. */
export type Columns = { [role in Role]?: readonly Path[] };

export interface Layout {
  columns: Columns;
  /** Columns that become the row's messages, answer or id, and so stay out of its metadata. */
  consumed: ReadonlySet<string>;
  /** Columns with no role. `tools` and `rejected` are among them until they are read. */
  unread: readonly string[];
}

type Names = { readonly [role in Role]?: readonly (readonly string[])[] };

/** The names that each role goes by. An earlier list wins; two names from one list are ambiguous. */
const NAMES: Names = {
  messages: [['messages'], ['conversations', 'conversation']],
  system: [['system'], ['systemprompt']],
  prompt: [['prompt'], ['question', 'problem', 'instruction'], ['query'], ['input']],
  thinking: [['thinking'], ['reasoning', 'reasoningcontent']],
  completion: [['completion'], ['response', 'output']],
  answer: [['answer'], ['finalanswer', 'groundtruth', 'expectedanswer', 'gold'], ['target'], ['solution']],
  id: [['id'], ['taskid']],
};

const inOrder = (names: string): string[][] => names.split(' ').map((name) => [name]);

/** Columns that add to a row, and that a reward can still read in its metadata. */
const ADDITIONS: Names = {
  thinking: inOrder('chainofthought complexcot reasoningtrace deepseekreasoning rationale thought thoughts'),
  history: inOrder('history chathistory conversationhistory'),
  choices: inOrder('choices options answerchoices endings'),
  chosen: inOrder('chosen chosenresponse responsechosen preferredoutput'),
  rejected: inOrder('rejected rejectedresponse responserejected nonpreferredoutput'),
  label: inOrder('ktotag desirable lossmask label iscorrect'),
  tools: inOrder('tools functions'),
};

/** Names that have a role only beside options. */
const BESIDE_CHOICES: Names = {
  prompt: inOrder('questionstem ctx sentence'),
  answer: inOrder('answerkey answerindex answeridx correctanswer correctoption correct cop label'),
};

/** Options with a column each: `A`, `B`…, `option_a`…, `choice1`…, `opa`… */
const OPTION_COLUMN = /^(?:(|op|option|choice|answer)([a-z])|(option|choice|ending)(\d))$/;

/** Layouts that spread a prompt over two columns: Alpaca's, Dolly's and SVAMP's. */
const SPLIT_PROMPTS = [
  ['instruction', 'input'],
  ['instruction', 'context'],
  ['body', 'question'],
] as const;

function findOne(names: readonly string[], folded: readonly string[], role: Role): string | undefined {
  const [first, second] = names.filter((name) => folded.includes(fold(name)));
  if (second === undefined) return first;
  throw new InputError(
    `both "${first}" and "${second}" could be the ${role}. Choose one with the map ${role}=${first}.`,
  );
}

function mappedPaths(names: readonly string[], role: Role, wanted: string): Path[] {
  const find = (name: string) => (names.includes(name) ? name : findOne(names, [fold(name)], role));
  if (names.includes(wanted)) return [[wanted]];
  return wanted.split('+').map((part): Path => {
    const whole = find(part.trim());
    if (whole !== undefined) return [whole];
    const [head = '', ...keys] = part.trim().split('.');
    const column = find(head);
    if (column !== undefined) return [column, ...keys];
    throw new InputError(
      `no "${part.trim()}" column (found: ${names.join(', ')}). Correct ${role}=${wanted} in the map.`,
    );
  });
}

function recognizedPaths(names: readonly string[], role: Role, known: Names): Path[] | undefined {
  for (const tier of known[role] ?? []) {
    const name = findOne(names, tier, role);
    if (name === undefined) continue;
    for (const layout of SPLIT_PROMPTS.filter((parts) => parts.some((part) => part === fold(name)))) {
      const parts = layout.flatMap((part) => findOne(names, [part], role) ?? []);
      if (parts.length === layout.length) return parts.map((part) => [part]);
    }
    return [[name]];
  }
  return undefined;
}

/** Columns whose names differ only in a letter or a digit that counts up from the first. */
function optionColumns(names: readonly string[]): Path[] | undefined {
  const byName = new Map(names.map((name) => [fold(name), name]));
  for (const folded of byName.keys()) {
    const stem = folded.slice(0, -1);
    if (!OPTION_COLUMN.test(folded) || !/[a01]$/.test(folded) || (folded.endsWith('1') && byName.has(`${stem}0`)))
      continue;
    const paths: Path[] = [];
    for (let code = folded.charCodeAt(stem.length); ; code++) {
      const name = byName.get(stem + String.fromCharCode(code));
      if (name === undefined) break;
      paths.push([name]);
    }
    // Two such columns are more often the numbers of a sum, or a pair to judge.
    if (paths.length >= (stem === '' || stem === 'answer' ? 3 : 2)) return paths;
  }
  return undefined;
}

const columnsOf = (paths: readonly (readonly Path[] | undefined)[]): Set<string> =>
  new Set(paths.flatMap((each = []) => each.flatMap((path) => (path.length === 1 ? path : []))));

function addRoles(names: readonly string[], map: ColumnMap, columns: Columns): void {
  const add = (role: Role, find: (free: string[]) => Path[] | undefined): void => {
    if (columns[role] || map[role] !== undefined) return;
    const taken = columnsOf(Object.values(columns));
    const paths = find(names.filter((name) => !taken.has(name)));
    if (paths) columns[role] = paths;
  };
  add('choices', (free) => recognizedPaths(free, 'choices', ADDITIONS) ?? optionColumns(free));
  if (columns.choices) {
    if (!columns.messages) add('prompt', (free) => recognizedPaths(free, 'prompt', BESIDE_CHOICES));
    add('answer', (free) => recognizedPaths(free, 'answer', BESIDE_CHOICES));
  }
  for (const role of ROLES) {
    if (role !== 'chosen' || !map.completion) add(role, (free) => recognizedPaths(free, role, ADDITIONS));
  }
  if (map.images === '') columns.images = [];
  if (map.prompt === '' && columns.chosen) columns.prompt = [];
}

/** Gives the columns their roles: as the map says, and by name for the rest. Each of `required` must be found. */
export function resolveColumns(names: readonly string[], map: ColumnMap, required: readonly Role[]): Layout {
  const columns: Columns = {};
  for (const role of ROLES) if (map[role]) columns[role] = mappedPaths(names, role, map[role]);
  const taken = new Set(Object.values(columns).flatMap((paths) => paths.map(([column]) => column)));
  for (const role of ROLES) {
    const isSettled =
      map[role] !== undefined || (role === 'messages' && map.prompt) || (role === 'prompt' && columns.messages);
    // With thinking=answer, one worked solution gives both.
    const free = role === 'answer' && map.thinking ? names : names.filter((name) => !taken.has(name));
    const paths = isSettled ? undefined : recognizedPaths(free, role, NAMES);
    if (paths) columns[role] = paths;
  }
  const consumed = columnsOf(ROLES.map((role) => NAMES[role] && columns[role]));
  addRoles(names, map, columns);
  const found = `(found: ${names.join(', ') || 'none'})`;
  const missing = required.filter((role) => !columns[role]);
  if (missing.length > 0) {
    const example = missing.map((role) => `${role}=COLUMN`).join(',');
    throw new InputError(`no "${missing.join('" or "')}" column ${found}. Name it with a map, such as ${example}.`);
  }
  const readAtOnce = ROLES.filter((role) => role !== 'tools' && role !== 'rejected');
  const read = new Set(readAtOnce.flatMap((role) => columns[role] ?? []).map(([name]) => name));
  // An image may be the whole prompt, unless some other column may be a question about it.
  const asksNothing =
    map.prompt === '' ||
    names.filter((name) => !read.has(name) && !isImageName(name)).length <=
      (columns.answer || columns.completion || columns.label ? 0 : 1);
  if (!columns.messages && !columns.chosen && asksNothing && (map.images || names.some(isImageName)))
    columns.prompt ??= [];
  if (columns.messages || columns.prompt || columns.chosen) {
    return { columns, consumed, unread: names.filter((name) => !read.has(name)) };
  }
  throw new InputError(
    `no "prompt", "question" or "messages" column ${found}. ` +
      'Name it with a map, such as --map prompt=COLUMN,answer=COLUMN.',
  );
}

/** How many of these cells are names that the caller or a role asks for: the evidence that a line is the header. */
export function countKnownNames(cells: readonly string[], wanted: readonly string[]): number {
  const known = new Set([...Object.values(NAMES).flat(2), 'chosen', 'rejected', ...wanted.map(fold)]);
  return new Set(cells.map(fold).filter((name) => name !== '' && known.has(name))).size;
}
