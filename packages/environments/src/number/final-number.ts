/**
 * Finds the one number that a reply commits to.
 *
 * The choice never depends on the right answer, so a reply gains nothing by holding more numbers. A number that is
 * one of several alternatives, or a term of an unfinished sum, is no answer at all.
 */
import { findNumerals, isSameValue, type Numeral, type Value } from './numerals.ts';
import { isUnit, UNIT_SYMBOL } from './units.ts';

type Range = [start: number, end: number];

/** Group 1 of each is the marked text. */
const TAG = /<answer>((?:[^<]|<(?!\/?answer>))*)<\/answer>/dgi;
const HASHES = /#### *([-$.\d].*)/dg;
const PHRASE = /\banswer(?: is\b:?| ?[:=])\s*((?:[^.!?\n]|\.(?=\d))*)/dgi;

/** What may stand between two numbers without saying anything: boxes, brackets, currency signs. */
const DECORATION = /\\boxed|<\/?answer>|[{}()[\]%\p{Sc}]/gu;
const ALTERNATIVE =
  /^[\s,;|]*(?:(?:and|to|maybe|perhaps)\s+)?$|^[\s,]*(?:\p{L}+[\s,]+)?or\s+(?:(?:maybe|perhaps)\s+)?(?:\p{L} ?= ?)?$/iu;
const UNCERTAIN = /^[\s,]*(?:\p{L}+[\s,]+)?(?:or\s+)?(?:maybe|perhaps)\s+$/iu;
const OPERATOR = /^ *(?:[-+*/×÷^x]|\*\*|\\times|\\cdot|\\div) *$|^[:.]$/;

const FUNCTION = '(?:sqrt|log|ln|exp|sin|cos|tan)';
const RELATION = '(?:(?<![-=]|[a-z]{2}|^|\\n)>=?|<(?![a-z/]{2})=?|[≤≥≠±]|\\\\(?:[lg]eq?|[lg]t|neq?|pm)\\b)';
const ARITHMETIC = '(?:[-+*×÷·]|\\\\(?:times|cdot|div)\\b)';
const VARIABLE = `(?<![\\p{L}'’])[b-zπ](?![\\p{L}'’])`;
/** Text that makes the number beside it a part of an expression, a bound or a denial. */
const CHANGED_BY_PREFIX = new RegExp(
  `(?:\\bnot +|n't +|\\bat (?:least|most) +|\\b${FUNCTION} ?[{([]?|frac\\{|[}\\]]\\{|[√/]|[_^]\\{?|` +
    `(?:${RELATION}|(?:${VARIABLE}|\\\\pi|\\}) ?${ARITHMETIC}) *)\\p{Sc}?$`,
  'iu',
);
const CHANGED_BY_SUFFIX = new RegExp(
  `^(?: ?(?:\\\\(?:pi|frac|${FUNCTION})|[π√]|${RELATION})|[_^²³¼½¾(]|\\.\\d|/(?!${UNIT_SYMBOL})${VARIABLE}|` +
    ` ?${ARITHMETIC} ?(?:${VARIABLE}|[\\\\√])| [<>] |(?!(?:${UNIT_SYMBOL}|st|nd|rd|th)\\b)[a-z]{1,2}(?![a-z]))`,
  'u',
);

function lastRange(text: string, mark: RegExp): Range | undefined {
  return [...text.matchAll(mark)].at(-1)?.indices?.[1];
}

function gap(text: string, left: Numeral, right: Numeral): string {
  return text.slice(left.end, right.start).replace(DECORATION, '');
}

function isAloneOnLine(text: string, { start, end }: Numeral): boolean {
  const line = `${text.slice(0, start).split('\n').at(-1)}${text.slice(end).split('\n', 1)[0]}`;
  return !/[\p{L}\d=]/u.test(line.replace(DECORATION, ''));
}

/** "3 days, or 72 hours" says one thing twice. */
function isRestated(text: string, left: Numeral, right: Numeral): boolean {
  const [first, second] = [left, right].map(({ end }) => /^ (?!or\b)\p{L}+?(?=s?\b)/u.exec(text.slice(end))?.[0]);
  return Boolean(first && second) && first !== second && /, or $/.test(gap(text, left, right));
}

/** Whether two neighbours are items of one list, or terms of one sum. */
function areJoined(text: string, left: Numeral | undefined, right: Numeral | undefined): boolean {
  if (!left || !right) return false;
  const between = gap(text, left, right);
  if (OPERATOR.test(between)) return true;
  if (isSameValue(left.value, right.value) || between.length > 40 || isRestated(text, left, right)) return false;
  if (/^\s*\n[\s*-]*$/.test(between)) return isAloneOnLine(text, left) && isAloneOnLine(text, right);
  return ALTERNATIVE.test(between);
}

