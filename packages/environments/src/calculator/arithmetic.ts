/** Arithmetic on exact fractions, by recursive descent. The text is never run as code, and no number outgrows a bound. */
import { InputError } from '@temperkit/core';
import Fraction from 'fraction.js';

const MAX_LENGTH = 1000;
const MAX_DIGITS = 300;
const TOO_LARGE = 10n ** BigInt(MAX_DIGITS);
const SHOWN_DIGITS = 15;
const TOKEN = /(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d*)?(?:e[-+]?\d+)?|\.\d+(?:e[-+]?\d+)?|[a-z]+|\*\*|\S/g;
const SPELLINGS: Record<string, string> = { '×': '*', '·': '*', x: '*', '÷': '/', '−': '-', '**': '^' };

export const SYNTAX = 'numbers, + - * / ^, mod, % after a number, brackets, sqrt(), abs(), floor(), ceil() and round()';

const tooLarge = () => new InputError(`A number has over ${MAX_DIGITS} digits.`);

function bounded(value: Fraction): Fraction {
  if (value.n >= TOO_LARGE || value.d >= TOO_LARGE) throw tooLarge();
  return value;
}

function nonZero(value: Fraction): Fraction {
  if (value.n === 0n) throw new InputError('That divides by zero.');
  return value;
}

function wholePower(base: Fraction, exponent: Fraction): Fraction {
  // Checked first, since computing 9^9^9 would block the thread.
  const bits = BigInt((base.n | base.d).toString(2).length - 1);
  if (bits * exponent.n > 4 * MAX_DIGITS) throw tooLarge();
  const power = new Fraction((base.s * base.n) ** exponent.n, base.d ** exponent.n);
  return bounded(exponent.s < 0n ? nonZero(power).inverse() : power);
}

function literal(text: string): Fraction {
  const [mantissa = '', exponent = '0'] = text.replaceAll(',', '').split('e');
  const [whole = '', decimals = ''] = mantissa.split('.');
  const scale = wholePower(new Fraction(10), new Fraction(BigInt(exponent) - BigInt(decimals.length)));
  return bounded(scale.mul(BigInt(whole + decimals)));
}

function evaluate(tokens: readonly string[]): { value: Fraction; isExact: boolean } {
  let position = 0;
  let isExact = true;
  const take = (...wanted: string[]) => (wanted.includes(tokens[position] ?? '') ? tokens[position++] : undefined);

  function unexpected(): InputError {
    const token = tokens[position];
    return new InputError(
      `${token ? `"${token}" is not expected there` : 'The expression ends early'}. Use ${SYNTAX}.`,
    );
  }

  function power(base: Fraction, exponent: Fraction): Fraction {
    if (exponent.d === 1n) return wholePower(base, exponent);
    if (base.s < 0n) throw new InputError('A negative number has no such root.');
    const near = (exponent.s < 0n ? nonZero(base) : base).valueOf() ** exponent.valueOf();
    if (!Number.isFinite(near)) throw tooLarge();
    const root = literal(near.toPrecision(SHOWN_DIGITS));
    isExact &&= exponent.n <= 4n && exponent.d <= 4n && root.pow(exponent.d).equals(base.pow(exponent.s * exponent.n));
    return root;
  }

  const functions = new Map<string, (value: Fraction) => Fraction>([
    ['sqrt', (value) => power(value, new Fraction(1, 2))],
    ['abs', (value) => value.abs()],
    ['floor', (value) => value.floor()],
    ['ceil', (value) => value.ceil()],
    ['round', (value) => value.abs().round().mul(value.s)],
  ]);

  function atom(): Fraction {
    take('$', '€', '£');
    const token = tokens[position] ?? '';
    if (/^\.?\d/.test(token)) return literal(take(token) ?? '');
    const apply = functions.get(token);
    if (apply) position++;
    if (!take('(')) throw unexpected();
    const value = sum();
    if (!take(')')) throw unexpected();
    return apply ? apply(value) : value;
  }

  function factor(): Fraction {
    const sign = take('-', '+');
    if (sign) return sign === '-' ? factor().neg() : factor();
    let value = atom();
    // Before an operand, % is the remainder.
    if (!/^[\d.(]/.test(tokens[position + 1] ?? '') && take('%')) value = bounded(value.div(100));
    return take('^') ? power(value, factor()) : value;
  }

  function product(): Fraction {
    let value = factor();
    for (;;) {
      const operator = take('*', '/', 'mod', '%');
      if (!operator) return value;
      const right = operator === '*' ? factor() : nonZero(factor());
      if (operator === '*') value = bounded(value.mul(right));
      else value = bounded(operator === '/' ? value.div(right) : value.sub(value.div(right).floor().mul(right)));
    }
  }

  function sum(): Fraction {
    let value = product();
    for (let sign = take('+', '-'); sign; sign = take('+', '-')) {
      value = bounded(sign === '+' ? value.add(product()) : value.sub(product()));
    }
    return value;
  }

  const value = sum();
  take('=');
  if (position < tokens.length) throw unexpected();
  return { value, isExact };
}

/** The value of an expression: `0.3`, `1/3 ≈ 0.333333333333333`, or after an inexact root `≈ 1.41421356237`. */
export function calculate(expression: string): string {
  if (expression.length > MAX_LENGTH) throw new InputError(`The expression has over ${MAX_LENGTH} characters.`);
  const tokens = expression.toLowerCase().match(TOKEN) ?? [];
  const { value, isExact } = evaluate(tokens.map((token) => (token.length <= 2 && SPELLINGS[token]) || token));
  const rounded = (digits: number) => Number(value.valueOf().toPrecision(digits));
  if (!isExact) return `≈ ${rounded(SHOWN_DIGITS - 3)}`;
  const isShortDecimal = 10n ** BigInt(SHOWN_DIGITS) % value.d === 0n;
  return isShortDecimal ? value.toString(SHOWN_DIGITS) : `${value.toFraction()} ≈ ${rounded(SHOWN_DIGITS)}`;
}
