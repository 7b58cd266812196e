/** Rewrites the LaTeX and Markdown in and around numbers, so that each number is one run of plain characters. */
import { UNIT_SYMBOL } from './units.ts';

const SUPERSCRIPTS = '⁰¹²³⁴⁵⁶⁷⁸⁹';
const TEXT_COMMAND = /(\d?)\\(?:text(?:bf|it|rm|normal)?|math(?:rm|bf|it)|mbox|operatorname)\s*\{([^{}]*)\}/g;
/** An argument of one digit needs no braces: `\frac12`. */
const FRACTION = /(?:(\d) ?)?\\[dt]?frac *(?:\{ *(-?\d+) *\}|(\d)) *(?:\{ *(\d+) *\}|(\d))/g;
const POWER_OF_TEN =
  /(?<=\d) *(?:[×x*·]|\\times|\\cdot) *10(?:\^(?:[{(] *([+-]?\d+) *[})]|([+-]?\d+))|(⁻?[⁰¹²³⁴-⁹]+))/g;
const UNIT_POWER = new RegExp(
  `(?<=(?<!\\p{L})(?:${UNIT_SYMBOL}|units?|feet|inch(?:es)?|\\p{L}*met(?:er|re)s?|miles?|yards?))\\$?\\^(?:\\{-?[1-3]\\}|-?[1-3](?!\\d))`,
  'gu',
);
/** The number of a heading or a step, which counts nothing. */
const ORDINAL = /^#+ +\d+(?:\.\d+)*[.):] +(?=\p{L})|^[#* ]*Step \d+\b/gimu;

function withoutTextCommands(text: string): string {
  const unwrap = (_: string, digit: string, inner: string) =>
    digit + (digit && /^\p{L}/u.test(inner) ? ' ' : '') + inner;
  // Twice, for bold type within text.
  return text.replace(TEXT_COMMAND, unwrap).replace(TEXT_COMMAND, unwrap);
}

const plainDigits = (raised: string): string =>
  raised.replace(/./g, (digit) => (digit === '⁻' ? '-' : String(SUPERSCRIPTS.indexOf(digit))));

/** Boxes are kept. */
export function plainText(text: string): string {
  return withoutTextCommands(text)
    .replace(/[−–]/g, '-')
    .replace(/[０-９．－]/g, (wide) => wide.normalize('NFKC'))
    .replaceAll('{,}', ',')
    .replace(/\\fbox\b/g, '\\boxed')
    .replace(/\\[ ;:]|\\q?quad\b|(?<=\d)(?:~|\\,(?!\d))/g, ' ')
    .replace(/\\([$%])/g, '$1')
    .replace(/\\[,!()[\]]|\\(?:displaystyle|left|right)\b|(?<!\d)\*\*|\*\*(?!\d)|`/g, '')
    .replace(FRACTION, (_, whole, top, topDigit, bottom, bottomDigit) => {
      return `${whole ? `${whole} ` : ''}${top ?? topDigit}/${bottom ?? bottomDigit}`;
    })
    .replace(/(\.\d*)\\(?:overline|bar) *(?:\{(\d{1,40})\}|(\d))/g, (_, start, digits, digit) => {
      return start + (digits ?? digit).repeat(17);
    })
    .replace(POWER_OF_TEN, (_, braced, bare, raised) => `e${braced ?? bare ?? plainDigits(raised)}`)
    .replace(UNIT_POWER, '²')
    .replace(/\^(?:\{\\circ\}|\\circ)|\\degree\b/g, '°')
    .replace(/((?:[{=$]|\bis|\banswer:|<answer>) *-) +(?=\p{Sc}?\.?\d)/giu, '$1')
    .replace(ORDINAL, '');
}