/** The answer within a marked range: the number that opens it, worked through any sum; in prose, the last number. */
function pickWithin(text: string, numerals: Numeral[], [start, end]: Range): Numeral | undefined {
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

/** What each closed `\boxed{…}` holds, at any depth of braces. */
function boxesIn(text: string): Range[] {
  const boxes: Range[] = [];
  const open: (number | undefined)[] = [];
  for (const { 0: token, index } of text.matchAll(/\\boxed\s*\{|[{}]/g)) {
    if (token !== '}') open.push(token === '{' ? undefined : index + token.length);
    const start = token === '}' ? open.pop() : undefined;
    if (start !== undefined) boxes.push([start, index]);
  }
  return boxes;
}

/** The value of a text that is one number, with at most a currency sign and a unit. */
function wholeNumber(text: string): Value | undefined {
  const [numeral] = findNumerals(text);
  if (!numeral || Number.isNaN(numeral.value)) return undefined;
  const isBare = /^[\s+\p{Sc}]*$/u.test(text.slice(0, numeral.start)) && isUnit(text.slice(numeral.end));
  return isBare ? numeral.value : undefined;
}

/** The last `#### 7`. Markdown's headings open in the same way, but have a title or a section under them. */
function hashedRange(text: string): Range | undefined {
  const range = lastRange(text, HASHES);
  if (!range) return undefined;
  const [line, rest] = [text.slice(...range), text.slice(range[1])];
  if (rest.trim() === '') return range;
  const isHeading = wholeNumber(line) === undefined || /\d +\p{Lu}\p{Ll}/u.test(line) || lastRange(rest, PHRASE);
  return isHeading ? undefined : range;
}

/** The working round a box says nothing against it. Another box does, and so does a plain "or 6". */
function boxedNumber(text: string, boxes: Range[], [start, end]: Range): Value | undefined {
  const value = wholeNumber(text.slice(start, end).replace(/^\s*\p{L} ?=|^\s*\{(.*)\}\s*$/u, '$1'));
  const numerals = findNumerals(text);
  const index = numerals.findIndex((numeral) => numeral.start >= start);
  const [before, picked, after] = [numerals[index - 1], numerals[index], numerals[index + 1]];
  if (value === undefined || !picked) return undefined;
  const isRival = (other: Numeral | undefined): boolean => {
    if (!other || isSameValue(other.value, value)) return false;
    const [left, right] = other === before ? [other, picked] : [picked, other];
    if (boxes.some(([from, to]) => other.start >= from && other.end <= to)) return areJoined(text, left, right);
    const isPlain =
      /(?:^|\p{L}:? |\n)\$?$/u.test(text.slice(Math.max(0, other.start - 4), other.start)) &&
      /^[-\d.,]+\$?(?:\.|\s*$| or )/.test(text.slice(other.start));
    const between = gap(text, left, right);
    return UNCERTAIN.test(between) || (isPlain && between.trim() === 'or');
  };
  return isRival(before) || isRival(after) ? undefined : value;
}

/** The final answer of a `plainText`: the last marked number, else the one after "the answer is", else the last. */
export function finalNumber(text: string): Value | undefined {
  const boxes = boxesIn(text);
  const box = boxes.at(-1);
  if (box) return boxedNumber(text, boxes, box);
  const numerals = findNumerals(text);
  const marked = lastRange(text, TAG) ?? hashedRange(text);
  const phrase = lastRange(text, PHRASE);
  const picked = marked
    ? pickWithin(text, numerals, marked)
    : ((phrase && pickWithin(text, numerals, phrase)) ?? numerals.at(-1));
  if (!picked || Number.isNaN(picked.value)) return undefined;
  const index = numerals.indexOf(picked);
  const isHedged = areJoined(text, numerals[index - 1], picked) || areJoined(text, picked, numerals[index + 1]);
  const isChanged =
    CHANGED_BY_PREFIX.test(text.slice(Math.max(0, picked.start - 16), picked.start)) ||
    CHANGED_BY_SUFFIX.test(text.slice(picked.end));
  return isHedged || isChanged ? undefined : picked.value;
}

/**
 * The number that a task's own answer states: alone, or marked, with at most a currency sign and a unit.
 * Stricter than for a reply, since reading `(5)`, `3x + y` or `Apollo 11` as a number would train on a wrong answer.
 */
export function statedNumber(text: string): Value | undefined {
  return wholeNumber(text.slice(...(boxesIn(text).at(-1) ?? lastRange(text, TAG) ?? hashedRange(text) ?? [])));
}
