/** The operations in which tokens meet run over a prefix tree in training, and over caches in sampling. */
import { at } from '@temperkit/core';
import type { Activation, Attention, LayerCache, Traced } from '../../ops/ops.ts';
import type { Tape } from '../../tape.ts';
import type { Attend, Batch } from '../architecture.ts';
import type { CacheSpec } from './pieces.ts';

export interface TokenOperation {
  overTree(rows: Activation, parents: Int32Array): Traced;
  overCaches(rows: Activation, caches: readonly LayerCache[], counts: readonly number[]): Activation;
}

/** One layer's cache of each sequence. */
export function cachesAt({ caches }: Extract<Batch['context'], { caches: unknown }>, layer: number): LayerCache[] {
  return caches.map((layers) => at(layers, layer));
}

export function overTokens(
  tape: Tape,
  x: Activation,
  context: Batch['context'],
  layer: number,
  operation: TokenOperation,
): Activation {
  if ('caches' in context) return tape.constant(operation.overCaches(x, cachesAt(context, layer), context.counts));
  const run: Attend = (on, rows) => on.record(operation.overTree(rows, context.parents), rows);
  return context.intercept?.(tape, x, layer, run) ?? run(tape, x);
}

export function attend(
  tape: Tape,
  qkv: Activation,
  spec: Attention,
  context: Batch['context'],
  layer: number,
): Activation {
  const { ops } = tape;
  return overTokens(tape, qkv, context, layer, {
    overTree: (rows, parents) => ops.attention(rows, spec, parents),
    overCaches: (rows, caches, counts) => ops.cachedAttention(rows, spec, caches, counts),
  });
}

export const keysAndValues = (heads: Attention): CacheSpec => ({
  floats: 2 * heads.keys * heads.size,
  headSize: heads.size,
  create: (ops, saved) => ops.createCache(heads, saved),
});
