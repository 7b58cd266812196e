/**
 * The operations that models are written in. Each has a native kernel and a reference in stock TensorFlow.js.
 *
 * Only activations are tensors. Weights, their gradients and caches are handles, because tfjs has no 16-bit type and
 * would allocate a fresh gradient on every call.
 */
import type { ScaleRule } from '@temperkit/qat-mxfp4';
import type { BatchSizes } from './batch-sizes.ts';
import type { ConvolutionOps } from './convolution-ops.ts';
import type { DeltaOps } from './delta-ops.ts';
import type { DraftOps } from './draft-ops.ts';
import type { EncoderOps } from './encoder-ops.ts';
import type { ExpertOps } from './expert-ops.ts';
import type { GateOps } from './gate-ops.ts';
import type {
  Activation,
  Adapter,
  Attention,
  Choice,
  ColumnPiece,
  Heads,
  LayerCache,
  Logprobs,
  Norm,
  Traced,
  Weight,
  WeightShape,
} from './operands.ts';

export type * from './operands.ts';

export interface Ops {
  /** Whether these are the CPU's native kernels. */
  readonly onCpu?: boolean;
  readonly onGpu?: boolean;
  readonly batches: BatchSizes;
  readonly convolution: ConvolutionOps;
  readonly delta: DeltaOps;
  readonly encoder: EncoderOps;
  readonly gates: GateOps;
  readonly experts: ExpertOps;
  readonly draft: DraftOps;

  createWeight(shape: WeightShape): Weight;
  createCache(heads: Heads, saved?: Float32Array): LayerCache;
  upload(values: Float32Array, rows: number, columns: number): Activation;
  add(a: Activation, b: Activation): Activation;

  embed(table: Weight, ids: Int32Array): Traced;
  gatherRows(x: Activation, rows: Int32Array): Traced;
  /** The rows of `a`, then those of `b`. */
  joinRows(a: Activation, b: Activation): Traced;
  /** Each row is the pieces, end to end. Every source must have a piece. */
  joinColumns(sources: readonly Activation[], pieces: readonly ColumnPiece[]): Traced;
  /** Each column `times` times in a row. */
  repeatColumns(x: Activation, times: number): Traced;
  /** factor × x + addend. Its inputs are `x`, then `addend` if given. */
  scale(x: Activation, factor: number, addend?: Activation): Traced;
  /** x as MXFP8 holds it, in blocks of 32 features. The gradient passes straight through. */
  roundToMxfp8(x: Activation, scaleRule: ScaleRule): Traced;
  /** x Wᵀ + bias + addend. Its inputs are `x`, then `addend` if given. */
  linear(x: Activation, weight: Weight, bias?: Weight, addend?: Activation): Traced;
  /** `linear` with an adapter's output added in place, where the device can do that for these sizes. */
  adaptedLinear?(
    weight: Weight,
    adapter: Adapter,
    bias?: Weight,
  ): ((x: Activation, addend?: Activation) => Traced) | undefined;
  /** a bᵀ. A GPU has it, since its `linear` rounds x to bf16. */
  readonly productInF32?: (a: Activation, b: Activation) => Activation;
  /** Adds xᵀ x to the gradient of a square, trainable weight. */
  addOuterProducts(sums: Weight, x: Activation): void;
  rmsNorm(x: Activation, gain: Weight, norm: Norm): Traced;
  /** RMSNorm of each query head and each key head. */
  headNorm(qkv: Activation, heads: Heads, queryGain: Weight, keyGain: Weight, norm: Norm): Traced;
  /** silu(gate) × up, where a row is its gates, then its ups. */
  swiglu(gateUp: Activation): Traced;
  /** Rotates as many of the first features of each query and key as a row of `angles` has: cosines, then sines. */
  rotate(qkv: Activation, heads: Heads, angles: Activation): Traced;
  /** Each token attends to itself and its ancestors. `parents` names the token before each, or is -1. */
  attention(qkv: Activation, spec: Attention, parents: Int32Array): Traced;
  /** Appends `counts[i]` rows to `caches[i]`, in order, and attends over each cache. */
  cachedAttention(
    qkv: Activation,
    spec: Attention,
    caches: readonly LayerCache[],
    counts: readonly number[],
  ): Activation;

  logprobs(logits: Activation, targets: Int32Array, temperatures: Float32Array): Logprobs;
  /** Scores each token over the whole vocabulary. Temperature 0 takes the likeliest, and scores it at temperature 1. */
  sample(logits: Activation, choices: readonly Choice[]): { ids: Int32Array; logprobs: Float32Array };

  /** Runs work that comes again and again and reads only at its end. A GPU makes one graph of it. */
  step<T>(work: () => T): T;
  /** Returns unused memory to the operating system. */
  trim(): void;
  close(): void;
}
