import type { Point } from './report.ts';

export const mean = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / values.length;

/** Over the points that have the metric. With none it is NaN, which fails every comparison. */
export const meanOf = (points: readonly Point[], metric: string): number =>
  mean(points.flatMap((point) => point[metric] ?? []));
