import { readRecords } from './formats/records.ts';
import type { Fields, ReadOptions, Skipped } from './types.ts';

/** A file's rows with their columns as they are, for data that is not tasks. `columns` help to find a table's header. */
export function streamRecords(
  file: string,
  { columns = [], encoding, signal }: Omit<ReadOptions, 'map'> & { columns?: readonly string[] } = {},
): AsyncGenerator<{ line: number; fields: Fields } | Skipped> {
  return readRecords(file, { encoding, signal, map: { prompt: columns.join('+') } });
}
