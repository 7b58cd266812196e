/**
 * Stands in for a strong model, so that the example needs no key. It answers cloze questions by rule, from the question
 * and the tools' results alone, and it is sometimes wrong.
 */
import type { ChatRequest } from '@temperkit/core';
import { scriptedChatModel } from '@temperkit/core/testing';

const QUESTION = /^The document on (.+) says: “(.+)”\nThe document on \[X\] says: “(.+)”/;

const patternOf = (words: string): string =>
  words
    .replaceAll('…', '')
    .trim()
    .replace(/[.*+?^${}()|[\]\\]/g, '\\$&')
    .replace(/\s+/g, '\\s+');

/** What stands in `passage` where `clue` has its `gap`. */
function fill(clue: string, gap: string, passage: string): string | undefined {
  const [before = '', after = ''] = clue.split(gap).map(patternOf);
  return new RegExp(`${before || '\\n'}\\s*(.{1,60}?)\\s*${after || '[.,]'}`).exec(passage)?.[1];
}

const search = (query: string) => ({
  tool_calls: [
    {
      id: 'search',
      type: 'function' as const,
      function: { name: 'search_documents', arguments: JSON.stringify({ query }) },
    },
  ],
});

function reply({ messages }: ChatRequest) {
  const [, title, link = '', clue = ''] =
    QUESTION.exec(messages.find(({ role }) => role === 'user')?.content ?? '') ?? [];
  const [first, second] = messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  if (second !== undefined) return `<answer>${fill(clue, '____', second) ?? 'unknown'}</answer>`;
  const query = first === undefined ? title : fill(link, '[X]', first);
  return query ? search(query) : 'I cannot find it.';
}

export default scriptedChatModel(reply);
