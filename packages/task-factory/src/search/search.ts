import { createLibrary, type Document, termsOf } from '@temperkit/environments';
import { digest } from '../text.ts';

export interface Search {
  /** Changes with what is searched. A run resumes only under the same id. */
  id: string;
  /** The best passages first. Their names differ. */
  search(query: string, options: { limit: number; signal?: AbortSignal }): Promise<Document[]>;
}

/** A passage's name. After the first of a document, it ends in its number. */
export const passageName = ({ name, part }: { name: string; part: number }): string =>
  part === 1 ? name : `${name} #${part}`;

/** What a name is about, without a passage's number, a file's folders and type, or a closing note in brackets. */
export function subjectOf(name: string): string {
  const whole = name.replace(/ #\d+$/, '');
  const stem = /([^/]+)\.(?:md|mdx|markdown|txt|text|rst)$/i.exec(whole)?.[1]?.replace(/[-_]+/g, ' ');
  return (stem ?? whole).replace(/(?<=\S)\s*\([^()]*\)$/, '');
}

/** BM25 over passages, as in the search environment. */
export function localSearch(documents: readonly Document[]): Search {
  const library = createLibrary(documents);
  const counts = new Map<string, number>();
  for (const { text } of library.passages) {
    for (const term of new Set(termsOf(text))) counts.set(term, (counts.get(term) ?? 0) + 1);
  }
  // In a large corpus the commonest words take most of a search's time, and hardly move its ranking.
  const most = Math.max(1000, library.passages.length / 4);
  return {
    id: digest(documents),
    async search(query, { limit }) {
      const telling = termsOf(query).filter((term) => (counts.get(term) ?? 0) <= most);
      const found = library.search(telling.length > 0 ? telling.join(' ') : query, limit);
      return found.map((passage) => ({ name: passageName(passage), text: passage.text }));
    },
  };
}
