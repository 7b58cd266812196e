/** What the reference operations are written with. */
import { at } from '@temperkit/core';
import type { Tensor2D } from '@tensorflow/tfjs-core';
import * as tf from '@tensorflow/tfjs-core';
import type { Attention, Heads, Norm, Traced } from './ops.ts';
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

/** In its tanh form. */
export function gelu(x: Tensor2D): Tensor2D {
  const inner = tf.mul(tf.add(x, tf.mul(tf.mul(tf.square(x), x), 0.044715)), Math.sqrt(2 / Math.PI));
  return tf.mul(tf.div(x, 2), tf.add(tf.tanh(inner), 1));
}

/** `mask` [queries, keys] is added to the scores. */
export function attend(queries: Tensor2D, keysAndValues: Tensor2D, heads: Attention, mask: Tensor2D): Tensor2D {
  const { keys, size, scale = 1 / Math.sqrt(size) } = heads;
  const outputs = Array.from({ length: heads.queries }, (_, head) => {
    const shared = Math.floor(head / (heads.queries / keys));
    const scores = tf.matMul(
      columns(queries, head * size, size),
      columns(keysAndValues, shared * size, size),
      false,
      true,
    );
    const weights = tf.softmax(tf.add(tf.mul(scores, scale), mask));
    return tf.matMul<Tensor2D>(weights, columns(keysAndValues, (keys + shared) * size, size));
  });
  return tf.concat(outputs, 1);
}

export function splitQueries(qkv: Tensor2D, { queries, keys, size }: Heads): [Tensor2D, Tensor2D] {
  return [columns(qkv, 0, queries * size), columns(qkv, queries * size, 2 * keys * size)];
}
