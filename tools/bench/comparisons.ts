import type { Comparison } from './comparison.ts';

/** They run in this order, after the workloads. */
export const COMPARISONS: readonly Comparison[] = [];
