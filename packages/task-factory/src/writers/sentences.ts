/** Sentences and words by rule, for languages that have spaces and capitals. */

export interface Word {
  text: string;
  start: number;
  end: number;
}

export interface Sentence {
  text: string;
  words: Word[];
}

/** The words `[from, to)` of a sentence. */
export interface Span {
  sentence: Sentence;
  from: number;
  to: number;
}

/** A stop after an initial or a short title, as in "Dr.", ends nothing. Nor does a line break inside a paragraph. */
const BREAK = /(?<=[.!?])(?<!(?<!\p{L})(?:\p{L}|\p{Lu}\p{Ll}|Mrs)\.)\s+(?=[\p{Lu}"“])|\n\s*\n|\n\s*(?:[-*|>]|\d+\.)\s/u;
const NOT_PROSE = /^```[\s\S]*?(?:^```|(?![\s\S]))|^#+ .*$/gm;

export const wordsOf = (text: string): Word[] =>
  Array.from(text.matchAll(/[\p{L}\p{M}\p{N}]+/gu), ({ 0: word, index }) => ({
    text: word,
    start: index,
    end: index + word.length,
  }));

export function sentencesOf(text: string): Sentence[] {
  return text
    .replace(NOT_PROSE, '\n')
    .replace(/\[([^\][]*)\]\([^()]*\)/g, '$1')
    .split(BREAK)
    .map((piece) => piece.replace(/\s+/g, ' ').trim())
    .map((piece) => ({ text: piece, words: wordsOf(piece) }));
}

export const isCapitalized = (word?: Word): boolean => word !== undefined && /^\p{Lu}/u.test(word.text);

/** The text before a span, the span's own, and the text after it. */
export function around({ sentence: { text, words }, from, to }: Span): [before: string, own: string, after: string] {
  const [start, end] = [words[from]?.start, words[to - 1]?.end];
  return [text.slice(0, start), text.slice(start, end), text.slice(end)];
}

const JOINER = `(?:[ -]+|['’] ?)(?:(?:of|of the|de|de la|del|der|di|da|du|van|von|y|al|ibn|bin)[ -]+)?`;
const NAME_BEFORE = new RegExp(String.raw`(?:\p{Lu}[\p{L}\p{M}]*|\p{Lu}\p{Ll}?\.)${JOINER}$`, 'u');
const NAME_AFTER = new RegExp(String.raw`^(?:(?:${JOINER}| the )\p{Lu}|,? (?:Jr|Sr)\b|,? \d+(?:st|nd|rd|th)\b|-)`, 'u');

/** Whether a span is only part of a name, as "Henry Ford" is of "Henry Ford II". */
export function isPartOfName(span: Span): boolean {
  const [before, , after] = around(span);
  return NAME_BEFORE.test(before) || NAME_AFTER.test(after);
}

/** A span's sentence with `mark` in its place, cut to `left` and `right` words on either side. */
export function excerpt({ sentence: { text, words }, from, to }: Span, mark: string, left: number, right: number) {
  const [first, last] = [from - left, to + right - 1];
  const before = text.slice(first > 0 ? words[first]?.start : 0, words[from]?.start);
  const after = text.slice(words[to - 1]?.end, last < words.length - 1 ? words[last]?.end : undefined);
  const whole = `${first > 0 ? '… ' : ''}${before}${mark}${after}${last < words.length - 1 ? ' …' : ''}`;
  return whole.replace(/[“”]/g, '"');
}
