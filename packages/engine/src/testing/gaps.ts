/** For arithmetic in bf16, where a largest gap says little. */
import { at, sum } from '@temperkit/core';

export const meanGap = (a: ArrayLike<number>, b: ArrayLike<number>): number =>
  sum(Array.from(a, (value, index) => Math.abs(value - at(b, index)))) / b.length;

/** As a share of the expected vector's length. */
export function relativeDistance(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  const squares = (values: number[]): number => sum(values.map((value) => value * value));
  return Math.sqrt(squares(Array.from(actual, (value, i) => value - at(expected, i))) / squares(Array.from(expected)));
}
