import { at } from '@temperkit/core';
import type { Tensor2D } from '@tensorflow/tfjs-core';
import * as tf from '@tensorflow/tfjs-core';
import type { ConvolutionOps } from './convolution-ops.ts';
import type { Traced } from './ops.ts';
import { ReferenceCache } from './reference-cache.ts';
import { traced } from './reference-formulas.ts';
import type { ReferenceWeight } from './reference-weight.ts';

/** For the rows from `first` on. A product with a matrix of ones fetches each tap. */
export function convolve(x: Tensor2D, taps: Tensor2D, parents: Int32Array, first = 0): Tensor2D {
  const [rows, width] = x.shape;
  const weights = tf.transpose(tf.reshape<tf.Rank.R2>(taps, [width, -1]));
  let sources = Array.from({ length: rows - first }, (_, row) => first + row);
  let sum: Tensor2D = tf.zeros([sources.length, width]);
  for (let tap = weights.shape[0] - 1; tap >= 0; tap--) {
    const picks = new Float32Array(sources.length * rows);
    for (const [row, source] of sources.entries()) if (source >= 0) picks[row * rows + source] = 1;
    const inputs = tf.matMul(tf.tensor2d(picks, [sources.length, rows]), x);
    sum = tf.add(sum, tf.mul(inputs, tf.slice(weights, [tap, 0], [1, -1])));
    sources = sources.map((source) => parents[source] ?? -1);
  }
  return sum;
}

export class ReferenceConvolution implements ConvolutionOps {
  createCache(width: number, saved?: Float32Array): ReferenceCache {
    return new ReferenceCache(width, saved?.slice());
  }

  convolve(x: Tensor2D, taps: ReferenceWeight, parents: Int32Array): Traced {
    return traced([x], [taps], () => convolve(x, taps.inference, parents));
  }

  cachedConvolve(
    x: Tensor2D,
    taps: ReferenceWeight,
    caches: readonly ReferenceCache[],
    counts: readonly number[],
  ): Tensor2D {
    return tf.tidy(() => {
      const outputs = tf.split<Tensor2D>(x, [...counts], 0).map((rows, index) => {
        const all = at(caches, index).append(rows);
        const chain = new Int32Array(all.shape[0]).map((_, row) => row - 1);
        return convolve(all, taps.inference, chain, chain.length - rows.shape[0]);
      });
      return tf.concat(outputs, 0);
    });
  }
}
