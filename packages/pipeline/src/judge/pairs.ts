/** Files of things to judge. */

import { InputError, type Message } from '@temperkit/core';
import { type DataRow, type ReadOptions, readRows, type Skipped } from '@temperkit/data';
import { type LabeledPair, toLabeledPair } from '@temperkit/reward-judge';

export const promptOf = ({ messages }: DataRow): Message[] =>
  messages.slice(0, messages.findLastIndex(({ role }) => role !== 'assistant') + 1);

/** Converts each row, or lists it as skipped. A file with no usable row is an error. */
export async function convertRows<T>(file: string, options: ReadOptions, convert: (row: DataRow) => T) {
  const { rows, skipped } = await readRows(file, options);
  const items: T[] = [];
  for (const row of rows) {
    try {
      items.push(convert(row));
    } catch (error) {
      if (!InputError.is(error)) throw error;
      skipped.push({ line: row.line, reason: error.message });
    }
  }
  const [first] = skipped.sort((a, b) => a.line - b.line);
  if (items.length > 0 || !first) return { items, skipped };
  throw new InputError(`${file} line ${first.line}: ${first.reason} No row of the file can be used.`);
}

export interface FiledPair extends LabeledPair {
  line: number;
}

export async function readPairs(
  file: string,
  options: ReadOptions,
): Promise<{ pairs: FiledPair[]; skipped: Skipped[] }> {
  const { items, skipped } = await convertRows(file, options, (row) => {
    const criterion = row.metadata?.criterion;
    return {
      ...toLabeledPair(row.metadata ?? {}, promptOf(row)),
      line: row.line,
      ...(typeof criterion === 'string' && criterion.trim() && { criterion }),
    };
  });
  return { pairs: items, skipped };
}
