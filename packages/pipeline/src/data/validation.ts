/** Rows that a supervised stage is validated on, and never trained on. */
import { InputError, type Message } from '@temperkit/core';
import { promptDigest } from './task-files.ts';

interface RowFile<Row> {
  file: string;
  rows: Row[];
}

export interface Division<Row, File> {
  /** A file, or a share of the rows. */
  validation: string | number | undefined;
  key: string;
  read(file: string): Promise<File>;
  /** What each of a row's trained replies answers. */
  promptsOf(row: Row): Message[][];
}

/**
 * A share is taken in the order of a hash of each row's first prompt, so rows that open alike stay together and the
 * order of the file plays no part. Beside a file, `isValidated` finds the training rows that ask what it asks.
 */
export async function withValidation<Row, File extends RowFile<Row>>(
  files: readonly File[],
  { validation, key, read, promptsOf }: Division<Row, File>,
): Promise<{ train: readonly File[]; validation: File[]; isValidated(row: Row): boolean }> {
  const digestOf = (row: Row, index: 0 | -1): string => promptDigest(promptsOf(row).at(index) ?? []);
  if (validation === undefined) return { train: files, validation: [], isValidated: () => false };
  if (typeof validation === 'string') {
    const own = await read(validation);
    const asked = new Set(own.rows.map((row) => digestOf(row, -1)));
    const isValidated = (row: Row) => promptsOf(row).some((prompt) => asked.has(promptDigest(prompt)));
    return { train: files, validation: [own], isValidated };
  }

  const digests = new Map(files.flatMap(({ rows }) => rows.map((row) => [row, digestOf(row, 0)] as const)));
  const sorted = [...digests.values()].sort();
  const last = sorted[Math.max(1, Math.round(validation * sorted.length)) - 1] ?? '';
  if (last === sorted.at(-1)) {
    throw new InputError(
      `${key} leaves nothing to train on: the data has only ${new Set(sorted).size} different opening prompts. ` +
        'Add rows, lower the share, or name a file.',
    );
  }
  const part = (isHeld: boolean): File[] =>
    files
      .map((file) => ({ ...file, rows: file.rows.filter((row) => (digests.get(row) ?? '') <= last === isHeld) }))
      .map((file) => (isHeld ? { ...file, skipped: [], unused: [] } : file))
      .filter(({ rows }) => rows.length > 0);
  return { train: part(false), validation: part(true), isValidated: () => false };
}

export const validateEveryOf = (given: number | undefined, steps: number): number => given ?? Math.ceil(steps / 10);

/** How often a stage validates, with its start and its end. */
export const validationsIn = (given: number | undefined, steps: number): number =>
  1 + Math.ceil(steps / validateEveryOf(given, steps));
