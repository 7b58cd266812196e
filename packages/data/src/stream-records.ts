import type { RecordOptions } from './formats/records.ts';
import { readRecords } from './records.ts';
import type { Fields, Skipped } from './types.ts';

/** A file's rows with their columns as they are, for data that is not tasks. */
export function streamRecords(
  file: string,
  options: RecordOptions = {},
): AsyncGenerator<{ line: number; fields: Fields } | Skipped> {
  return readRecords(file, options);
}
