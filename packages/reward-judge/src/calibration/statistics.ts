export interface Share {
  /** `null` where there is nothing to count. */
  rate: number | null;
  ci95: [number, number];
  n: number;
}

const Z = 1.959963984540054;

/** With Wilson's interval, which stays within [0, 1] and has width at 0 and at 1. */
export function shareOf(hits: number, n: number): Share {
  if (n === 0) return { rate: null, ci95: [0, 1], n };
  const center = (hits + Z ** 2 / 2) / (n + Z ** 2);
  const half = (Z * Math.sqrt((hits * (n - hits)) / n + Z ** 2 / 4)) / (n + Z ** 2);
  return { rate: hits / n, ci95: [hits === 0 ? 0 : center - half, hits === n ? 1 : center + half], n };
}

export function shareWhere<T>(items: readonly T[], test: (item: T) => boolean): Share {
  return shareOf(items.filter(test).length, items.length);
}

/** Cohen's kappa: agreement beyond what the two raters' habits would give by chance. `null` where that is certain. */
export function cohensKappa<T>(ratings: readonly (readonly [T, T])[]): number | null {
  const count = (test: (rating: readonly [T, T]) => boolean): number => ratings.filter(test).length;
  const n = ratings.length;
  let chance = 0;
  for (const value of new Set(ratings.flat())) chance += count(([a]) => a === value) * count(([, b]) => b === value);
  return chance === n * n ? null : (n * count(([a, b]) => a === b) - chance) / (n * n - chance);
}
