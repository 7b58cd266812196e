import { at, createRandom, deriveSeed, randomInt } from '@temperkit/core';

const FEWEST_DIGITS = 2;
const MOST_DIGITS = 6;

/** The last digit of the total after each addition. */
function totals(digits: readonly number[]): number[] {
  let total = at(digits, 0);
  return digits.slice(1).map((digit) => {
    total = (total + digit) % 10;
    return total;
  });
}

const working = (digits: readonly number[]): string =>
  at(digits, 0) +
  totals(digits)
    .map((total, i) => `+${at(digits, i + 1)}=${total}`)
    .join('');

const shorthand = (digits: readonly number[]): string => working(digits).replace(/\D/g, '');

/**
 * Ways to think about 3+8+5, from short to long: not at all, `38156`, `3+8=1+5=6`, and `3+8=1+5=6;38156`.
 *
 * A model this small cannot add many digits at a glance, so RL has something to find, and budgets something to trade.
 */
const STYLES: readonly ((digits: readonly number[]) => string)[] = [
  () => '',
  shorthand,
  working,
  (digits) => `${working(digits)};${shorthand(digits)}`,
];

const toTask = (digits: readonly number[]) => ({ prompt: digits.join('+'), answer: String(totals(digits).at(-1)) });

/** Sums of a few digits, modulo 10. No validation or test sum is in the other files, in any order of its digits. */
export function digitSums(sizes: { demonstrations: number; train: number; validation: number; test: number }) {
  const random = createRandom(deriveSeed('digit-sums'));
  const draw = (fewest: number) =>
    Array.from({ length: randomInt(random, fewest, MOST_DIGITS) }, () => randomInt(random, 0, 9));
  const heldOut = new Set<string>();
  const keyOf = (digits: readonly number[]) => digits.toSorted().join('');
  const take = (count: number, { holdOut }: { holdOut: boolean }): number[][] => {
    const sums: number[][] = [];
    while (sums.length < count) {
      // The shortest sums are so few that they are all needed to learn the table.
      const digits = draw(holdOut ? FEWEST_DIGITS + 2 : FEWEST_DIGITS);
      if (heldOut.has(keyOf(digits))) continue;
      if (holdOut) heldOut.add(keyOf(digits));
      sums.push(digits);
    }
    return sums;
  };
  const test = take(sizes.test, { holdOut: true }).map(toTask);
  const validation = take(sizes.validation, { holdOut: true }).map(toTask);
  const train = take(sizes.train, { holdOut: false }).map(toTask);
  const demonstrations = take(sizes.demonstrations, { holdOut: false }).map((digits, index) => {
    const { prompt, answer } = toTask(digits);
    return { prompt, completion: `<think>${at(STYLES, index % STYLES.length)(digits)}</think>${answer}` };
  });
  return { demonstrations, train, validation, test };
}
