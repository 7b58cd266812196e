/** What the reference operations are written with. */
import { at } from '@temperkit/core';
import type { Tensor2D } from '@tensorflow/tfjs-core';
import * as tf from '@tensorflow/tfjs-core';
import type { Norm, Traced } from './ops.ts';
import type { ReferenceWeight } from './reference-weight.ts';

/** Runs a formula of some inputs and weights, and differentiates it with tfjs's own gradients. */
export function traced(inputs: Tensor2D[], weights: ReferenceWeight[], formula: () => tf.Tensor): Traced {
  return {
    output: tf.tidy(() => formula() as Tensor2D),
    backward(dy) {
      const learning = weights.filter((weight) => weight.trainable);
      const variables = [...inputs, ...learning.map((weight) => weight.inference)];
      if (variables.length === 0) return [];
      const gradients = tf.tidy(() =>
        tf
          .grads(formula)(variables, dy)
          .map((gradient) => tf.clone(gradient as Tensor2D)),
      );
      for (const [index, weight] of learning.entries()) weight.addGradient(at(gradients, inputs.length + index));
      return gradients.slice(0, inputs.length);
    },
  };
}

export const columns = (x: Tensor2D, start: number, count: number): Tensor2D => tf.slice(x, [0, start], [-1, count]);

/** A product with one-hot rows: unlike `gather`, it has a gradient on every backend. */
export function pickRows(x: Tensor2D, rows: Int32Array): Tensor2D {
  const picks = new Float32Array(rows.length * x.shape[0]);
  for (const [index, row] of rows.entries()) picks[index * x.shape[0] + row] = 1;
  return tf.matMul(tf.tensor2d(picks, [rows.length, x.shape[0]]), x);
}

export function normalize(x: Tensor2D, gain: Tensor2D, { epsilon, gainOffset = 0 }: Norm): Tensor2D {
  const slices = tf.reshape(x, [-1, gain.size]);
  const scale = tf.rsqrt(tf.add(tf.mean(tf.square(slices), 1, true), epsilon));
  return tf.reshape(tf.mul(tf.mul(slices, scale), tf.add(gain, gainOffset)), x.shape);
}
