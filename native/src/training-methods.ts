import type { AttentionOptions, BufferHandle, HeadArguments, MatrixArguments } from './arguments.ts';

type B = BufferHandle;

/** The parts of a compact matrix's optimiser state. */
export const SLOT = { master: 0, mean: 1, variance: 2 } as const;

/** LoRA's `down` [rank, inputs] and `up` [outputs, rank], in f32. Inputs and outputs are multiples of 16. */
export type AdapterArguments = [...down: MatrixArguments, ...up: MatrixArguments, scale: number];

type SlotCode = (typeof SLOT)[keyof typeof SLOT];
type CompactRows = [...MatrixArguments, first: number, count: number, slot: SlotCode];

/** What only the CPU has, to make training faster and smaller. */
export interface TrainingMethods {
  /** 1 or 0. */
  isCpu(): number;
  /** 1 where the next three run, and else 0. They round to bf16 or to int16, whichever is faster than f32 there. */
  hasBackward16(): number;
  /** `linearInputGrad` for a bf16 matrix, in 16 bits. */
  inputGrad16(...args: [...MatrixArguments, rows: number, dx: B, dy: B]): void;
  /** `linearWeightGrad`, in 16 bits. */
  weightGrad16(outputs: number, inputs: number, rows: number, dw: B, dy: B, x: B): void;
  /** `attentionGrad`, with all products but the scores in bf16, if that is the type. A head's size is a multiple of 32. */
  attentionGrad16(
    ...args: [...HeadArguments, parents: Int32Array, dqkv: B, dy: B, y: B, logSums: B, qkv: B, ...AttentionOptions]
  ): void;

  /** narrow = scale × x downᵀ, in rows that are padded to a multiple of 16, and y += narrow upᵀ */
  addAdapter(...args: [...AdapterArguments, rows: number, y: B, narrow: B, x: B]): void;
  /** Adds into dx, dDown and dUp. */
  addAdapterGrad(...args: [...AdapterArguments, rows: number, dx: B, dDown: B, dUp: B, dy: B, narrow: B, x: B]): void;

  /**
   * A compact matrix is in bf16, and its inputs are a multiple of 32. The state of its masters is the 16 bits that each
   * has beyond its weight, and that of a moment is 8 bits each. This is the size of one's buffer.
   */
  compactFloats(outputs: number, inputs: number, slot: SlotCode): number;
  /** Writes whole panels of one slot. Writing masters packs the weights too, and returns how many changed. */
  writeCompact(...args: [...CompactRows, state: B, values: B]): number;
  readCompact(...args: [...CompactRows, state: B, values: B]): void;
  /** `adamw` and `pack` on such state. `seed` decides which way each moment is rounded. */
  compactAdamw(
    ...args: [...MatrixArguments, settings: Float32Array, seed: number, masters: B, mean: B, variance: B, gradient: B]
  ): number;

  /** As `probeArithmetic`. The second runs only with `hasBackward16`. */
  probeInt8(rounds: number): number;
  probe16(rounds: number): number;
}
