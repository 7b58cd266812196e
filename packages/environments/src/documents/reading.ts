import { InputError, type Task } from '@temperkit/core';
import { z } from 'zod';
import type { StateToolMaker } from '../define.ts';
import type { Library, Passage } from './library.ts';

export interface ReadingState {
  /** The ids of the passages that the agent has been shown. */
  seen: number[];
}

export const resultsField = z.int().min(1).max(50).default(3).describe('Passages that a search gives.');

export function passagesOf(library: Library, name: string): readonly Passage[] {
  const passages = library.find(name);
  if (passages) return passages;
  throw new InputError(`There is no document named ${JSON.stringify(name)}. Use a name that a search gave.`);
}

function show(state: ReadingState, passages: readonly Passage[]): string {
  state.seen = [...new Set([...state.seen, ...passages.map(({ id }) => id)])];
  return passages
    .map(({ name, part, parts, text }) => `[${name}]${parts > 1 ? ` part ${part} of ${parts}` : ''}\n${text}`)
    .join('\n\n');
}

export function readingTools<State extends ReadingState>(
  tool: StateToolMaker<State>,
  libraryOf: (task: Task) => Library,
  results: number,
) {
  return [
    tool({
      name: 'search_documents',
      description: 'Finds the passages that best match some keywords. Each starts with its [document name].',
      parameters: z.strictObject({ query: z.string().trim().min(1).max(1000) }),
      run: ({ query }, { state, task }) =>
        show(state, libraryOf(task).search(query, results)) || 'Nothing matches. Try other words.',
    }),
    tool({
      name: 'read_document',
      description: 'Gives one part of a document.',
      parameters: z.strictObject({ name: z.string(), part: z.int().min(1).default(1) }),
      run({ name, part }, { state, task }) {
        const passages = passagesOf(libraryOf(task), name);
        if (part > passages.length) throw new InputError(`That document ends at part ${passages.length}.`);
        return show(state, passages.slice(part - 1, part));
      },
    }),
  ];
}
