/** Arithmetic on whole matrices that live on the host. */
import type { Ops } from '../ops/ops.ts';
import { Tape } from '../tape.ts';

/** a × bᵀ, where the rows of both have `columns` values. */
export function timesTransposed(ops: Ops, a: Float32Array, b: Float32Array, columns: number): Float32Array {
  const rows = b.length / columns;
  const { productInF32 } = ops;
  if (productInF32) {
    return Tape.with(ops, 'keep', (tape) => {
      const upload = (values: Float32Array) => tape.constant(ops.upload(values, values.length / columns, columns));
      return tape.constant(productInF32(upload(a), upload(b))).dataSync<'float32'>();
    });
  }
  const weight = ops.createWeight({ kind: 'matrix', rows, columns, precision: 'f32', trainable: false });
  try {
    weight.write('master', 0, b);
    return Tape.with(ops, 'keep', (tape) => {
      const x = tape.constant(ops.upload(a, a.length / columns, columns));
      return tape.record(ops.linear(x, weight), x).dataSync<'float32'>();
    });
  } finally {
    weight.dispose();
  }
}

/** to += factor × from */
export function addScaled(to: Float32Array, from: Float32Array, factor: number): Float32Array {
  for (let i = 0; i < to.length; i++) to[i] = (to[i] ?? 0) + factor * (from[i] ?? 0);
  return to;
}

/** Multiplies each entry by the factors of its row and of its column. */
function scaleBothWays(matrix: Float32Array, factors: Float32Array): Float32Array {
  const size = factors.length;
  for (const [row, factor] of factors.entries()) {
    for (let i = 0; i < size; i++) matrix[row * size + i] = (matrix[row * size + i] ?? 0) * factor * (factors[i] ?? 0);
  }
  return matrix;
}

/**
 * The inverse of a symmetric matrix that, scaled to a diagonal of ones, has no eigenvalue below `least`.
 * Newton's iteration is all products, so it runs on the device. Each step is centred on the eigenvalues that remain possible.
 */
export function inverse(ops: Ops, matrix: Float32Array, size: number, least: number): Float32Array {
  const factors = Float32Array.from({ length: size }, (_, i) => (matrix[i * size + i] ?? 0) ** -0.5);
  const scaled = scaleBothWays(matrix.slice(), factors);
  const guess = new Float32Array(size * size);
  for (let i = 0; i < size; i++) guess[i * size + i] = 1;
  let squares = 0;
  for (let i = 0; i < scaled.length; i++) squares += (scaled[i] ?? 0) ** 2;
  for (let [low, high] = [least, Math.sqrt(squares)]; low < 0.9999 * high; ) {
    const centre = 2 / (low + high);
    const twice = timesTransposed(ops, timesTransposed(ops, guess, scaled, size), guess, size);
    // Both triangles take the mean of the two, since the step would double any difference between them.
    for (let row = 0; row < size; row++) {
      for (let column = 0; column <= row; column++) {
        const [lower, upper] = [row * size + column, column * size + row];
        const mean = ((twice[lower] ?? 0) + (twice[upper] ?? 0)) / 2;
        guess[lower] = guess[upper] = centre * (2 * (guess[lower] ?? 0) - centre * mean);
      }
    }
    [low, high] = [centre ** 2 * low * high, 1];
  }
  return scaleBothWays(guess, factors);
}
