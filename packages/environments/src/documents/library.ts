/** Documents cut into passages, and ranked by BM25. */
import MiniSearch from 'minisearch';

export interface Document {
  name: string;
  text: string;
}

export interface Passage extends Document {
  /** Its place among all of the library's passages. */
  id: number;
  /** Its place in its document, from 1, and how many that has. */
  part: number;
  parts: number;
}

export interface Library {
  readonly passages: readonly Passage[];
  /** A document's passages. Its name may differ in case, if that leaves no doubt. */
  find(name: string): readonly Passage[] | undefined;
  search(query: string, limit: number): Passage[];
}

const PASSAGE_CHARS = 1000;
const BREAKS = ['\n#', '\n\n', '\n', '. ', '。', ' '];
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/gu;

/** Words without case or accents. In a script that has no spaces, each character is a word. */
export function termsOf(text: string): string[] {
  const plain = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .toLowerCase();
  return plain.replace(UNSPACED, ' $& ').match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** Cuts at the strongest break in the second half of each stretch: a heading, a paragraph, a line, a sentence. */
function cut(text: string): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < text.length; ) {
    const stretch = text.slice(start, start + PASSAGE_CHARS);
    const isLast = start + PASSAGE_CHARS >= text.length;
    const at = isLast ? undefined : BREAKS.map((mark) => stretch.lastIndexOf(mark)).find((i) => i > PASSAGE_CHARS / 2);
    const piece = at === undefined ? stretch.replace(/(?<=.)[\ud800-\udbff]$/s, '') : stretch.slice(0, at + 1);
    pieces.push(piece.trim());
    start += piece.length;
  }
  return pieces.filter((piece) => piece !== '');
}

export function createLibrary(documents: readonly Document[]): Library {
  const passages: Passage[] = [];
  const byName = new Map<string, Passage[]>();
  for (const { name, text } of documents) {
    const own = cut(text).map((text, i, all) => ({
      id: passages.length + i,
      name,
      text,
      part: i + 1,
      parts: all.length,
    }));
    for (const passage of own) passages.push(passage);
    if (own.length > 0) byName.set(name, own);
  }
  const loosely = (name: string) => name.normalize('NFC').trim().toLowerCase().replaceAll('\\', '/');
  let index: MiniSearch<Passage> | undefined;
  return {
    passages,
    find(name) {
      if (byName.has(name)) return byName.get(name);
      const [only, other] = [...byName].filter(([known]) => loosely(known) === loosely(name));
      return other ? undefined : only?.[1];
    },
    search(query, limit) {
      if (!index) {
        index = new MiniSearch<Passage>({ fields: ['name', 'text'], tokenize: termsOf });
        index.addAll(passages);
      }
      // MiniSearch multiplies BM25 by the number of terms that match, which favours passages full of common words.
      const ranked = index.search(query).map(({ id, score, queryTerms }) => ({ id, score: score / queryTerms.length }));
      return ranked
        .sort((a, b) => b.score - a.score || a.id - b.id)
        .slice(0, limit)
        .flatMap(({ id }) => passages[id] ?? []);
    },
  };
}
