import { InputError } from '@temperkit/core';

export const ROLES = [
  'messages',
  'system',
  'prompt',
  'thinking',
  'completion',
  'answer',
  'class',
  'id',
  'history',
  'choices',
  'chosen',
  'rejected',
  'label',
  'tools',
  'images',
] as const;
export type Role = (typeof ROLES)[number];

/** For each role a column, a path into one (`reward.truth`), several joined by `+`, or `''` for none. */
export type ColumnMap = { readonly [role in Role]?: string };

const EXAMPLE = 'Write it like prompt=Body+Question,answer=Result.';

function entriesOf(text: string): [string, string][] {
  // A column's name may hold a comma, so split only where a new `role=` follows.
  const parts = text.split(/,(?=[^,=]*=)/).filter((part) => part.trim() !== '');
  return parts.map((part) => {
    const equals = part.indexOf('=');
    if (equals < 0) throw new InputError(`The column map has "${part}", which lacks "=". ${EXAMPLE}`);
    return [part.slice(0, equals).trim().toLowerCase(), part.slice(equals + 1)];
  });
}

/** Checks a column map, given as text or as an object. */
export function parseColumnMap(map: string | ColumnMap): ColumnMap {
  const parsed: { [role in Role]?: string } = {};
  for (const [name, column] of typeof map === 'string' ? entriesOf(map) : Object.entries(map)) {
    const role = ROLES.find((known) => known === name);
    if (!role)
      throw new InputError(`The column map has "${name}", but only ${ROLES.join(', ')} can be mapped. ${EXAMPLE}`);
    if (column === undefined) continue;
    if (typeof column !== 'string') throw new InputError(`The column map's "${role}" must be text. ${EXAMPLE}`);
    if (role in parsed) throw new InputError(`The column map has "${role}" twice. ${EXAMPLE}`);
    parsed[role] = column.trim();
  }
  if (parsed.messages && parsed.prompt) {
    throw new InputError('The column map has both "messages" and "prompt". Keep the one that holds the prompt.');
  }
  if (parsed.class && parsed.answer) {
    throw new InputError('The column map has both "class" and "answer". A class is the answer, so keep one.');
  }
  return parsed;
}

/** Each name that a map may be asking for: a `+` joins columns, but may also be part of a name. */
export const columnsIn = (map: ColumnMap): string[] =>
  Object.values(map).flatMap((wanted) => [wanted, ...wanted.split('+')]);
