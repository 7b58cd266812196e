/** Which weights an attempt's tokens and caches came from. */
import type { Span, Trajectory } from '@temperkit/core';
import type { Recipe } from '../recipe/schema.ts';
import type { BatchRow } from '../training/stage.ts';
import type { AttemptState } from './episode.ts';

/** Infinity if nothing was sampled. */
const firstVersionOf = (spans: readonly Span[]): number =>
  Math.min(...spans.flatMap(({ versions }) => versions[0] ?? []));

/** The version that sampled an attempt's first token, or that will. */
export function startVersionOf(state: AttemptState | undefined, current: number): number {
  const { threads = [], open } = state?.recorder ?? {};
  return Math.min(current, firstVersionOf([...threads, ...(open ? [open] : [])].map(({ span }) => span)));
}

export function provenanceOf(span: Span, { spans }: Trajectory, { cache }: Recipe['rollouts']): Omit<BatchRow, 'row'> {
  return { versions: span.versions, keptCacheSince: cache === 'keep' ? firstVersionOf(spans) : undefined };
}
