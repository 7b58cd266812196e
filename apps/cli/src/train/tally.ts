/** How often each value of a column occurs, and whether those values are labels. */
import { classKey } from '@temperkit/data';

/** Beyond these a column is taken to hold free text. */
const [MOST_LABELS, LONGEST_LABEL] = [200, 60];
/** Labels recur: on average, each has at least this many rows. */
const LEAST_ROWS_PER_LABEL = 3;

export class Tally {
  /** The values that are not empty, and those of them that have a word, or several. */
  filled = 0;
  words = 0;
  phrases = 0;
  /** In bytes, which bounds tokens. */
  longest = 0;
  readonly #counts = new Map<string, number>();

  add(value: string): void {
    const key = classKey(value);
    if (key === '') return;
    this.filled++;
    this.words += Number(/\p{L}{2}/u.test(key));
    // Chinese and Japanese put no spaces between words.
    this.phrases += Number(/\p{L}\P{L}* \P{L}*\p{L}|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Thai}]{4}/u.test(key));
    this.longest = Math.max(this.longest, Buffer.byteLength(value));
    if (this.#counts.size <= MOST_LABELS) this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
  }

  has(value: string): boolean {
    return this.#counts.has(classKey(value));
  }

  /** The values and their counts, commonest first, if they are few, short and recurring. */
  get labels(): [label: string, count: number][] | undefined {
    const counts = [...this.#counts];
    const areFew = counts.length <= Math.min(MOST_LABELS, this.filled / LEAST_ROWS_PER_LABEL);
    if (counts.length === 0 || !areFew || counts.some(([label]) => label.length > LONGEST_LABEL)) return undefined;
    return counts.sort(([, a], [, b]) => b - a);
  }
}
