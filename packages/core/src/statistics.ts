export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** 0 for no values. */
export const mean = (values: readonly number[]): number => sum(values) / Math.max(values.length, 1);

/** The mean of the values that are not `null`: an ungraded attempt is left out, never counted as 0. */
export const gradedMean = (rewards: readonly (number | null)[]): number => mean(rewards.filter((r) => r !== null));

export const shareOf = <T>(items: readonly T[], test: (item: T) => boolean): number =>
  items.filter(test).length / Math.max(items.length, 1);
