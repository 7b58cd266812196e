import { shellWord } from '@temperkit/core';

/** Control characters other than tab and newline, and those that reverse the direction of text. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out whatever a terminal would obey, so that a model's or a file's text stays text. */
export function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export const commandWord = (arg: string): string => (/^[\w@%+=:,./-]+$/.test(arg) ? arg : shellWord(arg));

/** A command that can be pasted into the user's shell, started the way that they started this one. */
export function commandLine(...args: string[]): string {
  return `  ${process.env.TEMPERKIT_COMMAND ?? 'temperkit'} ${args.map(commandWord).join(' ')}`;
}

export function formatDuration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

export function formatBytes(bytes: number): string {
  return bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

export const formatCount = (count: number): string => Math.round(count).toLocaleString('en-US');

/** Lines of aligned columns. The first `textColumns` are flush left, and the rest, being numbers, flush right. */
export function table(rows: readonly (readonly string[])[], textColumns: number): string[] {
  const widthOf = (column: number) => rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0);
  const widths = (rows[0] ?? []).map((_, column) => widthOf(column));
  const pad = (cell: string, column: number) => cell[column < textColumns ? 'padEnd' : 'padStart'](widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

export const costNote = (cost: number | null): string =>
  cost === null ? '' : `, costing ${Number(cost.toPrecision(3))}`;
