import type { Json } from '@temperkit/core';
import type { ClassNames } from '@temperkit/hub';
import { isList } from '../exact-json.ts';
import type { RawRecord, Skipped } from '../types.ts';

/** What `datasets` stores for a row that has no label, as in many test splits. */
const UNLABELED = -1;

/** `undefined` for a value that is no class. */
function nameOf(value: Json, names: readonly string[]): Json | undefined {
  if (isList(value)) {
    const each = value.map((item) => nameOf(item, names));
    return each.every((name) => name !== undefined) ? each : undefined;
  }
  if (value === null || value === '' || (typeof value === 'string' && names.includes(value))) return value;
  if (typeof value === 'object') return undefined;
  return Number(value) === UNLABELED ? null : names[Number(value)];
}

/** Replaces each class label's integer with its name, in place, since long integers are marked on the object. */
export function withClassNames(record: RawRecord, classNames: ClassNames): RawRecord | Skipped {
  for (const [column, names] of classNames) {
    const value = Object.hasOwn(record.fields, column) ? record.fields[column] : undefined;
    if (value === undefined) continue;
    const name = nameOf(value, names);
    if (name === undefined) {
      const reason = `"${column}" is ${JSON.stringify(value)}, which is none of its ${names.length} classes.`;
      return { line: record.line, reason };
    }
    Object.assign(record.fields, { [column]: name });
  }
  return record;
}
