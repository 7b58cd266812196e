import type { Comparison } from './comparison.ts';
import { specDecode } from './spec-decode.ts';

/** They run in this order, after the workloads. */
export const COMPARISONS: readonly Comparison[] = [specDecode];
