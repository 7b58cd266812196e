import { InputError } from '@temperkit/core';
import type { Diagnosis } from '@temperkit/trainer';
import { diagnosis } from '../diagnoses/diagnosis.ts';
import type { DataReport } from '../results/summary.ts';
import { heldAs } from './left-out.ts';

const LINES_SHOWN = 5;
const NAMES_SHOWN = 50;

/** The report of a file as its reader left it. */
export function startReport(
  key: string,
  { file, skipped, unused = [] }: Pick<DataReport, 'file' | 'skipped'> & { unused?: string[] },
  limit: Limit,
): DataReport {
  const counts = { rows: 0, tokens: 0, limit: limit.tokens, overLong: [], skipped: [...skipped] };
  return { key, file, ...counts, heldOut: 0, heldOutLines: [], unused };
}

/** Counts a row that is left out for the evaluation's sake. */
export function holdOut(report: DataReport, line: number): void {
  report.heldOut++;
  if (report.heldOutLines.at(-1) !== line) report.heldOutLines.push(line);
}

/** `limitName` says where the file's token limit comes from. */
function whyNoRows({ key, file, limit, overLong, skipped, heldOut }: DataReport, limitName: string): string {
  const [skip] = skipped;
  if (heldOut + overLong.length === 0 && skip) return `${file} line ${skip.line}: ${skip.reason} No row can be used.`;
  const causes = [
    heldOut > 0 && `${heldOut} are ${heldAs(key)}, which are kept out of it`,
    overLong.length > 0 && `${overLong.length} are over the limit of ${limit} tokens set by ${limitName}`,
    skip && `${skipped.length} are skipped (line ${skip.line}: ${skip.reason})`,
  ];
  const advice = [
    heldOut > 0 && 'Add rows that no domain is evaluated on, or divide one file with holdOut.',
    overLong.length > 0 && 'Raise the limit, or shorten the long rows.',
  ];
  const listed = (parts: readonly unknown[], between: string): string => parts.filter(Boolean).join(between);
  return `${file}: no row is left for ${key}, since ${listed(causes, ', and ')}. ${listed(advice, ' ')}`;
}

export function requireRows(report: DataReport, limitName: string): void {
  if (report.rows === 0) throw new InputError(whyNoRows(report, limitName));
}

const someOf = (items: readonly unknown[], most: number): string =>
  items.slice(0, most).join(', ') + (items.length > most ? ', …' : '');

/** Counts them, and by reason where several share one. */
function otherSkips(skipped: DataReport['skipped']): string {
  const counts = new Map<string, number>();
  for (const { reason } of skipped) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  const shared = [...counts].filter(([, count]) => count > 1).sort(([, a], [, b]) => b - a);
  const reasons = shared.slice(0, LINES_SHOWN).map(([reason, count]) => ` For ${count} of them: ${reason}`);
  return `${skipped.length} more rows are skipped.${reasons.join('')}`;
}

/** Names the rows and the columns of a file that are not used. */
export function warningsOf(report: DataReport): string[] {
  const { file, limit, overLong, skipped, unused } = report;
  const warnings = skipped
    .slice(0, LINES_SHOWN)
    .map(({ line, reason }) => `${file} line ${line} is skipped: ${reason}`);
  if (skipped.length > LINES_SHOWN) warnings.push(`${file}: ${otherSkips(skipped.slice(LINES_SHOWN))}`);
  if (overLong.length > 0) {
    const lines = someOf(overLong, LINES_SHOWN);
    warnings.push(`${file}: rows dropped for being over ${limit} tokens: ${overLong.length} (line ${lines}).`);
  }
  if (unused.length > 0) {
    const names = unused.map((name) => JSON.stringify(name));
    warnings.push(`${file}: nothing reads ${someOf(names, NAMES_SHOWN)}.`);
  }
  return warnings;
}

/** The files that hold validation or test tasks by mistake. One that the recipe itself divides holds them by design. */
export function leaksIn(reports: readonly DataReport[]): Diagnosis[] {
  const evaluated = reports.filter(({ key }) => /\.(validation|test)$/.test(key));
  return reports.flatMap(({ key, file, rows, heldOut, heldOutLines }) => {
    const isDivided = rows > 0 && evaluated.length > 0 && evaluated.every((other) => other.file === file);
    if (heldOut === 0 || isDivided) return [];
    const text =
      `${file}: ${heldOut} rows are left out of ${key}, since they are ${heldAs(key)} (line ${someOf(heldOutLines, LINES_SHOWN)}). ` +
      'The scores are sound, unless the file also holds other wordings of them.';
    return diagnosis('test-tasks-in-training', { setting: key }, text);
  });
}

/** A file may serve twice, as for SFT and as tasks. What either use reads is not unused. */
export function withSharedUse(reports: readonly DataReport[]): DataReport[] {
  return reports.map((report) => {
    const uses = reports.filter(({ file }) => file === report.file);
    return { ...report, unused: report.unused.filter((name) => uses.every(({ unused }) => unused.includes(name))) };
  });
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

/** A file of nothing but held-out rows does no harm beside others. */
export function requireSomeRows(reports: readonly DataReport[], limitName: string): void {
  for (const report of reports) if (report.heldOut === 0) requireRows(report, limitName);
  if (reports.length === 0 || reports.some(({ rows }) => rows > 0)) return;
  throw new InputError(reports.map((report) => whyNoRows(report, limitName)).join('\n'));
}
