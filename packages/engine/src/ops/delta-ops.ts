import type { Activation, LayerCache, Traced, Weight } from './operands.ts';

export interface DeltaShape {
  heads: number;
  /** Of a head's keys and values alike. */
  size: number;
  /** The width of the short convolution. */
  taps: number;
}

export interface DeltaLayer<W extends Weight = Weight> extends DeltaShape {
  /** A decay's log is floor × sigmoid(rate × forget). Without a floor it is −rate × softplus(forget). */
  floor?: number;
  /** Of the output's norm. */
  epsilon: number;
  /** For each column of the queries, keys and values, its taps, the oldest first. */
  convolution: W;
  /** Where heads share their queries and keys: for each head of all three, its block of `size` columns in `convolution`. */
  convolutionBlocks?: Int32Array;
  /** The log of each head's rate. */
  logRates: W;
  gain: W;
}

/** A row of `qkvb` is its queries, keys and values before the convolution, then a write strength for each head. */
export type DeltaInputs = readonly [qkvb: Activation, forget: Activation, gate: Activation];

/**
 * Kimi Delta Attention, of which Gated DeltaNet is a special case. For each head, q, k and v are SiLU of a causal convolution, q and k are scaled to the lengths
 * 1/√size and 1, and β is the sigmoid of the write strength. Then, token by token:
 *
 *     S ← diag(decay) S;   S ← S + β k (v − Sᵀk)ᵀ;   output = sigmoid(gate) × RMSNorm(Sᵀq)
 */
export interface DeltaOps {
  createCache(shape: DeltaShape, saved?: Float32Array): LayerCache;
  /** A token's state follows from its parent's. `parents` names the token before each, or is -1. */
  attention(inputs: DeltaInputs, layer: DeltaLayer, parents: Int32Array): Traced;
  /** Feeds `counts[i]` rows to `caches[i]`, in order. */
  cachedAttention(
    inputs: DeltaInputs,
    layer: DeltaLayer,
    caches: readonly LayerCache[],
    counts: readonly number[],
  ): Activation;
}

/** How many tokens lie between a cache's checkpoints: so many that a token costs half of what keys and values would. */
export const checkpointInterval = ({ size }: DeltaShape): number => 16 * Math.ceil(size / 16);

/** What a token costs in a long cache, in floats. */
export function deltaCacheFloats(shape: DeltaShape): number {
  const { heads, size, taps } = shape;
  return (heads * size * (size + 3 * taps)) / checkpointInterval(shape);
}
