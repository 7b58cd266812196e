import type { Activation, LayerCache, Traced, Weight } from './operands.ts';

/** A short causal convolution of each column alone. `taps` has, for each column, its weights, the oldest first. */
export interface ConvolutionOps {
  /** It keeps every token's input, so that it can go back to any length. */
  createCache(width: number, saved?: Float32Array): LayerCache;
  /** A token reads its ancestors. `parents` names the token before each, or is -1. */
  convolve(x: Activation, taps: Weight, parents: Int32Array): Traced;
  /** Feeds `counts[i]` rows to `caches[i]`, in order. */
  cachedConvolve(x: Activation, taps: Weight, caches: readonly LayerCache[], counts: readonly number[]): Activation;
}
