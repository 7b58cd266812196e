import type { BufferHandle as B } from './arguments.ts';

/** `weights` is [width, taps], the oldest tap first. */
export type ConvolutionArguments = [width: number, taps: number, weights: B];

/** A short causal convolution of each feature alone. */
export interface ConvolutionMethods {
  convolve(...args: [...ConvolutionArguments, parents: Int32Array, y: B, x: B]): void;
  /** Sets `dx`, and adds into `dWeights` (optional). */
  convolveGrad(...args: [...ConvolutionArguments, parents: Int32Array, dx: B, dWeights: B, dy: B, x: B]): void;
  /** As `cachedAttention` is to `attention`. A page holds 16 rows of `x`. */
  cachedConvolve(...args: [...ConvolutionArguments, lengths: Int32Array, pages: Float64Array, y: B, x: B]): void;
}
