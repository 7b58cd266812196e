import { InputError } from '@temperkit/core';
import type { DataReport } from '../summary.ts';

const LINES_SHOWN = 5;

/** Throws if no row of a file is left. `limitName` says where its token limit comes from. */
export function requireRows({ file, rows, limit, overLong, skipped: [skip] }: DataReport, limitName: string): void {
  if (rows > 0) return;
  if (overLong.length === 0 && skip)
    throw new InputError(`${file} line ${skip.line}: ${skip.reason} No row can be used.`);
  throw new InputError(
    `${file}: no row is left, since ${overLong.length} are over the limit of ${limit} tokens set by ${limitName}. ` +
      'Raise the limit, or shorten the rows.',
  );
}

/** Names the rows of a file that are not used. */
export function warningsOf({ file, limit, overLong, skipped }: DataReport): string[] {
  const warnings = skipped
    .slice(0, LINES_SHOWN)
    .map(({ line, reason }) => `${file} line ${line} is skipped: ${reason}`);
  if (skipped.length > LINES_SHOWN) warnings.push(`${file}: ${skipped.length - LINES_SHOWN} more rows are skipped.`);
  if (overLong.length > 0) {
    const lines = overLong.slice(0, LINES_SHOWN).join(', ') + (overLong.length > LINES_SHOWN ? ', …' : '');
    warnings.push(`${file}: rows dropped for being over ${limit} tokens: ${overLong.length} (line ${lines}).`);
  }
  return warnings;
}

/** Runs `work` on a row. If the row is at fault, it is reported as skipped and the result is `undefined`. */
export function unlessSkipped<T>(report: DataReport, line: number, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!InputError.is(error)) throw error;
    report.skipped.push({ line, reason: error.message });
    return undefined;
  }
}

/** The most tokens in a row, and where that number comes from. */
export interface Limit {
  tokens: number;
  name: string;
}

/** A recipe's limit, or what the model's context leaves room for if that is less. */
export function limitOf(key: string, tokens: number, room: number): Limit {
  return tokens <= room ? { tokens, name: key } : { tokens: room, name: "the model's context length" };
}
