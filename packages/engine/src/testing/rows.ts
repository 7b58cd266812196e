import type { Activation } from '../ops/ops.ts';

export function rowsOf(x: Activation): number[][] {
  const [values, [rows, width]] = [x.dataSync<'float32'>(), x.shape];
  return Array.from({ length: rows }, (_, row) => [...values.subarray(row * width, (row + 1) * width)]);
}
