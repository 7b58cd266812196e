import { createHash } from 'node:crypto';
import type { TrainingSpan } from '@temperkit/chat';
import { mediaKey, mediaOf } from '@temperkit/core';
import { sftRow } from '@temperkit/rl';
import { inEpochs, type RowSource } from '@temperkit/trainer';
import type { SftSpan } from '../../data/spans.ts';

type Span = TrainingSpan | SftSpan;

/** Copied, since sending a view to another thread would send all the rows that it lies among. */
export const copyOf = ({ tokens, media, mask }: Span): TrainingSpan => ({
  tokens: [...tokens],
  ...mediaOf({ media }),
  mask: [...mask],
});

/** Rows that imitate these spans. Those of a bundle share a batch, where their prompt is computed once. */
export function supervisedRows(bundles: readonly Span[][], batchSize: number, seed: number): RowSource {
  const epochs = inEpochs(bundles, batchSize, seed);
  return {
    async next(step) {
      const { items, epoch } = epochs.at(step);
      return { rows: items.map((span) => sftRow(copyOf(span))), metrics: { epoch } };
    },
  };
}

const promptLength = ({ mask }: Span): number => mask.indexOf(1);

export function bundleByPrompt<T extends Span>(spans: readonly T[]): T[][] {
  const bundles = new Map<string, T[]>();
  for (const span of spans) {
    const prompt = createHash('sha256')
      .update(new Int32Array(span.tokens.slice(0, promptLength(span))))
      .update(mediaKey(mediaOf(span, promptLength(span))).join())
      .digest('base64');
    const bundle = bundles.get(prompt) ?? [];
    bundles.set(prompt, bundle);
    bundle.push(span);
  }
  return [...bundles.values()];
}
