/**
 * The operations that models are written in. Each has a native kernel and a reference in stock TensorFlow.js.
 *
 * Only activations are tensors. Weights, their gradients and caches are handles, because tfjs has no 16-bit type and
 * would allocate a fresh gradient on every call.
 */
import type { Quantized, ScaleRule } from '@temperkit/qat-mxfp4';
import type { Tensor2D } from '@tensorflow/tfjs-core';
import type { DeltaOps } from './delta-ops.ts';
import type { DraftOps } from './draft-ops.ts';
import type { ExpertOps } from './expert-ops.ts';
import type { GateOps } from './gate-ops.ts';

/** [tokens, features] in f32. */
export type Activation = Tensor2D;

/** The precisions in which each value stands alone. */
export type PlainPrecision = 'f32' | 'bf16';
export type Precision = PlainPrecision | 'mxfp4';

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
}

/** What a trainable weight keeps in f32, besides its gradient. */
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
  /** Writes rows from a multiple of 32 on. Writing masters refreshes the served values, of a frozen weight too. */
  write(slot: Slot, firstRow: number, values: Float32Array): void;
  /** Sets rows of a frozen MXFP4 matrix, from a multiple of 32 on, to a file's bytes. */
  writeCodes(firstRow: number, codes: Quantized): void;
  read(slot: Slot | 'gradient', firstRow: number, rows: number): Float32Array;
  gradientSquares(): number;
  clearGradient(): void;
  /** Steps, clears the gradient and refreshes the served values. For a matrix, gives how many of those changed. */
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
   * Gives the gradient of each activation that went in, and adds into the gradients of trainable weights.
   * Each is a new tensor, except that one may be `dy` itself.
   */
  backward(dy: Activation): Activation[];
}

export interface Logprobs {
  values: Float32Array;
  /** The gradient on the logits of Σ weights × values. */
  backward(weights: Float32Array): Activation;
}

/** One a row. A draw is uniform on [0, 1). */
export interface Draws {
  temperatures: Float32Array;
  draws: Float64Array;
}

export interface Ops {
  readonly delta: DeltaOps;
  readonly gates: GateOps;
  readonly experts: ExpertOps;

  readonly draft: DraftOps;
  createWeight(shape: WeightShape): Weight;
  createCache(heads: Heads, saved?: Float32Array): LayerCache;
  upload(values: Float32Array, rows: number, columns: number): Activation;
  add(a: Activation, b: Activation): Activation;

  embed(table: Weight, ids: Int32Array): Traced;
  gatherRows(x: Activation, rows: Int32Array): Traced;
  /** Each row is the pieces, end to end. Every source must have a piece. */
  joinColumns(sources: readonly Activation[], pieces: readonly ColumnPiece[]): Traced;
  scale(x: Activation, factor: number): Traced;
  /** x as MXFP8 holds it, in blocks of 32 features. The gradient passes straight through. */
  roundToMxfp8(x: Activation, scaleRule: ScaleRule): Traced;
  /** x Wᵀ + bias + addend. Its inputs are `x`, then `addend` if given. */
  linear(x: Activation, weight: Weight, bias?: Weight, addend?: Activation): Traced;
  rmsNorm(x: Activation, gain: Weight, epsilon: number): Traced;
  /** RMSNorm of each query head and each key head. */
  headNorm(qkv: Activation, heads: Heads, queryGain: Weight, keyGain: Weight, epsilon: number): Traced;
  /** silu(gate) × up, where a row is its gates, then its ups. */
  swiglu(gateUp: Activation): Traced;
  /** Rotates queries and keys. A row of `angles` is half a head of cosines, then of sines. */
  rotate(qkv: Activation, heads: Heads, angles: Activation): Traced;
  /** Each token attends to itself and its ancestors. `parents` names the token before each, or is -1. */
  attention(qkv: Activation, heads: Heads, parents: Int32Array): Traced;
  /** Appends `counts[i]` rows to `caches[i]`, in order, and attends over each cache. */
  cachedAttention(qkv: Activation, heads: Heads, caches: readonly LayerCache[], counts: readonly number[]): Activation;

  logprobs(logits: Activation, targets: Int32Array, temperatures: Float32Array): Logprobs;
  /** Temperature 0 takes the likeliest token, and scores it at temperature 1. */
  sample(logits: Activation, draws: Draws): { ids: Int32Array; logprobs: Float32Array };

  /** Returns unused memory to the operating system. */
  trim(): void;
  close(): void;
}
