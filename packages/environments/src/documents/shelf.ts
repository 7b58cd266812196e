/** Which documents a task has: its own column, or else those that all tasks share. */

import { InputError, parseInput, type Task } from '@temperkit/core';
import { z } from 'zod';
import { missingColumn, optionalColumn } from '../parse.ts';
import { createLibrary, type Document, type Library } from './library.ts';

export interface ShelfOptions {
  /** For tasks that bring none of their own. `readDocuments(folder)` returns them. */
  documents?: readonly Document[];
}

const sentences = z.array(z.string()).transform((all) => all.join(''));
const named = z.array(z.object({ name: z.string().min(1), text: z.string() }));

/** Our own form, then HotpotQA's as its authors and as Hugging Face ship it. */
const documentsSchema = z.union(
  [
    named,
    z.array(z.object({ title: z.string(), text: z.string() }).transform(({ title, text }) => ({ name: title, text }))),
    z.array(z.tuple([z.string(), sentences]).transform(([name, text]) => ({ name, text }))),
    z
      .object({ title: z.array(z.string()), sentences: z.array(sentences) })
      .refine(({ title, sentences }) => title.length === sentences.length, 'expected as many titles as texts')
      .transform(({ title, sentences }) => title.map((name, i) => ({ name, text: sentences[i] ?? '' }))),
  ],
  'expected a list of { name, text }',
);

function libraryOf(documents: readonly Document[], where: string): Library {
  const texts = new Map<string, string>();
  for (const { name, text } of documents) {
    if ((texts.get(name) ?? text) !== text) throw new InputError(`${where}: two documents are named "${name}".`);
    texts.set(name, text);
  }
  const library = createLibrary([...texts].map(([name, text]) => ({ name, text })));
  if (library.passages.length > 0) return library;
  throw new InputError(`${where}: no document has any text.`);
}

const KEPT_LIBRARIES = 64;

export function createShelf({ documents }: ShelfOptions, who: string): (task: Task) => Library {
  const shared = documents && libraryOf(parseInput(named, documents, `${who}'s documents`), who);
  // A group's attempts share an index, but a data set's indexes would not all fit in memory.
  const recent = new Map<Task, Library>();
  return (task) => {
    const known = recent.get(task);
    if (known) return known;
    const own = optionalColumn(task, 'documents', documentsSchema) ?? optionalColumn(task, 'context', documentsSchema);
    const library = own ? libraryOf(own, `Task "${task.id}"`) : shared;
    if (!library) throw missingColumn(task, 'documents', 'Add one, or give the environment a folder.');
    recent.set(task, library);
    for (const oldest of recent.keys()) if (recent.size > KEPT_LIBRARIES) recent.delete(oldest);
    return library;
  };
}
