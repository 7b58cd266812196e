import { TemperkitError } from '@temperkit/core';
import {
  type BufferHandle,
  type Device,
  type MatrixArguments,
  PRECISION,
  type PrecisionCode,
  SCALE_RULE,
} from '@temperkit/native';
import { DEFAULT_SCALE_RULE, type Quantized, type ScaleRule } from '@temperkit/qat-mxfp4';
import type { AdamStep, MuonStep, Precision, Slot, Weight, WeightShape } from './ops.ts';

export function adamSettings({
  learningRate,
  betas,
  epsilon,
  weightDecay,
  gradientScale,
  step,
}: AdamStep): Float32Array {
  const corrections = betas.map((beta) => 1 - beta ** step);
  return Float32Array.of(learningRate, ...betas, epsilon, weightDecay, gradientScale, ...corrections);
}

/** A matrix's inference copy is packed for the kernels. A vector is used as it is, and is its own master. */
export class NativeWeight implements Weight {
  readonly kind: WeightShape['kind'];
  readonly rows: number;
  readonly columns: number;
  readonly precision: Precision;
  readonly scaleRule: ScaleRule;
  readonly trainable: boolean;
  readonly inference: BufferHandle;
  readonly matrix: MatrixArguments;
  protected readonly device: Device;
  readonly #buffers: Partial<Record<Slot | 'gradient', BufferHandle>> = {};

  constructor(
    device: Device,
    { kind, rows, columns, precision, scaleRule = DEFAULT_SCALE_RULE, trainable }: WeightShape,
    code: PrecisionCode = PRECISION[precision],
  ) {
    this.device = device;
    this.kind = kind;
    this.rows = rows;
    this.columns = columns;
    this.precision = precision;
    this.scaleRule = scaleRule;
    this.trainable = trainable;
    const floats = kind === 'vector' ? columns : device.packedFloats(code, rows, columns);
    this.inference = device.allocate(floats);
    this.matrix = [this.inference, code, rows, columns];
    if (kind === 'vector') this.#buffers.master = this.inference;
  }

  /** Where backward kernels add, or 0 for a frozen weight. */
  get gradient(): BufferHandle {
    return this.trainable ? this.buffer('gradient') : 0;
  }

  write(slot: Slot, firstRow: number, values: Float32Array): void {
    const device = this.device;
    if (this.trainable || this.kind === 'vector') device.write(firstRow * this.columns, values, this.buffer(slot));
    if (slot !== 'master' || this.kind === 'vector') return;
    this.staged(values, (staging) => this.#refresh(firstRow, values.length / this.columns, staging));
  }

  writeCodes(firstRow: number, { packed, scales }: Quantized): void {
    this.device.writeCodes(...this.matrix, firstRow, (2 * packed.length) / this.columns, packed, scales);
  }

  read(slot: Slot | 'gradient', firstRow: number, rows: number): Float32Array {
    const values = new Float32Array(rows * this.columns);
    this.device.read(firstRow * this.columns, values, this.buffer(slot));
    return values;
  }

  gradientSquares(): number {
    return this.device.sumOfSquares(this.rows * this.columns, this.gradient);
  }

  clearGradient(): void {
    if (this.#buffers.gradient) this.device.zero(this.rows * this.columns, this.#buffers.gradient);
  }

  update(step: AdamStep | MuonStep): number {
    const master = this.buffer('master');
    if ('blocks' in step) this.muon(step, master);
    else {
      const state = [master, this.buffer('mean'), this.buffer('variance'), this.gradient] as const;
      this.device.adamw(this.rows * this.columns, adamSettings(step), ...state);
    }
    return this.kind === 'matrix' ? this.#refresh(0, this.rows, master) : 0;
  }

  dispose(): void {
    for (const buffer of new Set([this.inference, ...Object.values(this.#buffers)])) this.device.release(buffer);
  }

  /** Packs rows of masters for inference. Returns how many inference values changed. */
  #refresh(firstRow: number, rows: number, masters: BufferHandle): number {
    if (this.precision !== 'mxfp4') return this.device.pack(...this.matrix, firstRow, rows, masters);
    return this.device.quantize(...this.matrix, firstRow, rows, SCALE_RULE[this.scaleRule], masters);
  }

  protected muon(
    { learningRate, momentum, weightDecay, gradientScale, blocks }: MuonStep,
    masters: BufferHandle,
  ): void {
    const settings = Float32Array.of(learningRate, momentum, weightDecay, gradientScale);
    this.device.muon(this.rows, this.columns, blocks, settings, masters, this.buffer('mean'), this.gradient);
  }

  /** Calls `work` with a buffer that holds these values, or has room for so many. */
  protected staged<T>(values: Float32Array | number, work: (staging: BufferHandle) => T): T {
    const staging = this.device.allocate(typeof values === 'number' ? values : values.length);
    try {
      if (typeof values !== 'number') this.device.write(0, values, staging);
      return work(staging);
    } finally {
      this.device.release(staging);
    }
  }

  protected has(slot: Slot): boolean {
    return slot in this.#buffers;
  }

  /** Buffers start as zeros on first use, so a model that never steps pays for no optimiser. */
  protected buffer(slot: Slot | 'gradient', floats = this.rows * this.columns): BufferHandle {
    const known = this.#buffers[slot];
    if (known) return known;
    if (!this.trainable) throw new TemperkitError(`A frozen weight has no ${slot}.`);
    const buffer = this.device.allocate(floats);
    this.device.zero(floats, buffer);
    this.#buffers[slot] = buffer;
    return buffer;
  }
}
