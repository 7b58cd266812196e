import { InputError } from './errors.ts';

/** `values[index]`, for an index that must exist. */
export function at<T>(values: ArrayLike<T>, index: number): T {
  const value = values[index];
  if (value === undefined) throw new RangeError(`index ${index} is outside an array of ${values.length}`);
  return value;
}

/** The indices at which a mask is set, in order. */
export function maskedPositions(mask: ArrayLike<number>): number[] {
  const positions: number[] = [];
  for (let i = 0; i < mask.length; i++) if (mask[i]) positions.push(i);
  return positions;
}

/** How many leading values two sequences share. */
export function commonPrefixLength(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const limit = Math.min(a.length, b.length);
  let length = 0;
  while (length < limit && a[length] === b[length]) length++;
  return length;
}

/** The length of arrays that run in parallel. If they differ, the error names `caller` and each length. */
export function sharedLength(caller: string, arrays: Readonly<Record<string, ArrayLike<unknown>>>): number {
  const entries = Object.entries(arrays);
  const length = entries[0]?.[1].length ?? 0;
  if (entries.every(([, values]) => values.length === length)) return length;
  const found = entries.map(([name, values]) => `${name} has ${values.length}`).join(', ');
  throw new InputError(`${caller}: the arrays need one value per token, but ${found}.`);
}
