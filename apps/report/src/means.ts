import { sum } from '@temperkit/core';
import type { Point } from './report.ts';

/** Over the points that have the metric. With none it is NaN, which fails every comparison. */
export function meanOf(points: readonly Point[], metric: string): number {
  const values = points.flatMap((point) => point[metric] ?? []);
  return sum(values) / values.length;
}
