import { at } from '@temperkit/core';
import { DEFAULT_SCALE_RULE, dequantize, fakeQuantize, type Quantized, type ScaleRule } from '@temperkit/qat-mxfp4';
import * as tf from '@tensorflow/tfjs-core';
import { roundToBf16 } from '../dtypes.ts';
import { isBlockPrecision, roundActivations, roundWeights } from './block-rounding.ts';
import type { AdamStep, MuonStep, Precision, Slot, Weight, WeightShape } from './ops.ts';
import { orthogonalized } from './reference-muon.ts';

/** A weight as plain arrays, with the optimisers written out. Its inference tensor is made on first use after a change. */
export class ReferenceWeight implements Weight {
  readonly kind: WeightShape['kind'];
  readonly rows: number;
  readonly columns: number;
  readonly precision: Precision;
  readonly scaleRule: ScaleRule;
  readonly trainable: boolean;
  readonly #arrays: Partial<Record<Slot, Float32Array>> = {};
  #inference: tf.Tensor2D | undefined;
  #gradient: tf.Tensor2D | undefined;

  constructor({ kind, rows, columns, precision, scaleRule = DEFAULT_SCALE_RULE, trainable }: WeightShape) {
    this.kind = kind;
    this.rows = rows;
    this.columns = columns;
    this.precision = precision;
    this.scaleRule = scaleRule;
    this.trainable = trainable;
  }

  get inference(): tf.Tensor2D {
    this.#inference ??= tf.keep(tf.tensor2d(this.#rounded(), [this.rows, this.columns]));
    return this.#inference;
  }

  /** The activations as a product with this weight reads them. The gradient passes straight through. */
  rounding(x: tf.Tensor2D): tf.Tensor2D {
    if (!isBlockPrecision(this.precision)) return x;
    const values = x.dataSync<'float32'>();
    const changes = roundActivations(values, this.columns).map((rounded, i) => rounded - at(values, i));
    return tf.add(x, tf.tensor2d(changes, x.shape));
  }

  /** Takes ownership of `gradient`. */
  addGradient(gradient: tf.Tensor2D): void {
    const before = this.#gradient;
    this.#gradient = tf.keep(before ? tf.add<tf.Tensor2D>(before, gradient) : gradient);
    if (before) tf.dispose([before, gradient]);
  }

  write(slot: Slot, firstRow: number, values: Float32Array): void {
    this.#array(slot).set(values, firstRow * this.columns);
    this.#forgetInference();
  }

  /** Quantising these values again, under any rule, leaves them as they are. */
  writeCodes(firstRow: number, codes: Quantized): void {
    this.write('master', firstRow, dequantize(codes));
  }

  read(slot: Slot | 'gradient', firstRow: number, rows: number): Float32Array {
    const values = slot === 'gradient' ? this.#gradientValues() : this.#array(slot);
    return values.slice(firstRow * this.columns, (firstRow + rows) * this.columns);
  }

  gradientSquares(): number {
    return this.#gradientValues().reduce((sum, value) => sum + value * value, 0);
  }

  clearGradient(): void {
    this.#gradient?.dispose();
    this.#gradient = undefined;
  }

  update(step: AdamStep | MuonStep): number {
    const before = this.#rounded();
    if ('blocks' in step) this.#muon(step);
    else this.#adamw(step);
    this.clearGradient();
    this.#forgetInference();
    if (this.kind === 'vector') return 0;
    return this.#rounded().reduce((changed, value, i) => changed + Number(value !== before[i]), 0);
  }

  dispose(): void {
    this.clearGradient();
    this.#forgetInference();
  }

  #adamw({ learningRate, betas: [beta1, beta2], epsilon, weightDecay, gradientScale, step }: AdamStep): void {
    const [master, mean, variance] = [this.#array('master'), this.#array('mean'), this.#array('variance')];
    const [correction1, correction2] = [1 - beta1 ** step, 1 - beta2 ** step];
    this.#gradientValues().forEach((sum, i) => {
      const gradient = sum * gradientScale;
      mean[i] = beta1 * at(mean, i) + (1 - beta1) * gradient;
      variance[i] = beta2 * at(variance, i) + (1 - beta2) * gradient ** 2;
      const direction = at(mean, i) / correction1 / (Math.sqrt(at(variance, i) / correction2) + epsilon);
      master[i] = at(master, i) * (1 - learningRate * weightDecay) - learningRate * direction;
    });
  }

  #muon({ learningRate, momentum, weightDecay, gradientScale, blocks }: MuonStep): void {
    const [master, mean] = [this.#array('master'), this.#array('mean')];
    const lookAhead = this.#gradientValues().map((sum, i) => {
      const share = (1 - momentum) * sum * gradientScale;
      mean[i] = momentum * at(mean, i) + share;
      return momentum * at(mean, i) + share;
    });
    let next = 0;
    for (const rows of blocks) {
      for (const direction of orthogonalized(lookAhead.slice(next, next + rows * this.columns), this.columns)) {
        master[next] = at(master, next) * (1 - learningRate * weightDecay) - learningRate * direction;
        next++;
      }
    }
  }

  #array(slot: Slot): Float32Array {
    this.#arrays[slot] ??= new Float32Array(this.rows * this.columns);
    return this.#arrays[slot];
  }

  #rounded(): Float32Array {
    const master = this.#array('master');
    if (this.precision === 'mxfp4') return fakeQuantize(master, { scaleRule: this.scaleRule, nonFinite: 'nan' });
    if (isBlockPrecision(this.precision)) return roundWeights(master, this.columns, this.precision);
    return this.precision === 'bf16' ? roundToBf16(master) : master.slice();
  }

  #gradientValues(): Float32Array {
    return this.#gradient?.dataSync<'float32'>() ?? new Float32Array(this.rows * this.columns);
  }

  #forgetInference(): void {
    this.#inference?.dispose();
    this.#inference = undefined;
  }
}
