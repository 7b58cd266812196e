import type { MatrixArguments, PrecisionCode } from '../addon.ts';
import { normals, type TestDevice } from './buffers.ts';

type Entry = (row: number, column: number) => number;

/** In f64: out[i, j] = Σ a(i, k) × b(k, j). */
export function product(rows: number, columns: number, depth: number, a: Entry, b: Entry): Float64Array {
  return Float64Array.from({ length: rows * columns }, (_, index) => {
    let sum = 0;
    for (let k = 0; k < depth; k++) sum += a(Math.floor(index / columns), k) * b(k, index % columns);
    return sum;
  });
}

/** `inference` is what the packed matrix holds of `values`. */
export function packed(
  device: TestDevice,
  precision: PrecisionCode,
  outputs: number,
  inputs: number,
  values: ArrayLike<number> = normals(1, outputs * inputs),
) {
  const buffer = device.blank(device.packedFloats(precision, outputs, inputs));
  const matrix: MatrixArguments = [buffer, precision, outputs, inputs];
  device.pack(...matrix, 0, outputs, device.upload(values));
  const rows = device.blank(outputs * inputs);
  device.unpack(...matrix, Int32Array.from(Array(outputs).keys()), rows);
  return { matrix, values, inference: device.download(rows, outputs * inputs) };
}
