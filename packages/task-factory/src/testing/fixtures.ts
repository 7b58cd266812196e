import { mkdtempSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AssistantMessage, ChatRequest } from '@temperkit/core';
import type { Document } from '@temperkit/environments';
import { afterAll } from 'vitest';

const root = mkdtempSync(join(tmpdir(), 'temperkit-factory-'));
afterAll(() => rmSync(root, { recursive: true }));
let paths = 0;

/** A path that is free, and is removed when the tests end. */
export const scratch = (name = 'out'): string => join(root, `${paths++}-${name}`);

export const rowsOf = async (file: string): Promise<unknown[]> =>
  (await readFile(file, 'utf8')).split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));

const SYLLABLES = ['ba', 'de', 'ki', 'lo', 'mu', 'ra'];
const coined = (initial: string, i: number): string => `${initial}${SYLLABLES[i % 6]}${SYLLABLES[Math.floor(i / 6)]}`;

/** Invented films, each by an invented director. */
export const FILMS = Array.from({ length: 30 }, (_, i) => ({
  film: `${coined('Ve', i)} ${coined('Sa', i)}`,
  director: `${coined('Ti', i)} ${coined('No', i)}`,
  town: coined('Po', i),
  year: String(1901 + i),
}));

export const DOCUMENTS: Document[] = FILMS.flatMap(({ film, director, town, year }, i) => [
  { name: film, text: `${film} is a ${1960 + i} drama that was directed by ${director}.` },
  { name: director, text: `${director} is a director. She was born in ${town} and went to sea in ${year} as a cook.` },
]);

export const calling = (name: string, args: object): Partial<AssistantMessage> => ({
  tool_calls: [{ id: 'call', type: 'function', function: { name, arguments: JSON.stringify(args) } }],
});

/** Answers a two-hop question on `DOCUMENTS` from what the tools show, and from nothing else. */
export function solve({ messages }: ChatRequest): string | Partial<AssistantMessage> {
  const question = messages.find(({ role }) => role === 'user')?.content ?? '';
  const [film, director] = messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  if (!film) return calling('read_document', { name: /document on (.+?) says/.exec(question)?.[1] });
  if (!director) return calling('read_document', { name: /directed by (.+)\./.exec(film)?.[1] });
  return `<answer>${(question.includes('Which year') ? /sea in (\d+)/ : /born in (\w+)/).exec(director)?.[1]}</answer>`;
}
