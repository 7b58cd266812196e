/** Multiple choice: the options join the prompt under letters, and the answer becomes a letter. */
import { InputError, type Json } from '@temperkit/core';
import { decoded, isList, isObject } from './exact-json.ts';

export interface Options {
  texts: string[];
  /** What the file calls each option, where that is not simply its letter. */
  labels?: string[];
}

/** The ways of naming the right option. */
const STYLES = ['label', 'text', 'fromZero', 'fromOne'] as const;
export type AnswerStyle = (typeof STYLES)[number];

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
const LETTERED = /^\s*\(?([A-Za-z]) ?[.):]\s*/;
const PYTHON_STRING = /'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"/gs;

const isScalar = (value: Json): boolean => typeof value !== 'object';
const plain = (text: string): string => text.trim().toLowerCase().replace(/\s+/g, ' ');

/** A list in a table's cell: as pandas and NumPy print one, or with an option on each line. */
function listInText(text: string): string[] | undefined {
  if (!/^\[[\s,]*\]$/.test(text.trim().replace(PYTHON_STRING, ''))) {
    return text.trim().includes('\n') ? text.trim().split(/\n+/) : undefined;
  }
  const unescaped = (_: string, character: string): string => ({ n: '\n', t: '\t' })[character] ?? character;
  return [...text.matchAll(PYTHON_STRING)].map(([, a, b]) => (a ?? b ?? '').replace(/\\([\\'"nt])/g, unescaped));
}

function labeled(pairs: readonly (readonly [Json | undefined, Json | undefined])[]): Options | undefined {
  const filled = pairs.filter(([, text]) => text !== null && text !== '');
  if (!filled.every(([label, text]) => isScalar(label ?? null) && isScalar(text ?? null))) return undefined;
  return { labels: filled.map(([label]) => String(label)), texts: filled.map(([, text]) => String(text)) };
}

/** The options in one column, or `undefined` if it holds something else. */
export function readOptions(column: Json): Options | undefined {
  const value = typeof column === 'string' ? (decoded(column) ?? listInText(column)) : column;
  if (isObject(value)) {
    const { text, label } = value;
    if (isList(text) && isList(label)) return labeled(text.map((each, index) => [label[index], each]));
    const entries = Object.entries(value).sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }));
    return entries.every(([key]) => /^(?:[a-z]|\d\d?)$/i.test(key)) ? labeled(entries) : undefined;
  }
  if (!isList(value)) return undefined;
  if (value.length > 0 && value.every(isObject)) {
    return labeled(value.map((each, index) => [each.label ?? each.key ?? LETTERS[index], each.text ?? each.value]));
  }
  const filled = value.slice(0, value.findLastIndex((each) => each !== null && each !== '') + 1);
  if (!filled.every(isScalar)) return undefined;
  const texts = filled.map(String);
  const hasLetters = texts.every((text, index) => LETTERED.exec(text)?.[1]?.toUpperCase() === LETTERS[index]);
  return { texts: hasLetters ? texts.map((text) => text.replace(LETTERED, '')) : texts };
}

/** Options that have a column each. An answer of 2 means the column `option2`, if there is one. */
export function optionsInColumns(columns: readonly (readonly [name: string, text: string])[]): Options | undefined {
  return labeled(columns.map(([name, text], index) => [/\d+$/.exec(name)?.[0] ?? LETTERS[index], text]));
}

function readings({ texts, labels }: Options, answer: string): Map<AnswerStyle, number> {
  const bare = plain(answer).replace(/^\(?(\w+)[.)]?$/, '$1');
  const number = /^\d+(?:\.0+)?$/.test(answer.trim()) ? Number(answer) : Number.NaN;
  const letter = LETTERED.exec(answer)?.[1] ?? '';
  const isSpelledOut = (text: string, index: number): boolean =>
    plain(labels?.[index] ?? LETTERS.charAt(index)) === plain(letter) &&
    plain(answer.replace(LETTERED, '')) === plain(text);
  const label = [
    labels?.map(plain).indexOf(bare) ?? -1,
    /^[a-z]$/.test(bare) && !labels?.some((each) => /[a-z]/i.test(each)) ? LETTERS.indexOf(bare.toUpperCase()) : -1,
    texts.findIndex(isSpelledOut),
  ].find((index) => index >= 0);
  const exact = texts.findIndex((text) => text.trim() === answer.trim());
  const text = exact >= 0 ? exact : texts.findIndex((each) => plain(each) === plain(answer));
  const found = { label: label ?? -1, text, fromZero: number, fromOne: number - 1 };
  return new Map(
    STYLES.flatMap((style) => (found[style] >= 0 && found[style] < texts.length ? [[style, found[style]]] : [])),
  );
}

/** The styles that explain the most rows. One row alone may not show whether `2` is an index or an option's text. */
export function inferStyles(rows: readonly { options: Options; answer: string }[]): AnswerStyle[] {
  const all = rows.map(({ options, answer }) => readings(options, answer));
  const counts = STYLES.map((style) => all.filter((found) => found.has(style)).length);
  const best = STYLES.filter((_, index) => counts[index] === Math.max(...counts));
  // The file's own labels outrank a position, and positions count from 0 unless the rows show otherwise.
  const position = best.includes('label') ? undefined : best.find((style) => style.startsWith('from'));
  return best.filter((style) => !style.startsWith('from') || style === position);
}

/** The letters of the options that `answer` may name, given the file's styles. */
export function lettersFor(options: Options, answer: string, styles: readonly AnswerStyle[]): string[] {
  const found = readings(options, answer);
  const under = (some: readonly AnswerStyle[]): number[] => some.flatMap((style) => found.get(style) ?? []);
  const hasBase = styles.some((style) => style.startsWith('from'));
  const usual = under(styles);
  const indices = usual.length > 0 ? usual : under(['label', 'text', ...(hasBase ? [] : ['fromZero' as const])]);
  return [...new Set(indices)].map((index) => LETTERS.charAt(index));
}

/** The question with its options, unless it lists them under these letters already. */
export function withOptions(question: string, { texts }: Options): string {
  if (texts.length > LETTERS.length) {
    throw new InputError(`there are ${texts.length} options, and only 26 letters. Map choices= to leave them out.`);
  }
  const squeezed = question.replace(/\s/g, '');
  const isListed = (text: string, index: number): boolean =>
    [...'.):'].some((mark) => squeezed.includes(`${LETTERS[index]}${mark}${text.replace(/\s/g, '')}`));
  if (texts.every(isListed)) return question;
  return `${question.trimEnd()}\n\n${texts.map((text, index) => `${LETTERS[index]}. ${text.trim()}`).join('\n')}`;
}
