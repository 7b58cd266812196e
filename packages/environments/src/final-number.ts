/**
 * Finds the one number that a reply commits to.
 *
 * The choice never depends on the right answer, so a reply gains nothing by holding more numbers. A number that is
 * one of several alternatives, or a term of an unfinished sum, is no answer at all.
 */
import { findNumerals, isSameValue, type Numeral, type Value } from './numerals.ts';

/** Where a reply marks its answer, most explicit first. Group 1 is the marked text. */
const MARKS = [/\\boxed\s*\{((?:[^{}]|\{[^{}]*\})*)\}/dg, /<answer>([^<]*)<\/answer>/dgi, /#### *([-$.\d].*)/dg];
const PHRASE = /\banswer(?: is\b:?| ?[:=])\s*((?:[^.!?\n]|\.(?=\d))*)/dgi;

/** What may stand between two numbers without saying anything: boxes, brackets, currency signs. */
const DECORATION = /\\boxed|<\/?answer>|[{}()[\]%\p{Sc}]/gu;
const ALTERNATIVE =
  /^[\s,;|]*(?:(?:and|to|maybe|perhaps)\s+)?$|^[\s,]*(?:\p{L}+[\s,]+)?or\s+(?:(?:maybe|perhaps)\s+)?$/iu;
const OPERATOR = /^ *(?:[-+*/×÷^x]|\*\*|\\times|\\cdot|\\div) *$|^[:.]$/;
const CHANGED_BY_PREFIX = /(?:\bnot +|n't +|\\sqrt\{?|frac\{|\}\{|[√/]|\^\{?|±|\\pm *)\p{Sc}?$/iu;
const CHANGED_BY_SUFFIX = /^(?: ?(?:\\pi|π|\\sqrt|√)|[\^²³¼½¾]|\.\d)/;
const UNIT = /^(?:\s?[%\p{Sc}]|\s?°[CF]?|(?:\s[\p{L}/]+)+[²³]?)?\s?\.?$/u;

function lastRange(text: string, mark: RegExp): [number, number] | undefined {
  return [...text.matchAll(mark)].at(-1)?.indices?.[1];
}

function gap(text: string, left: Numeral, right: Numeral): string {
  return text.slice(left.end, right.start).replace(DECORATION, '');
}

function isAloneOnLine(text: string, { start, end }: Numeral): boolean {
  const line = `${text.slice(0, start).split('\n').at(-1)}${text.slice(end).split('\n', 1)[0]}`;
  return !/[\p{L}\d=]/u.test(line.replace(DECORATION, ''));
}

/** Whether two neighbours are items of one list, or terms of one sum. */
function areJoined(text: string, left: Numeral | undefined, right: Numeral | undefined): boolean {
  if (!left || !right) return false;
  const between = gap(text, left, right);
  if (OPERATOR.test(between)) return true;
  if (isSameValue(left.value, right.value) || between.length > 40) return false;
  if (/^\s*\n[\s*-]*$/.test(between)) return isAloneOnLine(text, left) && isAloneOnLine(text, right);
  return ALTERNATIVE.test(between);
}

/** The answer within a marked range: the number that opens it, worked through any sum; in prose, the last number. */
function pickWithin(text: string, numerals: Numeral[], [start, end]: [number, number]): Numeral | undefined {
  const inside = numerals.filter((numeral) => numeral.start >= start && numeral.start < end);
  let [picked] = inside;
  if (!picked || /\p{L}/u.test(text.slice(start, picked.start))) return inside.at(-1);
  for (const next of inside.slice(1)) {
    const between = gap(text, picked, next);
    if (!OPERATOR.test(between) && between.trim() !== '=') break;
    picked = next;
  }
  return picked;
}

function markedRange(text: string): [number, number] | undefined {
  return MARKS.map((mark) => lastRange(text, mark)).find((range) => range !== undefined);
}

/** The final answer of a `plainText`: the last marked number, else the one after "the answer is", else the last. */
export function finalNumber(text: string): Value | undefined {
  const numerals = findNumerals(text);
  const marked = markedRange(text);
  const phrase = lastRange(text, PHRASE);
  const picked = marked
    ? pickWithin(text, numerals, marked)
    : ((phrase && pickWithin(text, numerals, phrase)) ?? numerals.at(-1));
  if (!picked || Number.isNaN(picked.value)) return undefined;
  const index = numerals.indexOf(picked);
  const isHedged = areJoined(text, numerals[index - 1], picked) || areJoined(text, picked, numerals[index + 1]);
  const isChanged =
    CHANGED_BY_PREFIX.test(text.slice(Math.max(0, picked.start - 12), picked.start)) ||
    CHANGED_BY_SUFFIX.test(text.slice(picked.end));
  return isHedged || isChanged ? undefined : picked.value;
}

/**
 * The number that a task's own answer states: alone, or marked, with at most a currency sign and a unit.
 * Stricter than for a reply, since reading `(5)`, `3x + y` or `Apollo 11` as a number would train on a wrong answer.
 */
export function statedNumber(text: string): Value | undefined {
  const stated = text.slice(...(markedRange(text) ?? []));
  const [numeral] = findNumerals(stated);
  if (!numeral || Number.isNaN(numeral.value)) return undefined;
  const isBare =
    /^[\s+\p{Sc}]*$/u.test(stated.slice(0, numeral.start)) && UNIT.test(stated.slice(numeral.end).trimEnd());
  return isBare ? numeral.value : undefined;
}
