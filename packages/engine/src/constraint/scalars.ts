/** The spellings of JSON's strings and numbers. */
import type { Pattern, Patterns } from './patterns.ts';

/** One code point inside a string: well-formed UTF-8, or an escape. Half a surrogate pair is neither. */
export function character(p: Patterns): Pattern {
  const among = (...ranges: string[]): Pattern =>
    p.anyOf(ranges.map((ends) => p.range(ends.charCodeAt(0), ends.charCodeAt(ends.length - 1))));
  const hex = among('0-9', 'a-f', 'A-F');
  const tail = p.range(0x80, 0xbf);
  return p.anyOf([
    among(' -!', '#-[', ']-\x7f'),
    p.sequence('\\', among(...'"\\/bfnrt')),
    p.sequence('\\u', among('0-9', 'a-c', 'e-f', 'A-C', 'E-F'), hex, hex, hex),
    p.sequence('\\u', among('d', 'D'), among('0-7'), hex, hex),
    p.sequence(p.range(0xc2, 0xdf), tail),
    p.sequence(among('\xe0'), p.range(0xa0, 0xbf), tail),
    p.sequence(among('\xe1-\xec', '\xee-\xef'), tail, tail),
    p.sequence(among('\xed'), p.range(0x80, 0x9f), tail),
    p.sequence(among('\xf0'), p.range(0x90, 0xbf), tail, tail),
    p.sequence(among('\xf1-\xf3'), tail, tail, tail),
    p.sequence(among('\xf4'), p.range(0x80, 0x8f), tail, tail),
  ]);
}

export interface Bounds {
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
}

/** A double tells apart all decimals of 15 digits, so a number within bounds as text is within them when parsed. */
const LARGEST = 10 ** 15 - 1;
export const MOST_DECIMALS = 9;

/** The numerals from `low` to `high`, which are equally long and have any point in the same place. */
function between(p: Patterns, low: string, high: string): Pattern {
  if (low === high) return p.text(low);
  const [first, last] = [low.charCodeAt(0), high.charCodeAt(0)];
  const [lowRest, highRest] = [low.slice(1), high.slice(1)];
  const [zeros, nines] = [lowRest.replace(/\d/g, '0'), lowRest.replace(/\d/g, '9')];
  const branch = (from: number, to: number, least: string, most: string): Pattern =>
    p.sequence(p.range(from, to), between(p, least, most));
  if (first === last || (lowRest === zeros && highRest === nines)) return branch(first, last, lowRest, highRest);
  return p.anyOf([
    branch(first, first, lowRest, nines),
    branch(first + 1, last - 1, zeros, nines),
    branch(last, last, zeros, highRest),
  ]);
}

/** From `low` to `high` units of the last decimal place, with no sign. */
function magnitudes(p: Patterns, low: number, high: number, decimals: number): Pattern {
  const numeral = (units: number): string => {
    const digits = String(units).padStart(decimals + 1, '0');
    return decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
  };
  const widths: Pattern[] = [];
  for (let from = low; from <= high; ) {
    const to = Math.min(high, Number('9'.repeat(Math.max(String(from).length, decimals + 1))));
    widths.push(between(p, numeral(from), numeral(to)));
    from = to + 1;
  }
  return p.anyOf(widths);
}

/** The least count of units that passes a test which, once passed, stays passed. One over `LARGEST` if none does. */
function leastUnits(passes: (units: number) => boolean): number {
  let [fails, found] = [-LARGEST - 1, LARGEST + 1];
  while (found - fails > 1) {
    const middle = Math.floor((fails + found) / 2);
    if (passes(middle)) found = middle;
    else fails = middle;
  }
  return found;
}

/** Numbers within the bounds, with no exponent. */
export function number(p: Patterns, bounds: Bounds, mostDecimals: number): Pattern {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = bounds;
  return p.anyOf(
    Array.from({ length: mostDecimals + 1 }, (_, decimals) => {
      const parsed = (units: number): number => Number(`${units}e-${decimals}`);
      const low = leastUnits((units) => parsed(units) >= minimum && parsed(units) > exclusiveMinimum);
      const high = leastUnits((units) => parsed(units) > maximum || parsed(units) >= exclusiveMaximum) - 1;
      const negative = p.sequence('-', magnitudes(p, Math.max(1, -high), -low, decimals));
      return p.anyOf([negative, magnitudes(p, Math.max(0, low), high, decimals)]);
    }),
  );
}
