import { z } from 'zod';

export type KeyPath = readonly PropertyKey[];

/** Something wrong with the value at one key of a recipe. */
export interface Problem {
  path: KeyPath;
  message: string;
}

export const isRecord = (value: unknown): value is Record<PropertyKey, unknown> =>
  typeof value === 'object' && value !== null;

export const valueAt = (root: unknown, path: KeyPath): unknown =>
  path.reduce<unknown>((value, key) => (isRecord(value) ? value[key] : undefined), root);

/** Turns zod's issues with `input` into problems that a person can act on. */
export function problemsOf(issues: readonly z.core.$ZodIssue[], input: unknown, schema: z.ZodType): Problem[] {
  return issues.flatMap((issue): Problem[] => {
    const { path } = issue;
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => ({
        path: [...path, key],
        message: `unknown key. ${hint(key, keysAt(path, schema))}`,
      }));
    }
    if (issue.code === 'invalid_union') {
      // Where the value has the kind of one alternative, its faults are those within that alternative.
      const inner = issue.errors.find((errors) => errors.length > 0 && errors.every(isWithin));
      const nested = inner?.map((error) => ({ ...error, path: [...path, ...error.path] }));
      if (nested) return problemsOf(nested, input, schema);
    }
    if (issue.code === 'invalid_key') return [{ path, message: `not a usable name: ${issue.issues[0]?.message}.` }];
    if (issue.code === 'custom' && issue.message.endsWith('.')) return [{ path, message: issue.message }];
    // A shorthand, such as `sandbox: virtual`, stands for a key that the input does not spell out.
    const short = valueAt(input, path.slice(0, -1));
    const found = typeof short === 'string' ? short : valueAt(input, path);
    if (found === undefined) return [{ path, message: 'this key is required.' }];
    if (found === null && issue.code === 'invalid_type' && issue.expected === 'object') {
      return [{ path, message: 'is empty. Give it settings, write {} for the defaults, or remove it.' }];
    }
    const reason = issue.message.replace(/^(Invalid \w+|Too small|Too big): /, '').replace(/, received \w+$/, '');
    return [{ path, message: `${reason} (found ${isRecord(found) ? JSON.stringify(found) : quoted(found)}).` }];
  });
}

const isWithin = ({ path, code }: z.core.$ZodIssue): boolean => path.length > 0 || code === 'unrecognized_keys';

const quoted = (value: unknown): string => (typeof value === 'string' ? JSON.stringify(value) : String(value));

/** The known name that `key` may be a slip for, or else all of them. */
export function hint(key: string, known: readonly string[], listing = 'The keys here are'): string {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_]/g, '');
  const [nearest] = known
    .map((name) => ({ name, distance: editDistance(plain(key), plain(name)) }))
    .sort((a, b) => a.distance - b.distance);
  if (nearest && nearest.distance <= Math.max(1, key.length / 3)) return `Did you mean "${nearest.name}"?`;
  return `${listing}: ${known.join(', ') || 'none'}.`;
}

/** Levenshtein's distance, with a swap of neighbours counted as one edit. */
function editDistance(a: string, b: string): number {
  const table: number[][] = [];
  const cell = (i: number, j: number): number => table[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 0; i <= a.length; i++) {
    const row = [i];
    table.push(row);
    for (let j = 1; j <= b.length; j++) {
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? cell(i - 2, j - 2) + 1 : Number.POSITIVE_INFINITY;
      const replace = cell(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]);
      row.push(Math.min(cell(i - 1, j) + 1, cell(i, j - 1) + 1, replace, swap));
    }
  }
  return cell(a.length, b.length);
}

function keysAt(path: KeyPath, schema: unknown): string[] {
  if (schema instanceof z.ZodPipe) return keysAt(path, schema.out);
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    return keysAt(path, schema.unwrap());
  }
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => keysAt(path, option));
  const [key, ...rest] = path;
  if (schema instanceof z.ZodRecord) {
    if (key !== undefined) return keysAt(rest, schema.valueType);
    return schema.keyType instanceof z.ZodEnum ? schema.keyType.options.map(String) : [];
  }
  if (schema instanceof z.ZodArray) return keysAt(rest, schema.element);
  if (!(schema instanceof z.ZodObject)) return [];
  return key === undefined ? Object.keys(schema.shape) : keysAt(rest, schema.shape[String(key)] ?? null);
}

/** A problem at a key that is written with dots. */
export const problemAt = (key: string, message: string): Problem => ({ path: key.split('.'), message });
