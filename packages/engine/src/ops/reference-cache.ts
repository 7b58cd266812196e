import * as tf from '@tensorflow/tfjs-core';
import type { LayerCache } from './ops.ts';

/** What a layer keeps of each token, as one row. The array is never written to, so forks share it. */
export class ReferenceCache implements LayerCache {
  readonly #width: number;
  #values: Float32Array;

  constructor(width: number, values: Float32Array = new Float32Array()) {
    this.#width = width;
    this.#values = values;
  }

  get length(): number {
    return this.#values.length / this.#width;
  }

  get footprint(): number {
    return this.length;
  }

  /** Appends rows, and returns all of them. */
  append(rows: tf.Tensor2D): tf.Tensor2D {
    const values = new Float32Array(this.#values.length + rows.size);
    values.set(this.#values);
    values.set(rows.dataSync(), this.#values.length);
    this.#values = values;
    return tf.tensor2d(values, [this.length, this.#width]);
  }

  fork(): ReferenceCache {
    return new ReferenceCache(this.#width, this.#values);
  }

  reach(length: number): number {
    return Math.min(length, this.length);
  }

  truncate(length: number): void {
    this.#values = this.#values.subarray(0, length * this.#width);
  }

  save(): Float32Array {
    return this.#values.slice();
  }

  dispose(): void {
    this.truncate(0);
  }
}
