/**
 * What int8, int4 and fp4 make of some values, in the same steps of f32 as the kernels take (`native/cpp/cpu/blocks.h`).
 *
 * Exports and the reference operations use it, and the kernels are tested against it.
 */
import { at } from '@temperkit/core';
import { BLOCK_SIZE, fakeQuantize } from '@temperkit/qat-mxfp4';
import { roundToBf16 } from '../dtypes.ts';
import type { BlockPrecision, Precision } from './operands.ts';

const { fround } = Math;
const LEAST_EXTREME = 2 ** -100;
const ROUNDER = 1.5 * 2 ** 52;

export const isBlockPrecision = (precision: Precision): precision is BlockPrecision =>
  precision === 'int8' || precision === 'int4' || precision === 'fp4';

/** Ties go to even. */
const nearestWithin = (value: number, least: number, most: number): number =>
  Math.min(most, Math.max(least, value + ROUNDER - ROUNDER));

function extremeOf(block: Float32Array): number {
  let extreme = LEAST_EXTREME;
  for (const value of block) if (Math.abs(value) > Math.abs(extreme)) extreme = value;
  return extreme;
}

function forBlocks(values: Float32Array, columns: number, visit: (block: Float32Array, index: number) => void): void {
  for (let row = 0, index = 0; row < values.length; row += columns) {
    for (let first = 0; first < columns; first += BLOCK_SIZE) {
      visit(values.subarray(row + first, row + Math.min(columns, first + BLOCK_SIZE)), index++);
    }
  }
}

function roundBlock(
  block: Float32Array,
  scale: number,
  inverse: number,
  [least, most]: readonly [number, number],
): void {
  for (let i = 0; i < block.length; i++)
    block[i] = scale * nearestWithin(fround((block[i] ?? 0) * inverse), least, most);
}

/** A block's scale takes its extreme to `end`. */
function roundIntegers(values: Float32Array, columns: number, end: number, range: [number, number]): void {
  const quotients: number[] = [];
  forBlocks(values, columns, (block) => quotients.push(extremeOf(block) / end));
  const scales = roundToBf16(Float32Array.from(quotients));
  forBlocks(values, columns, (block, index) =>
    roundBlock(block, at(scales, index), fround(1 / at(scales, index)), range),
  );
}

function roundToFp4(block: Float32Array): void {
  const padded = new Float32Array(BLOCK_SIZE);
  padded.set(block);
  block.set(fakeQuantize(padded).subarray(0, block.length));
}

/** Rows of `columns` weights, as the precision holds them. */
export function roundWeights(rows: Float32Array, columns: number, precision: BlockPrecision): Float32Array {
  if (precision === 'fp4' && columns % BLOCK_SIZE === 0) return fakeQuantize(rows);
  const values = rows.slice();
  if (precision === 'fp4') forBlocks(values, columns, roundToFp4);
  else if (precision === 'int8') roundIntegers(values, columns, 127, [-127, 127]);
  else roundIntegers(values, columns, -8, [-8, 7]);
  return values;
}

/** Rows of `columns` activations, as a product with such weights reads them. */
export function roundActivations(rows: Float32Array, columns: number): Float32Array {
  const values = rows.slice();
  forBlocks(values, columns, (block) => {
    const top = Math.abs(extremeOf(block));
    roundBlock(block, fround(top * fround(1 / 127)), fround(127 / top), [-127, 127]);
  });
  return values;
}
