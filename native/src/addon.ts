/** The one typed description of the addon. Sizes come first, then the buffers that they describe, outputs leading. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { messageOf, TemperkitError } from '@temperkit/core';
import type {
  AttentionOptions,
  BufferHandle,
  HeadArguments,
  MatrixArguments,
  NarrowingArguments,
  PrecisionCode,
  ScaleRuleCode,
  SliceArguments,
} from './arguments.ts';
import type { ConvolutionMethods } from './convolution-methods.ts';
import type { DeltaMethods } from './delta-methods.ts';
import type { EncoderMethods } from './encoder-methods.ts';
import type { ExpertMethods } from './expert-methods.ts';
import type { ColumnMethods, GateMethods } from './gate-methods.ts';
import type { TrainingMethods } from './training-methods.ts';
import type { UnrolledMethods } from './unrolled-methods.ts';

export * from './arguments.ts';

type B = BufferHandle;

/** Memory and kernels. Calls take effect in order, arrays are row-major f32, and a bad argument throws a `RangeError`. */
export interface Device
  extends ColumnMethods,
    ConvolutionMethods,
    DeltaMethods,
    EncoderMethods,
    GateMethods,
    ExpertMethods,
    TrainingMethods,
    UnrolledMethods {
  /** The contents are undefined until written. When memory runs out, any call may throw with the code `ENOMEM`. */
  allocate(floats: number): BufferHandle;
  release(buffer: B): void;
  /** Returns unused memory to the operating system. */
  trim(): void;
  usedBytes(): number;
  reservedBytes(): number;
  /** Frees all memory and stops the threads. */
  close(): void;
  /**
   * On a GPU, the calls between these are recorded, and run as one graph after one upload: at `endStep`, or when a
   * result is read. They do nothing on the CPU.
   */
  beginStep(): void;
  endStep(): void;
  write(offset: number, values: Float32Array, buffer: B): void;
  read(offset: number, values: Float32Array, buffer: B): void;
  zero(count: number, out: B): void;
  copy(count: number, out: B, x: B): void;
  /** out = scale × x + y (optional) */
  scaleAdd(count: number, scale: number, out: B, x: B, y: B): void;
  /** out[i] = x[ids[i]], where x has `rows` rows. */
  gatherRows(rows: number, width: number, ids: Int32Array, out: B, x: B): void;
  /** out[ids[i]] += x[i], where out has `rows` rows. */
  addRows(rows: number, width: number, ids: Int32Array, out: B, x: B): void;

  /** The size of the buffer for a packed matrix. In MXFP4, `inputs` is a multiple of 32. */
  packedFloats(precision: PrecisionCode, outputs: number, inputs: number): number;
  /** 1 where products in int16 are faster than those in f32, and else 0. */
  favorsInt16(): number;
  /** Packs `count` rows from `first` on, in whole panels or up to the last row. In f32 and bf16, returns how many values changed. */
  pack(...args: [...MatrixArguments, first: number, count: number, values: B]): number;
  /** `pack` for MXFP4. A NaN or an infinity makes its whole block NaN. */
  quantize(...args: [...MatrixArguments, first: number, count: number, scaleRule: ScaleRuleCode, values: B]): number;
  /** Copy whole panels of MXFP4 from and to the bytes of `@temperkit/qat-mxfp4`. */
  writeCodes(...args: [...MatrixArguments, first: number, count: number, packed: Uint8Array, scales: Uint8Array]): void;
  readCodes(...args: [...MatrixArguments, first: number, count: number, packed: Uint8Array, scales: Uint8Array]): void;
  /** out = x as MXFP8 holds it, in blocks of 32. */
  roundToMxfp8(count: number, scaleRule: ScaleRuleCode, out: B, x: B): void;
  unpack(...args: [...MatrixArguments, ids: Int32Array, out: B]): void;
  /** y = x Wᵀ + addend (optional) + bias (optional) */
  linear(...args: [...MatrixArguments, rows: number, y: B, x: B, addend: B, bias: B]): void;
  /** y [rows, columns] = a bᵀ. Only a GPU has it, since its `linear` rounds x to bf16. */
  productInF32(rows: number, columns: number, depth: number, y: B, a: B, b: B): void;
  /** dx = dy W */
  linearInputGrad(...args: [...MatrixArguments, rows: number, dx: B, dy: B]): void;
  /** dw += dyᵀ x, where dw is not packed. */
  linearWeightGrad(outputs: number, inputs: number, rows: number, dw: B, dy: B, x: B): void;

  /** `gainOffset` is added to each gain. */
  rmsNorm(...args: [...SliceArguments, epsilon: number, y: B, x: B, gain: B, gainOffset?: number]): void;
  /** Sets the slices of dx, and adds into dGain (optional). */
  rmsNormGrad(
    ...args: [...SliceArguments, epsilon: number, dx: B, dGain: B, dy: B, x: B, gain: B, gainOffset?: number]
  ): void;
  /** y = silu(gate) × up, where a row of `gateUp` is `width` gates, then `width` ups. */
  swiglu(rows: number, width: number, y: B, gateUp: B): void;
  swigluGrad(rows: number, width: number, dGateUp: B, dy: B, gateUp: B): void;

  /**
   * Rotates the first `rotated` features of each query and key, by default all. A row of `table` is as wide, and holds
   * cosines, then sines. -1 is the backward pass.
   */
  rotate(...args: [...HeadArguments, rows: number, sign: 1 | -1, out: B, qkv: B, table: B, rotated?: number]): void;
  /** Each token attends to itself and its ancestors. `parents` names the token before each, or is -1. */
  attention(...args: [...HeadArguments, parents: Int32Array, y: B, logSums: B, qkv: B, ...AttentionOptions]): void;
  attentionGrad(
    ...args: [...HeadArguments, parents: Int32Array, dqkv: B, dy: B, y: B, logSums: B, qkv: B, ...AttentionOptions]
  ): void;
  /** The size of the buffer for a cache page. It has `PAGE_TOKENS`, or on a GPU a power of two from there to 256. */
  pageFloats(...args: [...HeadArguments, pageTokens?: number]): number;
  /**
   * Appends new tokens to their sequences' pages, and attends. For each sequence, `lengths` has the cached tokens and
   * the new ones, and `pages` has the handles that hold them all.
   */
  cachedAttention(
    ...args: [
      ...HeadArguments,
      lengths: Int32Array,
      pages: Float64Array,
      y: B,
      qkv: B,
      ...AttentionOptions,
      pageTokens?: number,
    ]
  ): void;

  logprobs(vocabulary: number, targets: Int32Array, temperatures: Float32Array, out: Float32Array, logits: B): void;
  /** dLogits = weights × d logprob / d logits */
  logprobsGrad(
    vocabulary: number,
    targets: Int32Array,
    temperatures: Float32Array,
    weights: Float32Array,
    dLogits: B,
    logits: B,
  ): void;
  /**
   * Inverts each row's distribution function at its draw, and scores the token over the whole vocabulary. Temperature 0
   * takes the maximum, and scores it at 1.
   */
  sample(
    vocabulary: number,
    rows: number,
    temperatures: Float32Array,
    draws: Float64Array,
    ids: Int32Array,
    logprobs: Float32Array,
    logits: B,
    ...narrowing: [] | NarrowingArguments
  ): void;

  sumOfSquares(count: number, x: B): number;
  /**
   * Descends along the gradient, and zeroes it. `settings` is the learning rate, β₁, β₂, ε, the weight decay, a factor
   * for the gradient, 1 − β₁ᵗ and 1 − β₂ᵗ.
   */
  adamw(count: number, settings: Float32Array, weights: B, mean: B, variance: B, gradient: B): void;
  /**
   * The same by Muon. `blocks` has the rows of each block that is orthogonalised on its own. `settings` is the learning
   * rate, the momentum, the weight decay and a factor for the gradient.
   */
  muon(
    rows: number,
    columns: number,
    blocks: Int32Array,
    settings: Float32Array,
    weights: B,
    mean: B,
    gradient: B,
  ): void;

  /** Multiplies and adds on every thread, and returns the operations done. */
  probeArithmetic(rounds: number): number;
  /** Reads a buffer once, with each thread following several streams. */
  probeBandwidth(count: number, streams: number, x: B): void;
}

interface Addon {
  /** Those that this processor runs, the fastest first. */
  instructionSets: [string, ...string[]];
  createDevice(threads: number, isa: string): Device;
}

const load = createRequire(import.meta.url);

/** A build of these sources comes first, since one is only made where the prebuilt addon does not do. */
function findAddon(): string {
  const built = fileURLToPath(new URL('../build/Release/temperkit.node', import.meta.url));
  if (existsSync(built)) return built;
  try {
    return load.resolve(`@temperkit/native-${process.platform}-${process.arch}`);
  } catch {
    return built;
  }
}

export function loadAddon(): Addon {
  const file = process.env.TEMPERKIT_ADDON || findAddon();
  const advice =
    'With CMake and a C++ compiler installed, "npm rebuild @temperkit/native" builds it (in a checkout, "npm run setup").';
  if (!existsSync(file)) throw new TemperkitError(`The addon of @temperkit/native is not built (${file}). ${advice}`);
  try {
    return load(file);
  } catch (cause) {
    throw new TemperkitError(`The addon of @temperkit/native did not load: ${messageOf(cause)}. ${advice}`, { cause });
  }
}
