import { at } from '@temperkit/core';
import {
  type BufferHandle,
  type Device,
  type DeviceOptions,
  type HeadArguments,
  PAGE_TOKENS,
  PRECISION,
  SCALE_RULE,
  type SliceArguments,
} from '@temperkit/native';
import type { ScaleRule } from '@temperkit/qat-mxfp4';
import type { Matmul } from './backend-names.ts';
import { type BatchSizes, batchSizesOf } from './batch-sizes.ts';
import { CompactWeight, isLargeBf16 } from './compact-weight.ts';
import { DeviceMemory } from './device-memory.ts';
import { NativeConvolution } from './native-convolution.ts';
import { NativeDelta } from './native-delta.ts';
import { NativeDraftOps } from './native-draft.ts';
import { NativeEncoder } from './native-encoder.ts';
import { NativeExperts } from './native-experts.ts';
import { NativeGates } from './native-gates.ts';
import { type NativeAdapter, NativeLinear } from './native-linear.ts';
import { sampleOn } from './native-sampling.ts';
import { NativeWeight } from './native-weight.ts';
import type {
  Activation,
  Attention,
  Choice,
  ColumnPiece,
  Heads,
  Logprobs,
  Norm,
  Ops,
  Traced,
  WeightShape,
} from './ops.ts';
import { extendAll, PagedCache } from './paged-cache.ts';

export interface NativeOptions extends DeviceOptions {
  matmul?: Matmul;
  optimizerBits?: 8 | 32;
  /** The bytes of a GPU to size batches by, if not all. */
  memory?: number;
}

/** As with matrices, a small model gains too little from 16 bits to be worth any rounding. */
const LEAST_16_BIT_WIDTH = 512;
/** The host lists every page in every step, and the GPU waits for that. */
const GPU_PAGE_TOKENS = 64;

const headArguments = ({ queries, keys, size }: Heads): HeadArguments => [queries, keys, size];

/** The operations on the addon's kernels. A row's result is the same bits in any batch and on any thread count. */
export class NativeOps implements Ops {
  readonly onCpu: boolean;
  readonly onGpu: boolean;
  readonly batches: BatchSizes;
  readonly convolution: NativeConvolution;
  readonly delta: NativeDelta;
  readonly encoder: NativeEncoder;
  readonly gates: NativeGates;
  readonly experts: NativeExperts;
  readonly draft: NativeDraftOps;
  readonly productInF32: Ops['productInF32'];
  readonly #memory: DeviceMemory;
  readonly #device: Device;
  readonly #linear: NativeLinear;
  readonly #rounds: boolean;
  readonly #backwardIn16Bits: boolean;
  readonly #compacts: boolean;
  readonly #pageTokens: number;

