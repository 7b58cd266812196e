import { InputError, parseInput, type Task } from '@temperkit/core';
import { z } from 'zod';
import { defineEnvironment } from '../define.ts';
import { optionalColumn } from '../parse.ts';
import { requireAnswer, type WorldEnvironment } from '../verifier.ts';
import type { Library } from './library.ts';
import { type ReadingState, readingTools, resultsField } from './reading.ts';
import { createShelf, type ShelfOptions } from './shelf.ts';
import { answerKey, shortAnswer } from './short-answer.ts';

export const searchSettingsSchema = z.strictObject({
  results: resultsField,
  requireEvidence: z
    .boolean()
    .default(true)
    .describe('Rewards an answer only if the agent was shown a source of the answer.'),
});

export type SearchOptions = z.input<typeof searchSettingsSchema> & ShelfOptions;

const texts = z.union([z.string().transform((one) => [one]), z.array(z.string())], 'expected text, or a list of texts');
const supportingFacts = z.union([
  z.object({ title: z.array(z.string()) }).transform(({ title }) => title),
  z.array(z.tuple([z.string(), z.number()]).transform(([title]) => title)),
]);

function answerKeysOf(task: Task): string[] {
  const keys = [requireAnswer(task), ...(optionalColumn(task, 'aliases', texts) ?? [])].map(answerKey);
  if (keys.includes('')) throw new InputError(`Task "${task.id}" has an answer with no letter or digit.`);
  return keys;
}

/** The passages of the documents that the task names as its sources, or all if it names none. */
function evidenceFor(task: Task, library: Library): (id: number) => boolean {
  const names = optionalColumn(task, 'sources', texts) ?? optionalColumn(task, 'supporting_facts', supportingFacts);
  if (!names?.length) return () => true;
  const passages = names.flatMap((name) => {
    const found = library.find(name);
    if (found) return found;
    throw new InputError(`Task "${task.id}" names the source "${name}", which is not among its documents.`);
  });
  return (id) => passages.some((passage) => passage.id === id);
}

/** Questions to answer from documents. It scores 1 for the right short answer, but by default not for a guess. */
export function searchEnvironment({ documents, ...rest }: SearchOptions = {}): WorldEnvironment {
  const { results, requireEvidence } = parseInput(searchSettingsSchema, rest, 'The search environment');
  const libraryOf = createShelf({ documents }, 'The search environment');
  return defineEnvironment<ReadingState>({
    instructions: () =>
      'Look it up in the documents. End with the answer alone, in as few words as will do, between <answer> and </answer>.',
    setup(task) {
      answerKeysOf(task);
      evidenceFor(task, libraryOf(task));
      return { seen: [] };
    },
    tools: (tool) => readingTools(tool, libraryOf, results),
    reward({ task, state, reply, trajectory }) {
      if (trajectory.stopReason !== 'stop') return 0;
      if (requireEvidence && !state.seen.some(evidenceFor(task, libraryOf(task)))) return 0;
      return answerKeysOf(task).includes(answerKey(shortAnswer(reply) ?? '')) ? 1 : 0;
    },
  });
}
