/** People type one class in several ways, and a model would learn each of them. */

import { peek } from './formats/peek.ts';
import { SAMPLE_ROWS } from './limits.ts';
import { fold } from './names.ts';
import type { RawRecord, Skipped } from './types.ts';

/** Equal for two spellings of one class: they differ in case, width, spacing or a closing full stop. */
export const classKey = (value: string): string =>
  value
    .normalize('NFKC')
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/(?<=[^.])\.$/, '')
    .toLowerCase();

/** Gives each class in a column its commonest spelling among the first rows, or else its first. */
export async function* withCommonSpellings(
  records: AsyncIterable<RawRecord | Skipped>,
  name: string,
): AsyncGenerator<RawRecord | Skipped> {
  const cellOf = (record: RawRecord | Skipped): [column: string, value: string] | undefined => {
    const [column = '', value] =
      ('fields' in record && Object.entries(record.fields).find(([key]) => fold(key) === fold(name))) || [];
    return typeof value === 'string' ? [column, value] : undefined;
  };
  const { head, all } = await peek(records, SAMPLE_ROWS, () => 1);
  const counts = new Map<string, number>();
  for (const [, value] of head.map(cellOf).filter((cell) => cell !== undefined))
    counts.set(value, (counts.get(value) ?? 0) + 1);
  const rarestFirst = [...counts].reverse().sort(([, a], [, b]) => a - b);
  const spellings = new Map(rarestFirst.map(([value]) => [classKey(value), value]));
  for await (const record of all) {
    const [column, value = ''] = cellOf(record) ?? [];
    if (!spellings.has(classKey(value))) spellings.set(classKey(value), value);
    if (column === undefined || 'reason' in record) yield record;
    else yield { ...record, fields: { ...record.fields, [column]: spellings.get(classKey(value)) ?? value } };
  }
}
