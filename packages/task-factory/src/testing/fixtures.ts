import { mkdtempSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AssistantMessage, ChatRequest } from '@temperkit/core';
import type { Document } from '@temperkit/environments';
import { onTestFinished } from 'vitest';

/** A path that is free, and is removed when the test ends. */
export function scratch(name = 'out'): string {
  const root = mkdtempSync(join(tmpdir(), 'temperkit-factory-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  return join(root, name);
}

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

export const isRefining = ({ messages }: Pick<ChatRequest, 'messages'>): boolean =>
  messages[0]?.content.includes('finer concepts') ?? false;

/** Writes for `modelWriter` from what it is shown: a film leads to its director, and the question asks for her year at sea. */
export function write(request: Pick<ChatRequest, 'messages'>): string {
  const { concepts, passages } = JSON.parse(request.messages[1]?.content ?? '') as {
    concepts: string[];
    passages: Document[];
  };
  const { film, director, year } = FILMS.find(({ film }) => film === concepts[0]) ?? {};
  if (isRefining(request)) return JSON.stringify({ finer: concepts.length === 1 ? [director] : [] });
  const steps = [film, director].map((query) => ({
    passage: passages.findIndex(({ name }) => name === query) + 1,
    query,
  }));
  return JSON.stringify({ answer: year, steps, question: `When did whoever directed the drama ${film} first sail?` });
}
