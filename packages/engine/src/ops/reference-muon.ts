import * as tf from '@tensorflow/tfjs-core';

const ITERATIONS = 5;
const [A, B, C] = [3.4445, -4.775, 2.0315];

/**
 * Muon's direction for one block: the same singular vectors, with Newton-Schulz iteration taking the singular values to
 * about 1. It is then scaled to a root mean square of 0.2, about that of AdamW's.
 */
export function orthogonalized(block: Float32Array, columns: number): Float32Array {
  const rows = block.length / columns;
  const shortSideFirst = (x: tf.Tensor2D): tf.Tensor2D => (rows > columns ? tf.transpose(x) : x);
  return tf.tidy(() => {
    const given = shortSideFirst(tf.tensor2d(block, [rows, columns]));
    let x: tf.Tensor2D = tf.div(given, tf.maximum(tf.sqrt(tf.sum(tf.square(given))), 1e-7));
    for (let iteration = 0; iteration < ITERATIONS; iteration++) {
      const gram = tf.matMul(x, x, false, true);
      x = tf.add(tf.mul(x, A), tf.matMul(tf.add(tf.mul(gram, B), tf.mul(tf.matMul(gram, gram), C)), x));
    }
    return tf.mul(shortSideFirst(x), 0.2 * Math.sqrt(Math.max(rows, columns))).dataSync<'float32'>();
  });
}
