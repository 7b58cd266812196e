/** Rows that a supervised stage is validated on, and never trained on. */
import { InputError, type Message } from '@temperkit/core';
import { taskMatcher } from '@temperkit/data';
import { promptDigest } from './task-files.ts';

export interface Division<Row, File> {
  /** A file, or a share of the rows. */
  validation: string | number | undefined;
  key: string;
  read(file: string): Promise<File>;
  /** What each of a row's trained replies answers. */
  promptsOf(row: Row): Message[][];
}

/** Returns the test of whether some messages ask one of these prompts, as rows are tested against evaluation tasks. */
export function askerOf(prompts: readonly Message[][]): (messages: Message[]) => boolean {
  const has = taskMatcher([{ tasks: prompts.map((messages) => ({ id: '', messages })), worldColumns: [] }]);
  return (messages) => has({ messages });
}

/**
 * A share is taken in the order of a hash of each row's first prompt, so rows that open alike stay together and the
 * order of the file plays no part. `asked` is for `askerOf`, to keep rewordings of the held-out rows from training.
 */
export async function withValidation<Row, File extends { rows: Row[] }>(
  files: readonly File[],
  { validation, key, read, promptsOf }: Division<Row, File>,
): Promise<{ train: readonly File[]; validation: File[]; asked: Message[][] }> {
  const divided = (train: readonly File[], validation: File[]) => {
    const asked = validation.flatMap(({ rows }) => rows.flatMap((row) => promptsOf(row).slice(-1)));
    return { train, validation, asked };
  };
  if (typeof validation !== 'number') return divided(files, validation ? [await read(validation)] : []);

  const digests = new Map(
    files.flatMap(({ rows }) => rows.map((row) => [row, promptDigest(promptsOf(row)[0] ?? [])] as const)),
  );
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
  return divided(part(false), part(true));
}

export const validateEveryOf = (given: number | undefined, steps: number): number => given ?? Math.ceil(steps / 10);

/** How often a stage validates, with its start and its end. */
export const validationsIn = (given: number | undefined, steps: number): number =>
  1 + Math.ceil(steps / validateEveryOf(given, steps));
