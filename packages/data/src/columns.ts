import { InputError } from '@temperkit/core';
import { type ColumnMap, ROLES, type Role } from './column-map.ts';

/** A column's name, then any keys within its value. */
export type Path = readonly [column: string, ...keys: string[]];

/** Where each role is read from. Several paths are joined. */
export type Columns = { [role in Role]?: readonly Path[] };

/** The names that each role goes by. An earlier list wins; two names from one list are ambiguous. */
const NAMES: Readonly<Record<Role, readonly (readonly string[])[]>> = {
  messages: [['messages'], ['conversations', 'conversation']],
  system: [['system'], ['systemprompt']],
  prompt: [['prompt'], ['question', 'problem', 'instruction'], ['query'], ['input']],
  thinking: [['thinking'], ['reasoning', 'reasoningcontent']],
  completion: [['completion'], ['response', 'output']],
  answer: [['answer'], ['finalanswer', 'groundtruth', 'expectedanswer', 'gold'], ['target'], ['solution']],
  id: [['id'], ['taskid']],
};

/** Layouts that spread a prompt over two columns: Alpaca's, Dolly's and SVAMP's. */
const SPLIT_PROMPTS = [
  ['instruction', 'input'],
  ['instruction', 'context'],
  ['body', 'question'],
] as const;

/** A name without its case, spacing and punctuation. */
function fold(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, '');
}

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

function recognizedPaths(names: readonly string[], role: Role): Path[] | undefined {
  for (const tier of NAMES[role]) {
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

/** Gives the columns their roles: as the map says, and by name for the rest. */
export function resolveColumns(names: readonly string[], map: ColumnMap): Columns {
  const columns: Columns = {};
  for (const role of ROLES) if (map[role]) columns[role] = mappedPaths(names, role, map[role]);
  const taken = new Set(Object.values(columns).flatMap((paths) => paths.map(([column]) => column)));
  for (const role of ROLES) {
    const isSettled =
      map[role] !== undefined || (role === 'messages' && map.prompt) || (role === 'prompt' && columns.messages);
    // With thinking=answer, one worked solution gives both.
    const free = role === 'answer' && map.thinking ? names : names.filter((name) => !taken.has(name));
    const paths = isSettled ? undefined : recognizedPaths(free, role);
    if (paths) columns[role] = paths;
  }
  if (columns.messages || columns.prompt) return columns;
  throw new InputError(
    `no "prompt", "question" or "messages" column (found: ${names.join(', ') || 'none'}). ` +
      'Name it with a map, such as --map prompt=COLUMN,answer=COLUMN.',
  );
}

/** How many of these cells are names that the caller or a role asks for: the evidence that a line is the header. */
export function countKnownNames(cells: readonly string[], wanted: readonly string[]): number {
  const known = new Set([...Object.values(NAMES).flat(2), ...wanted.map(fold)]);
  return new Set(cells.map(fold).filter((name) => name !== '' && known.has(name))).size;
}
