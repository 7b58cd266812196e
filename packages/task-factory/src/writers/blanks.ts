/** The years, numbers and names of a sentence that can be asked for, and the words to show round each. */
import { around, isCapitalized, isPartOfName, type Sentence, type Span } from './sentences.ts';

export interface Blank extends Span {
  type: 'year' | 'number' | 'name';
}

const MONTH = /^(?:January|February|March|April|May|June|July|August|September|October|November|December)$/;
const MAX_CONTEXT_WORDS = 8;

function numberAt(sentence: Sentence, from: number): Blank | undefined {
  const span = { sentence, from, to: from + 1 };
  const [before, own, after] = around(span);
  // A piece of 1,500, 3.25, 10:30 or 1990-91 is not a number.
  if (!/^\d{2,4}$/.test(own) || /\d[-.,:/]$/.test(before) || /^[-.,:/]\d/.test(after)) return undefined;
  if (/^(?:1\d|20)\d\d$/.test(own)) return { ...span, type: 'year' };
  const isDay = [from - 1, from + 1].some((index) => MONTH.test(sentence.words[index]?.text ?? ''));
  return isDay ? undefined : { ...span, type: 'number' };
}

/** A run of capitalised words. One alone counts only after "in", where it is a place and not an adjective. */
function nameAt(sentence: Sentence, from: number): Blank | undefined {
  const { text, words } = sentence;
  let to = from;
  while (isCapitalized(words[to]) && (to === from || text.slice(words[to - 1]?.end, words[to]?.start) === ' ')) to++;
  const span = { sentence, from, to };
  const own = words.slice(from, to);
  const previous = words[from - 1]?.text ?? '';
  if (own.length < (previous === 'in' ? 1 : 2) || /^(?:an?)?$/.test(previous)) return undefined;
  const isWhole = own.every((word) => word.text.length > 2 && !MONTH.test(word.text)) && !isPartOfName(span);
  return isWhole ? { ...span, type: 'name' } : undefined;
}

export const blanksIn = (sentence: Sentence): Blank[] =>
  sentence.words.flatMap((_, index) => numberAt(sentence, index) ?? nameAt(sentence, index) ?? []);

/**
 * How many words to show on each side: as many as `allows`, which is asked about all that would then be shown.
 * Returns nothing if they are too few to say where the blank starts and ends.
 */
export function contextOf({ sentence: { words }, from, to }: Span, allows: (shown: readonly string[]) => boolean) {
  const shown: string[] = [];
  const widen = (index: number): boolean => {
    const word = words[index]?.text;
    return word !== undefined && allows([...shown, word]) && shown.push(word) > 0;
  };
  let [left, right] = [0, 0];
  for (let round = 0; round < MAX_CONTEXT_WORDS; round++) {
    if (left === round && widen(from - left - 1)) left++;
    if (right === round && widen(to + right)) right++;
  }
  return left >= 2 && left + right >= 4 && (right > 0 || to === words.length) ? { left, right } : undefined;
}
