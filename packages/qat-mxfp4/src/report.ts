import { BLOCK_SIZE, type TensorInfo } from './blocks.ts';
import { decode, elementTypeOf, encode, type Format, type Quantized } from './codec.ts';
import type { ElementType } from './elements.ts';
import { DEFAULT_SCALE_RULE, largestUnder, NAN_SCALE, type ScaleRule } from './scales.ts';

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
type Sums = ReturnType<typeof emptySums>;

function addSums(into: Sums, more: Sums): Sums {
  for (const key of ['count', 'bytes', 'squares', 'squaredErrors', 'saturated', 'zeroed'] as const) {
    into[key] += more[key];
  }
  into.maxError = Math.max(into.maxError, more.maxError);
  return into;
}

function errorsOf(values: ArrayLike<number>, { packed, scales }: Quantized, type: ElementType): Sums {
  const rounded = decode({ packed, scales }, type);
  let [squares, squaredErrors, maxError, saturated, zeroed] = [0, 0, 0, 0, 0];
  for (let start = 0; start < values.length; start += BLOCK_SIZE) {
    const limit = largestUnder(scales[start / BLOCK_SIZE] ?? NAN_SCALE, type);
    for (let i = start; i < start + BLOCK_SIZE; i++) {
      const value = values[i] ?? 0;
      const error = Math.abs((rounded[i] ?? 0) - value);
      squares += value * value;
      squaredErrors += error * error;
      if (error > maxError) maxError = error;
      if (Math.abs(Math.fround(value)) > limit) saturated++;
      if (value !== 0 && rounded[i] === 0) zeroed++;
    }
  }
  const [count, bytes] = [values.length, packed.length + scales.length];
  return { count, bytes, squares, squaredErrors, maxError, saturated, zeroed };
}

function summarize(sums: Sums): QuantizationError {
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

export interface ReportOptions {
  format?: Format;
  scaleRule?: ScaleRule;
}

export interface ErrorTally {
  /** Quantises, and counts the error. Values under a name that came before are more of that tensor. */
  quantize(piece: NamedValues): Quantized;
  report(): ErrorReport;
}

/** For a converter, which wants the bytes as well as their errors, and may take a tensor in pieces. */
export function createErrorTally({ format = 'mxfp4', scaleRule = DEFAULT_SCALE_RULE }: ReportOptions = {}): ErrorTally {
  const type = elementTypeOf(format);
  const byName = new Map<string, Sums>();
  const total = emptySums();
  return {
    quantize({ name, shape, values }) {
      const { packed, scales } = encode(values, type, { name, shape, scaleRule });
      const sums = errorsOf(values, { packed, scales }, type);
      byName.set(name, addSums(byName.get(name) ?? emptySums(), sums));
      addSums(total, sums);
      return { packed, scales };
    },
    report() {
      const tensors = [...byName].map(([name, sums]) => ({ name, ...summarize(sums) }));
      tensors.sort((a, b) => b.relativeError - a.relativeError);
      return { format, scaleRule, tensors, total: summarize(total) };
    },
  };
}

/** What quantising would cost each tensor. None is kept, so a generator can load them one at a time. */
export function errorReport(tensors: Iterable<NamedValues>, options: ReportOptions = {}): ErrorReport {
  const tally = createErrorTally(options);
  for (const tensor of tensors) tally.quantize(tensor);
  return tally.report();
}
