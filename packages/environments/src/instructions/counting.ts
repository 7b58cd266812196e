/** Counts of words and sentences. The sentence rules stand in for the trained splitter that IFEval uses. */

export const countMatches = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** Runs of letters and digits, so "don't" is two. A combining mark stays with its letter. */
export const countWords = (text: string): number => countMatches(text, /[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*/gu);

export const isUpperCase = (text: string): boolean => /\p{Lu}/u.test(text) && !/[\p{Ll}\p{Lt}]/u.test(text);
export const isLowerCase = (text: string): boolean => /\p{Ll}/u.test(text) && !/[\p{Lu}\p{Lt}]/u.test(text);

/** A hyphenated word is one, and a contraction is two. */
export function countCapitalWords(text: string): number {
  return text.split(/[\s,;:!?()[\]{}<>"“”‘’*&#$%@]+|--|\.{2,}|'(?=(?:s|m|d|t|ll|re|ve)\b)/i).filter(isUpperCase).length;
}

const ABBREVIATION = /^(?:mrs?|ms|dr|prof|st|jr|sr|vs|inc|ltd|co|corp|gen|sen|rep|lt|col|ft|[ap]\.m|u\.[sk]|d\.c)$/i;
const CLOSERS = /["'”’)\]}*]/;

function endsSentence(word: string, next: string): boolean {
  let end = word.length;
  while (CLOSERS.test(word[end - 1] ?? '')) end--;
  const mark = word[end - 1] ?? '';
  if (mark !== '.') return /[!?।؟]/.test(mark);
  const stem = word.slice(0, end - 1).replace(/^["'“‘([{*]+/, '');
  if (stem.endsWith('.') || ABBREVIATION.test(stem)) return false;
  if (/^\p{L}$/u.test(stem)) return !/^\p{L}/u.test(next);
  return !(/^\d[\d,.-]*$/.test(stem) && /^\p{Ll}/u.test(next));
}

export function countSentences(text: string): number {
  const words = text.replace(/[。！？]+/g, '! ').match(/\S+/g) ?? [];
  return words.filter((word, i) => i === words.length - 1 || endsSentence(word, words[i + 1] ?? '')).length;
}
