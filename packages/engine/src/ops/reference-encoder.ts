import type { Tensor2D } from '@tensorflow/tfjs-core';
import * as tf from '@tensorflow/tfjs-core';
import type { EncoderOps } from './encoder-ops.ts';
import type { Heads } from './ops.ts';
import { attend, gelu, normalize, splitQueries } from './reference-formulas.ts';
import type { ReferenceWeight } from './reference-weight.ts';

export class ReferenceEncoder implements EncoderOps {
  layerNorm(x: Tensor2D, gain: ReferenceWeight, bias: ReferenceWeight, epsilon: number): Tensor2D {
    return tf.tidy(() =>
      tf.add(normalize(tf.sub(x, tf.mean(x, 1, true)), gain.inference, { epsilon }), bias.inference),
    );
  }

  gelu(x: Tensor2D): Tensor2D {
    return tf.tidy(() => gelu(x));
  }

  fullAttention(qkv: Tensor2D, heads: Heads): Tensor2D {
    return tf.tidy(() => attend(...splitQueries(qkv, heads), heads, tf.zeros([1, 1])));
  }
}
