import type { Score } from '../src/report.ts';

export const percent = (share: number, decimals = 0): string => `${(100 * share).toFixed(decimals)}%`;
export const decimal = (value: number | null | undefined, decimals = 2): string => value?.toFixed(decimals) ?? '–';
export const signed = (value: number): string => `${value < 0 ? '−' : '+'}${Math.abs(value).toFixed(2)}`;
const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
/** At most a few characters, as an axis has room for. */
export const compact = (value: number): string =>
  value !== 0 && Math.abs(value) < 0.001 ? Number(value.toPrecision(2)).toExponential() : short.format(value);

export function duration(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const modelName = ({ model }: Pick<Score, 'model'>): string => model.replace('-', ' ');

export const distinct = <T>(values: readonly T[]): T[] => [...new Set(values)];
