/** Where two runs' recipes differ. */
import { basename, isAbsolute } from 'node:path';
import { isRecord } from '@temperkit/core';
import type { Compared } from './report.ts';

/** Deeper text, as in a judge's, a tool server's or a stage's options, may be a secret. */
const SHOWN_TEXT = /^(domains\.)?[^.]+(\.[^.]+)?$/;

function flatten(value: unknown, key: string): [string, unknown][] {
  if (!isRecord(value)) return [[key, value]];
  return Object.entries(value).flatMap(([name, member]) => flatten(member, key ? `${key}.${name}` : name));
}

function shown(key: string, value: unknown): string {
  if (value === undefined) return '–';
  if (Array.isArray(value)) return value.map((each) => shown(key, each)).join(', ');
  if (typeof value !== 'string') return isRecord(value) ? '(not shown)' : String(value);
  if (!SHOWN_TEXT.test(key) || value.includes('://')) return '(not shown)';
  return isAbsolute(value) ? basename(value) : value;
}

export function differencesOf(own: object, other: object): Compared['settings'] {
  const [ours, theirs] = [new Map(flatten(own, '')), new Map(flatten(other, ''))];
  const hasSection = (settings: typeof ours, section: string): boolean =>
    [...settings.keys()].some((key) => key.split('.')[0] === section);
  const rows = [...new Set([...ours.keys(), ...theirs.keys()])].flatMap((key) => {
    const [a, b] = [ours.get(key), theirs.get(key)];
    if (JSON.stringify(a) === JSON.stringify(b)) return [];
    // A stage that one run lacks is one difference, and not one for each of its settings.
    const [section = key] = key.split('.');
    const [isInOurs, isInTheirs] = [hasSection(ours, section), hasSection(theirs, section)];
    if (isInOurs && isInTheirs) return { key, own: shown(key, a), other: shown(key, b) };
    return { key: section, own: isInOurs ? 'present' : '–', other: isInTheirs ? 'present' : '–' };
  });
  return [...new Map(rows.map((row) => [row.key, row])).values()];
}
