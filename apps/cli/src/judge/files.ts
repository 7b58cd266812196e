import { InputError, type Json } from '@temperkit/core';
import type { DataRow, ReadOptions, Skipped } from '@temperkit/data';
import { convertRows, promptOf } from '@temperkit/pipeline/internal';
import { checkGroup, type Group, toLabeledPair } from '@temperkit/reward-judge';

export interface FiledGroup {
  /** Where its first row starts. */
  line: number;
  id?: string;
  group: Group;
}

export interface GroupOptions extends ReadOptions, Pick<Group, 'criterion' | 'baseLength' | 'baseTokens'> {}

const fold = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
const LISTS = ['candidates', 'completions', 'responses'];
const NUMBERED = /^(?:output|candidate|completion|response)(\d+)$/;

/** A table's cell holds a list as JSON text. */
function listIn(name: string, value: Json): readonly unknown[] {
  let list: unknown = value;
  try {
    if (typeof value === 'string') list = JSON.parse(value);
  } catch {
    throw new InputError(`"${name}" is text, but not JSON. Save the list as JSON, with double quotes.`);
  }
  if (Array.isArray(list) && list.length > 0) return list;
  throw new InputError(`"${name}" must be a list of one or more candidates.`);
}

/** Those in a row's other columns, if it has any there. */
function listedCandidates(columns: ReadonlyMap<string, Json>): readonly unknown[] | undefined {
  const name = LISTS.find((list) => columns.has(list));
  if (name) return listIn(name, columns.get(name) ?? null);
  if (columns.has('chosen')) {
    const { a, b } = toLabeledPair(Object.fromEntries(columns), []);
    return [a, b];
  }
  const numbered = [...columns]
    .flatMap(([column, value]) => (NUMBERED.test(column) ? { place: Number(NUMBERED.exec(column)?.[1]), value } : []))
    .sort((a, b) => a.place - b.place);
  return numbered.length > 0 ? numbered.map(({ value }) => value) : undefined;
}

/** In a table, 1.200 may be either of two numbers, so it stays text and is refused. */
const wholeNumber = (value: Json | undefined): Json | undefined =>
  typeof value === 'string' && /^\s*\d+(?:[.,]0)?\s*$/.test(value) ? Number.parseInt(value, 10) : value;

function toGroup(row: DataRow, defaults: GroupOptions): FiledGroup & { isPart: boolean } {
  const columns = new Map(Object.entries(row.metadata ?? {}).map(([name, value]) => [fold(name), value]));
  const filled = (name: string): Json | undefined =>
    columns.get(name) === '' ? undefined : (columns.get(name) ?? undefined);
  const listed = listedCandidates(columns);
  const reply = row.messages.at(-1);
  if (!listed && reply?.role !== 'assistant') {
    const others = Object.keys(row.metadata ?? {}).join(', ') || 'none';
    throw new InputError(`there is no "candidates", "output_1" or "completion" column (other columns: ${others}).`);
  }
  // A row's own limit, in either unit, wins over both defaults.
  const own = { baseLength: filled('baselength'), baseTokens: filled('basetokens') };
  const { baseLength, baseTokens } = (own.baseLength ?? own.baseTokens) === undefined ? defaults : own;
  const group = {
    prompt: promptOf(row),
    candidates: (listed ?? [reply?.content]).map((each) => (typeof each === 'number' ? String(each) : each)),
    criterion: filled('criterion') ?? defaults.criterion,
    reference: filled('reference') ?? row.answer,
    baseLength: wholeNumber(baseLength),
    baseTokens: wholeNumber(baseTokens),
  };
  checkGroup(group);
  return { line: row.line, id: row.id, group, isPart: !listed };
}

/** A row is a complete group, or else one candidate of the group that shares its prompt. */
export async function readGroups(
  file: string,
  options: GroupOptions,
): Promise<{ groups: FiledGroup[]; skipped: Skipped[] }> {
  const { items, skipped } = await convertRows(file, options, (row) => toGroup(row, options));
  const groups = new Map<string | number, FiledGroup>();
  for (const [index, { isPart, ...filed }] of items.entries()) {
    const { candidates, ...task } = filed.group;
    const key = isPart ? JSON.stringify(task) : index;
    const first = groups.get(key);
    if (first) first.group.candidates = [...first.group.candidates, ...candidates];
    else groups.set(key, filed);
  }
  return { groups: [...groups.values()], skipped };
}
