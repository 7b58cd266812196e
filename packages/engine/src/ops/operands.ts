/** What operations take and give. */
import type { Quantized, ScaleRule } from '@temperkit/qat-mxfp4';
import type { Tensor2D } from '@tensorflow/tfjs-core';

/** [tokens, features] in f32. Only the reference operations' are tensors of tfjs, so the native ones run without it. */
export type Activation = Pick<Tensor2D, 'shape' | 'size' | 'dataSync' | 'dispose'>;

/** The precisions in which each value stands alone. */
export type PlainPrecision = 'f32' | 'bf16';
/** Those of a frozen, quantised matrix, whose products round the activations to 8 bits. `fp4` has the values of MXFP4. */
export type BlockPrecision = 'int8' | 'int4' | 'fp4';
export type Precision = PlainPrecision | BlockPrecision | 'mxfp4';

export interface WeightShape {
  /** A vector is a norm's gain or a bias: one row, always in f32. */
  kind: 'matrix' | 'vector';
  rows: number;
  columns: number;
  /** Of the values that sampler and trainer read. */
  precision: Precision;
  /** How masters become MXFP4. Default `even`. */
  scaleRule?: ScaleRule;
  trainable: boolean;
  /** Whether `matmul: 'int16'` applies to it: a frozen base's matrix that is no stack of experts. */
  roundable?: boolean;
}

/** LoRA: a product gains scale × up(down(x)). */
export interface Adapter {
  down: Weight;
  up: Weight;
  scale: number;
}

/** What a trainable weight keeps, besides its gradient. */
export type Slot = 'master' | 'mean' | 'variance';

export interface AdamStep {
  learningRate: number;
  betas: readonly [number, number];
  epsilon: number;
  weightDecay: number;
  /** Turns the accumulated sum into the gradient to descend along. */
  gradientScale: number;
  /** Counted from 1. */
  step: number;
}

export interface MuonStep extends Pick<AdamStep, 'learningRate' | 'weightDecay' | 'gradientScale'> {
  /** Its running mean is kept in the slot `mean`. */
  momentum: number;
  /** The rows of each block that is orthogonalised on its own. */
  blocks: Int32Array;
}

export interface Weight extends Readonly<WeightShape> {
  /** Writes rows from a multiple of 32 on. Writing masters refreshes the inference values, of a frozen weight too. */
  write(slot: Slot, firstRow: number, values: Float32Array): void;
  /** Sets rows of a frozen MXFP4 matrix, from a multiple of 32 on, to a file's bytes. */
  writeCodes(firstRow: number, codes: Quantized): void;
  read(slot: Slot | 'gradient', firstRow: number, rows: number): Float32Array;
  gradientSquares(): number;
  clearGradient(): void;
  /** Steps, clears the gradient and refreshes the inference values. For a matrix, gives how many of those changed. */
  update(step: AdamStep | MuonStep): number;
  dispose(): void;
}

/** What one layer remembers of one sequence. Only the operations that made it can look inside. */
export interface LayerCache {
  readonly length: number;
  /** The memory that it holds, in tokens. What several forks share is divided between them. */
  readonly footprint: number;
  /** A copy that shares memory until either is written to. */
  fork(): LayerCache;
  /**
   * The longest prefix, of at most `length` tokens, that `truncate` can give. Keys and values can be cut anywhere.
   * A recurrent state goes back to any of the 16 lengths before the furthest that it has had, or else to a checkpoint.
   */
  reach(length: number): number;
  truncate(length: number): void;
  /** The contents, for `Network.createCaches` on the same backend. */
  save(): Float32Array;
  dispose(): void;
}

/** A token's row of `qkv` is its query heads, then its key heads, then its value heads. */
export interface Heads {
  queries: number;
  keys: number;
  size: number;
}

/** Causal attention. */
export interface Attention extends Heads {
  /** How many tokens each one sees, itself included. By default all. */
  window?: number;
  /** Multiplies the scores. Default 1/√size. */
  scale?: number;
}

/** x / √(mean(x²) + epsilon) × (gainOffset + gain) */
export interface Norm {
  epsilon: number;
  gainOffset?: number;
}

/** Some columns of one of several activations, or zeros if `source` is -1. */
export interface ColumnPiece {
  source: number;
  from: number;
  count: number;
}

/** The result of an operation, with what its backward pass needs. */
export interface Traced {
  output: Activation;
  /** Other tensors to dispose along with the output. */
  saved?: readonly Activation[];
  /**
   * Returns the gradient of each activation that went in, and adds into the gradients of trainable weights.
   * Each is a new tensor, except that one may be `dy` itself.
   */
  backward(dy: Activation): Activation[];
}

export interface Logprobs {
  values: Float32Array;
  /** The gradient on the logits of Σ weights × values. */
  backward(weights: Float32Array): Activation;
}

/** How a row's token is drawn: from the allowed tokens, of those the likeliest `topK`, and of those the nucleus. */
export interface Choice {
  temperature: number;
  /** The nucleus is the fewest likeliest tokens that together reach this share. */
  topP: number;
  topK?: number;
  /** Uniform on [0, 1). */
  draw: number;
  /** By default all. */
  allowed?: readonly number[];
}