  constructor(options: NativeOptions = {}) {
    this.batches = batchSizesOf(options);
    this.#memory = new DeviceMemory(options);
    this.#device = this.#memory.device;
    this.#rounds = options.matmul === 'int16' && this.#device.favorsInt16() === 1;
    this.onCpu = this.#device.isCpu() === 1;
    this.onGpu = !this.onCpu;
    this.#pageTokens = this.onGpu ? GPU_PAGE_TOKENS : PAGE_TOKENS;
    this.#compacts = options.optimizerBits !== 32 && this.onCpu;
    this.#backwardIn16Bits = options.matmul !== 'f32' && this.#device.hasBackward16() === 1;
    this.#linear = new NativeLinear(this.#memory, this.#backwardIn16Bits);
    this.productInF32 = this.onGpu ? (a, b) => this.#linear.inF32(a, b) : undefined;
    this.convolution = new NativeConvolution(this.#memory);
    this.delta = new NativeDelta(this.#memory);
    this.encoder = new NativeEncoder(this.#memory);
    this.gates = new NativeGates(this.#memory);
    this.experts = new NativeExperts(this.#memory, this.#backwardIn16Bits);
    this.draft = new NativeDraftOps(this.#memory);
  }

  createWeight(shape: WeightShape): NativeWeight {
    if (this.#compacts && shape.trainable && isLargeBf16(shape)) return new CompactWeight(this.#device, shape);
    return new NativeWeight(this.#device, shape, this.#rounds && shape.roundable ? PRECISION.int16 : undefined);
  }

  createCache(heads: Heads, saved?: Float32Array): PagedCache {
    const cache = new PagedCache(
      this.#device,
      this.#device.pageFloats(...headArguments(heads), this.#pageTokens),
      this.#pageTokens,
    );
    if (saved) cache.restore(saved);
    return cache;
  }

  upload(values: Float32Array, rows: number, columns: number): Activation {
    return this.#compute([rows, columns], (out) => this.#device.write(0, values, out));
  }

  add(a: Activation, b: Activation): Activation {
    return this.#compute(a.shape, (out) => this.#device.scaleAdd(a.size, 1, out, this.#of(a), this.#of(b)));
  }

  embed(table: NativeWeight, ids: Int32Array): Traced {
    return {
      output: this.#compute([ids.length, table.columns], (out) => this.#device.unpack(...table.matrix, ids, out)),
      backward: (dy) => {
        if (table.trainable) this.#device.addRows(table.rows, table.columns, ids, table.gradient, this.#of(dy));
        return [];
      },
    };
  }

  gatherRows(x: Activation, rows: Int32Array): Traced {
    const device = this.#device;
    return {
      output: this.#compute([rows.length, x.shape[1]], (out) => device.gatherRows(...x.shape, rows, out, this.#of(x))),
      backward: (dy) => [
        this.#compute(x.shape, (dx) => {
          device.zero(x.size, dx);
          device.addRows(...x.shape, rows, dx, this.#of(dy));
        }),
      ],
    };
  }

  joinRows(a: Activation, b: Activation): Traced {
    const device = this.#device;
    const shape: [number, number] = [a.shape[0] + b.shape[0], a.shape[1]];
    const parts = [a, b].map((x, i) => ({ x, rows: new Int32Array(x.shape[0]).map((_, row) => row + i * a.shape[0]) }));
    return {
      output: this.#compute(shape, (out) => {
        device.zero(a.size + b.size, out);
        for (const { x, rows } of parts) device.addRows(...shape, rows, out, this.#of(x));
      }),
      backward: (dy) => parts.map(({ rows }) => this.gatherRows(dy, rows).output),
    };
  }

  joinColumns(sources: readonly Activation[], pieces: readonly ColumnPiece[]): Traced {
    const device = this.#device;
    const [rows, width] = [at(sources, 0).shape[0], pieces.reduce((sum, { count }) => sum + count, 0)];
    const widths = new Int32Array(sources.map(({ shape }) => shape[1]));
    const numbers = new Int32Array(3 * pieces.length);
    for (const [index, { source, from, count }] of pieces.entries()) numbers.set([source, from, count], 3 * index);
    const all = (tensors: readonly Activation[]): Float64Array => new Float64Array(tensors.map((x) => this.#of(x)));
    return {
      output: this.#compute([rows, width], (y) => device.joinColumns(rows, widths, all(sources), numbers, y)),
      backward: (dy) => {
        const gradients = sources.map((x) => this.#compute(x.shape, (dx) => device.zero(x.size, dx)));
        device.joinColumnsGrad(rows, widths, all(gradients), numbers, this.#of(dy));
        return gradients;
      },
    };
  }

  repeatColumns(x: Activation, times: number): Traced {
    const device = this.#device;
    // Each value is a row of its own, and every piece is the whole of it.
    const pieces = new Int32Array(3 * times).map((_, index) => Number(index % 3 === 2));
    const join = (source: BufferHandle) => [x.size, Int32Array.of(1), Float64Array.of(source), pieces] as const;
    return {
      output: this.#compute([x.shape[0], x.shape[1] * times], (y) => device.joinColumns(...join(this.#of(x)), y)),
      backward: (dy) => [
        this.#compute(x.shape, (dx) => {
          device.zero(x.size, dx);
          device.joinColumnsGrad(...join(dx), this.#of(dy));
        }),
      ],
    };
  }

  scale(x: Activation, factor: number, addend?: Activation): Traced {
    const scaled = (values: Activation, plus: BufferHandle = 0): Activation =>
      this.#compute(x.shape, (out) => this.#device.scaleAdd(x.size, factor, out, this.#of(values), plus));
    return {
      output: scaled(x, addend && this.#of(addend)),
      backward: (dy) => (addend ? [scaled(dy), dy] : [scaled(dy)]),
    };
  }

  roundToMxfp8(x: Activation, scaleRule: ScaleRule): Traced {
    return {
      output: this.#compute(x.shape, (out) =>
        this.#device.roundToMxfp8(x.size, SCALE_RULE[scaleRule], out, this.#of(x)),
      ),
      backward: (dy) => [dy],
    };
  }

  linear(x: Activation, weight: NativeWeight, bias?: NativeWeight, addend?: Activation): Traced {
    return this.#linear.plain(x, weight, bias, addend);
  }

  adaptedLinear(weight: NativeWeight, adapter: NativeAdapter, bias?: NativeWeight) {
    return this.#linear.adapted(weight, adapter, bias);
  }

  addOuterProducts(sums: NativeWeight, x: Activation): void {
    this.#device.linearWeightGrad(sums.rows, sums.columns, x.shape[0], sums.gradient, this.#of(x), this.#of(x));
  }

  rmsNorm(x: Activation, gain: NativeWeight, norm: Norm): Traced {
    return this.#normalize(x, norm, [{ gain, slices: [x.shape[0], x.shape[1], 0, 1, x.shape[1]] }]);
  }

  headNorm(qkv: Activation, heads: Heads, queryGain: NativeWeight, keyGain: NativeWeight, norm: Norm): Traced {
    return this.#normalize(qkv, norm, [
      { gain: queryGain, slices: [...qkv.shape, 0, heads.queries, heads.size] },
      { gain: keyGain, slices: [...qkv.shape, heads.queries * heads.size, heads.keys, heads.size] },
    ]);
  }

  swiglu(gateUp: Activation): Traced {
    const device = this.#device;
    const [rows, width] = [gateUp.shape[0], gateUp.shape[1] / 2];
    return {
      output: this.#compute([rows, width], (y) => device.swiglu(rows, width, y, this.#of(gateUp))),
      backward: (dy) => [
        this.#compute(gateUp.shape, (dx) => device.swigluGrad(rows, width, dx, this.#of(dy), this.#of(gateUp))),
      ],
    };
  }

  rotate(qkv: Activation, heads: Heads, angles: Activation): Traced {
    const layout = [...headArguments(heads), qkv.shape[0]] as const;
    const turn = (x: Activation, sign: 1 | -1): Activation =>
      this.#compute(x.shape, (out) =>
        this.#device.rotate(...layout, sign, out, this.#of(x), this.#of(angles), angles.shape[1]),
      );
    return { output: turn(qkv, 1), backward: (dy) => [turn(dy, -1)] };
  }

  attention(qkv: Activation, heads: Attention, parents: Int32Array): Traced {
    const device = this.#device;
    const layout = [...headArguments(heads), parents] as const;
    const rest = [this.#of(qkv), heads.window, heads.scale] as const;
    const in16Bits =
      this.#backwardIn16Bits && heads.size % 32 === 0 && heads.queries * heads.size >= LEAST_16_BIT_WIDTH;
    const attentionGrad = in16Bits ? device.attentionGrad16 : device.attentionGrad;
    const logSums: Activation = this.#memory.empty([parents.length, heads.queries]);
    const output = this.#compute([parents.length, heads.queries * heads.size], (y) =>
      device.attention(...layout, y, this.#of(logSums), ...rest),
    );
    return {
      output,
      saved: [logSums],
      backward: (dy) => [
        this.#compute(qkv.shape, (dx) =>
          attentionGrad(...layout, dx, this.#of(dy), this.#of(output), this.#of(logSums), ...rest),
        ),
      ],
    };
  }

  cachedAttention(
    qkv: Activation,
    heads: Attention,
    caches: readonly PagedCache[],
    counts: readonly number[],
  ): Activation {
    const pages = extendAll(caches, counts);
    return this.#compute([qkv.shape[0], heads.queries * heads.size], (y) =>
      this.#device.cachedAttention(
        heads.queries,
        heads.keys,
        heads.size,
        ...pages,
        y,
        this.#of(qkv),
        heads.window,
        heads.scale,
        this.#pageTokens,
      ),
    );
  }

  logprobs(logits: Activation, targets: Int32Array, temperatures: Float32Array): Logprobs {
    const rows = [logits.shape[1], targets, temperatures] as const;
    const values = new Float32Array(targets.length);
    this.#device.logprobs(...rows, values, this.#of(logits));
    return {
      values,
      backward: (weights) =>
        this.#compute(logits.shape, (out) => this.#device.logprobsGrad(...rows, weights, out, this.#of(logits))),
    };
  }

  sample(logits: Activation, choices: readonly Choice[]): { ids: Int32Array; logprobs: Float32Array } {
    return sampleOn(this.#memory, logits, choices);
  }

  step<T>(work: () => T): T {
    this.#device.beginStep();
    try {
      return work();
    } finally {
      this.#device.endStep();
    }
  }

  trim(): void {
    this.#device.trim();
  }

  close(): void {
    this.#device.close();
  }

  /** The device memory in use. */
  usedBytes(): number {
    return this.#device.usedBytes();
  }

  #of(x: Activation): BufferHandle {
    return this.#memory.bufferOf(x);
  }

  #compute(shape: [number, number], fill: (out: BufferHandle) => void): Activation {
    return this.#memory.compute(shape, fill);
  }

  /** With several parts, whatever lies outside them passes through, and so does its gradient. */
  #normalize(
    x: Activation,
    { epsilon, gainOffset }: Norm,
    parts: { gain: NativeWeight; slices: SliceArguments }[],
  ): Traced {
    const device = this.#device;
    return {
      output: this.#compute(x.shape, (y) => {
        if (parts.length > 1) device.copy(x.size, y, this.#of(x));
        for (const { gain, slices } of parts)
          device.rmsNorm(...slices, epsilon, y, this.#of(x), gain.inference, gainOffset);
      }),
      backward: (dy) => [
        this.#compute(x.shape, (dx) => {
          if (parts.length > 1) device.copy(x.size, dx, this.#of(dy));
          for (const { gain, slices } of parts) {
            device.rmsNormGrad(
              ...slices,
              epsilon,
              dx,
              gain.gradient,
              this.#of(dy),
              this.#of(x),
              gain.inference,
              gainOffset,
            );
          }
        }),
      ],
    };
  }
}
