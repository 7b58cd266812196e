/** How a tensor divides into blocks, and how errors say where they are. */
import { InputError } from '@temperkit/core';

/** A block is this many consecutive values along the last axis, under one scale. */
export const BLOCK_SIZE = 32;

export interface TensorInfo {
  /** For error messages. */
  name?: string;
  /** Row-major. Without it the values are one row, and a block may run across the ends of a matrix's rows unnoticed. */
  shape?: readonly number[];
}

export const listed = (shape: readonly number[]): string => `[${shape.join(', ')}]`;

export const sizeOf = (shape: readonly number[]): number => shape.reduce((size, length) => size * length, 1);

export function tensorError({ name }: TensorInfo, problem: string): InputError {
  return new InputError(`${name === undefined ? 'The tensor' : `Tensor "${name}"`} ${problem}`);
}

/** The coordinates of a flat index, as `[row, column]`. */
export function placeOf(index: number, { shape }: TensorInfo): string {
  return listed(shape?.map((length, axis) => Math.floor(index / sizeOf(shape.slice(axis + 1))) % length) ?? [index]);
}

/** Throws unless `size` values fill the shape, in whole blocks. */
export function checkShape(size: number, info: TensorInfo): void {
  const { shape = [size] } = info;
  const width = shape.at(-1);
  if (width === undefined || !shape.every((length) => Number.isInteger(length) && length >= 0)) {
    throw tensorError(info, `has the shape ${listed(shape)}. Give one or more whole numbers.`);
  }
  if (width % BLOCK_SIZE !== 0) {
    throw tensorError(
      info,
      `is ${width} wide, which is no multiple of ${BLOCK_SIZE}. Pad it, or leave it unquantised.`,
    );
  }
  if (sizeOf(shape) !== size) {
    throw tensorError(info, `has ${size} values, but its shape ${listed(shape)} needs ${sizeOf(shape)}.`);
  }
}

/** Throws unless there is one scale for each block of `bits`-bit codes. */
export function checkBlocks(
  packed: ArrayLike<number>,
  scales: ArrayLike<number>,
  bits: number,
  info: TensorInfo,
): void {
  const needed = (scales.length * BLOCK_SIZE * bits) / 8;
  if (packed.length !== needed) {
    throw tensorError(
      info,
      `has ${packed.length} packed bytes, but its ${scales.length} scales need ${needed}. ` +
        'It is cut off, or in another format.',
    );
  }
  checkShape(scales.length * BLOCK_SIZE, info);
}
