/** Which documents name which, by title. */
import type { Document } from '@temperkit/environments';
import { subjectOf } from '../search/search.ts';
import { isPartOfName, type Sentence, type Span, wordsOf } from './sentences.ts';

export interface Mention extends Span {
  /** The name of the document that is meant. */
  target: string;
}

const MAX_TITLE_WORDS = 12;
const STEM_LETTERS = 5;

/** A Markdown file's first heading, or else what its name is about. */
export const titleOf = ({ name, text }: Document): string => /^# +(.+)/.exec(text)?.[1]?.trim() ?? subjectOf(name);

const keyOf = (words: readonly { text: string }[]): string => words.map(({ text }) => text).join(' ');

/** "Mercury (planet)" is meant only in a sentence that has a word like "planet". */
function fitsNote(name: string, { text }: Sentence): boolean {
  const note = wordsOf(/\(([^()]*)\)$/.exec(name)?.[1]?.toLowerCase() ?? '');
  return note.every((word) => text.toLowerCase().includes(word.text.slice(0, STEM_LETTERS)));
}

/**
 * Finds titles in a sentence, as they are spelled and longest first. It prefers a miss to a wrong link, so it passes
 * over a title that two documents have, and a title of one word that `isOrdinary`.
 */
export function createMentionFinder(documents: readonly Document[], isOrdinary: (word: string) => boolean) {
  const owners = new Map<string, string | null>();
  const openings = new Set<string>();
  for (const document of documents) {
    const words = wordsOf(titleOf(document));
    const [first] = words;
    if (!first || (words.length === 1 && isOrdinary(first.text))) continue;
    owners.set(keyOf(words), owners.has(keyOf(words)) ? null : document.name);
    openings.add(first.text);
  }

  return (sentence: Sentence): Mention[] => {
    const { words } = sentence;
    const found: Mention[] = [];
    for (let from = 0; from < words.length; from++) {
      if (!openings.has(words[from]?.text ?? '')) continue;
      for (let to = Math.min(words.length, from + MAX_TITLE_WORDS); to > from; to--) {
        const target = owners.get(keyOf(words.slice(from, to)));
        if (target === undefined) continue;
        const span = { sentence, from, to };
        if (target !== null && fitsNote(target, sentence) && !isPartOfName(span)) found.push({ ...span, target });
        from = to - 1;
        break;
      }
    }
    return found;
  };
}
