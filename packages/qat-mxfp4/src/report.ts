import { BLOCK_SIZE, type TensorInfo } from './blocks.ts';
import { decode, elementTypeOf, encode, type Format } from './codec.ts';
import { isSaturated } from './fake-quantize.ts';
import { DEFAULT_SCALE_RULE, NAN_SCALE, type ScaleRule } from './scales.ts';

export interface NamedValues extends TensorInfo {
  name: string;
  values: ArrayLike<number>;
}

export interface QuantizationError {
  count: number;
  /** Codes and scales together. */
  bytes: number;
  /** ‖quantised − original‖ / ‖original‖. */
  relativeError: number;
  maxError: number;
  /** The share of values past the largest that their block can hold. */
  saturatedShare: number;
  /** The share of values that became zero. An outlier does this to the rest of its block. */
  zeroedShare: number;
}

export interface ErrorReport {
  format: Format;
  scaleRule: ScaleRule;
  /** The largest relative error first. */
  tensors: (QuantizationError & { name: string })[];
  /** Over all values, not a mean of the tensors. */
  total: QuantizationError;
}

const emptySums = () => ({ count: 0, bytes: 0, squares: 0, squaredErrors: 0, maxError: 0, saturated: 0, zeroed: 0 });

function summarize(sums: ReturnType<typeof emptySums>): QuantizationError {
  const { count, bytes, squares, squaredErrors, maxError, saturated, zeroed } = sums;
  return {
    count,
    bytes,
    relativeError: squares > 0 ? Math.sqrt(squaredErrors / squares) : 0,
    maxError,
    saturatedShare: saturated / Math.max(count, 1),
    zeroedShare: zeroed / Math.max(count, 1),
  };
}

/** What quantising would cost each tensor. None is kept, so a generator can load them one at a time. */
export function errorReport(
  tensors: Iterable<NamedValues>,
  { format = 'mxfp4', scaleRule = DEFAULT_SCALE_RULE }: { format?: Format; scaleRule?: ScaleRule } = {},
): ErrorReport {
  const type = elementTypeOf(format);
  const rows: ErrorReport['tensors'] = [];
  const total = emptySums();
  for (const { name, shape, values } of tensors) {
    const { packed, scales } = encode(values, type, { name, shape, scaleRule });
    const rounded = decode({ packed, scales }, type);
    const sums = { ...emptySums(), count: values.length, bytes: packed.length + scales.length };
    for (let i = 0; i < values.length; i++) {
      const value = values[i] ?? 0;
      const error = Math.abs((rounded[i] ?? 0) - value);
      sums.squares += value * value;
      sums.squaredErrors += error * error;
      sums.maxError = Math.max(sums.maxError, error);
      if (isSaturated(value, scales[Math.floor(i / BLOCK_SIZE)] ?? NAN_SCALE, type)) sums.saturated++;
      if (value !== 0 && rounded[i] === 0) sums.zeroed++;
    }
    rows.push({ name, ...summarize(sums) });
    for (const key of ['count', 'bytes', 'squares', 'squaredErrors', 'saturated', 'zeroed'] as const) {
      total[key] += sums[key];
    }
    total.maxError = Math.max(total.maxError, sums.maxError);
  }
  rows.sort((a, b) => b.relativeError - a.relativeError);
  return { format, scaleRule, tensors: rows, total: summarize(total) };
}
