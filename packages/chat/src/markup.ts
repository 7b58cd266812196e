/**
 * Markup is a template's output: text in which a control token's spelling means that token.
 *
 * A message's text is escaped before the template sees it, so only the template can write a control token.
 * The escapes are Unicode noncharacters, and are themselves escaped, so every string survives.
 */

const OPEN = '\uFDD0';
const CLOSE = '\uFDD1';
const ESCAPED = new RegExp(`${OPEN}(\\d+)${CLOSE}`, 'g');

/** Put in a message to find where a template writes it. Escaped text never holds it. */
export const PROBE = '\uFDD2';

/** On either side of an image's markup. Escaped text never holds it. */
export const IMAGE_MARK = '\uFDD3';

/** Escaped text as one word, which no template respells. `HELD` matches it. */
export const hold = (escaped: string): string => `${OPEN}x${Buffer.from(escaped, 'utf16le').toString('hex')}${CLOSE}`;
export const release = (held: string): string => Buffer.from(held.slice(2, -1), 'hex').toString('utf16le');
export const HELD = `${OPEN}x[\\da-f]*${CLOSE}`;

export interface Escaper {
  escape(text: string): string;
  /** Hides the `optional` words as well, in text that is already escaped. */
  escapeOptional(escaped: string): string;
  restore(markup: string): string;
}

/** Matches and captures any of the words, the longest first. */
export function anyOf(words: readonly string[]): RegExp {
  const patterns = words.toSorted((a, b) => b.length - a.length).map((w) => w.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`(${patterns.join('|') || '(?!)'})`, 'g');
}

export function createEscaper(controls: readonly string[], optional: readonly string[] = []): Escaper {
  const always = [...controls, OPEN, CLOSE, PROBE, IMAGE_MARK];
  const words = [...always, ...optional];
  const hide = (pattern: RegExp) => (text: string) =>
    text.replace(pattern, (word) => `${OPEN}${words.indexOf(word)}${CLOSE}`);
  return {
    escape: hide(anyOf(always)),
    escapeOptional: hide(anyOf(optional)),
    restore: (markup) => markup.replace(ESCAPED, (whole, index: string) => words[Number(index)] ?? whole),
  };
}
