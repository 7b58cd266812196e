/** Whole numbers that a double cannot hold are kept exact. */
export type Value = number | bigint;

export interface Numeral {
  /** NaN where the text has the form of a number but states none, as in `1/0`. */
  value: Value;
  start: number;
  end: number;
}

const SCALES: Readonly<Record<string, number>> = { thousand: 1e3, million: 1e6, billion: 1e9, trillion: 1e12 };
const THOUSANDS = '[,\\u00a0\\u2009\\u202f]';

const NUMERAL = new RegExp(
  [
    // A dash after a value is a subtraction or a range, not a sign.
    '(?:(?<![\\p{sc=Latin}\\d)%-])(?<sign>-)\\p{Sc}?|(?<![\\p{sc=Latin}\\d]|\\d\\.))',
    '(?:(?:(?<whole>\\d+) )?(?<numerator>\\d+) ?/ ?(?<denominator>\\d+)(?!\\.?\\d)',
    `|(?<decimal>(?:(?:\\d{1,3}(?:${THOUSANDS}\\d{3})+(?!\\d)|\\d+)(?:\\.\\d+)?|(?<!\\.)\\.\\d+)(?:e[+-]?\\d+)?))`,
    `(?: (?<scale>${Object.keys(SCALES).join('|')})\\b)?`,
  ].join(''),
  'giu',
);

function magnitude({ whole, numerator, denominator, decimal, scale }: Record<string, string | undefined>): Value {
  const factor = SCALES[scale?.toLowerCase() ?? ''] ?? 1;
  if (decimal === undefined) {
    const fraction = Number(numerator) / Number(denominator);
    // "12/4" is a division that was never carried out. Accepting it would reward skipping the last step.
    if (Number.isInteger(fraction) && Number(denominator) !== 1) return Number.NaN;
    return (Number(whole ?? 0) + fraction) * factor;
  }
  const digits = decimal.replace(new RegExp(THOUSANDS, 'g'), '').replace(/\.0+$/, '');
  const isLong = factor === 1 && /^\d+$/.test(digits) && !Number.isSafeInteger(Number(digits));
  return isLong ? BigInt(digits) : Number(digits) * factor;
}

/** Every number in a `plainText`, in order. */
export function findNumerals(text: string): Numeral[] {
  return Array.from(text.matchAll(NUMERAL), ({ 0: written, index, groups = {} }) => {
    const size = magnitude(groups);
    const value = size === Number.POSITIVE_INFINITY ? Number.NaN : size;
    return { value: groups.sign ? -value : value, start: index, end: index + written.length };
  });
}

/** Whole numbers must be equal. Others may differ by the rounding error of a double, and by no more. */
export function isSameValue(a: Value, b: Value): boolean {
  const isWhole = (value: Value): boolean => typeof value === 'bigint' || Number.isInteger(value);
  if (isWhole(a) && isWhole(b)) return BigInt(a) === BigInt(b);
  const [x, y] = [Number(a), Number(b)];
  return Math.abs(x - y) <= 1e-12 * Math.min(Math.abs(x), Math.abs(y)) && Number.isFinite(x);
}
