export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** NaN for no values, which fails every comparison. */
export const mean = (values: readonly number[]): number => sum(values) / values.length;
