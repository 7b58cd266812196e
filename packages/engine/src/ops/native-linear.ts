import { type AdapterArguments, type BufferHandle, PRECISION } from '@temperkit/native';
import { isLargeBf16 } from './compact-weight.ts';
import type { DeviceMemory } from './device-memory.ts';
import type { NativeWeight } from './native-weight.ts';
import type { Activation, Adapter, Traced } from './ops.ts';

/** The adapter's kernels work on whole runs of this many values. */
const LINE = 16;

/** What a token or a slot takes on the tape for an adapter that the CPU adds in place, if it can at these sizes. */
export function inPlaceAdapterFloats(
  rows: number,
  columns: number,
  rank: number,
  experts?: number,
): number | undefined {
  const rowsFit = experts
    ? rows % (2 * LINE * experts) === 0 && (rank % LINE === 0 || LINE % rank === 0)
    : rows % LINE === 0;
  return rowsFit && columns % LINE === 0 ? Math.ceil(rank / LINE) * LINE : undefined;
}

export interface NativeAdapter extends Adapter {
  down: NativeWeight;
  up: NativeWeight;
}

/** Dense products, with or without an adapter. */
export class NativeLinear {
  readonly #memory: DeviceMemory;
  readonly #backwardIn16Bits: boolean;

  constructor(memory: DeviceMemory, backwardIn16Bits: boolean) {
    this.#memory = memory;
    this.#backwardIn16Bits = backwardIn16Bits;
  }

  plain(x: Activation, weight: NativeWeight, bias?: NativeWeight, addend?: Activation): Traced {
    const memory = this.#memory;
    const { device } = memory;
    const [rows, { matrix }] = [x.shape[0], weight];
    return {
      output: memory.compute([rows, weight.rows], (y) =>
        device.linear(
          matrix[0],
          matrix[1],
          matrix[2],
          matrix[3],
          rows,
          y,
          this.#of(x),
          this.#of(addend),
          bias?.inference ?? 0,
        ),
      ),
      backward: (dy) => {
        const dOut = this.#of(dy);
        const in16Bits = this.#backwardIn16Bits && matrix[1] === PRECISION.bf16 && isLargeBf16(weight);
        if (weight.trainable) {
          const addGradient = in16Bits ? device.weightGrad16 : device.linearWeightGrad;
          addGradient(weight.rows, weight.columns, rows, weight.gradient, dOut, this.#of(x));
        }
        if (bias?.trainable) device.addRows(1, bias.columns, new Int32Array(rows), bias.gradient, dOut);
        const inputGrad = in16Bits ? device.inputGrad16 : device.linearInputGrad;
        const dx = memory.compute(x.shape, (out) => inputGrad(...matrix, rows, out, dOut));
        return addend ? [dx, dy] : [dx];
      },
    };
  }

  adapted(weight: NativeWeight, { down, up, scale }: NativeAdapter, bias?: NativeWeight) {
    const memory = this.#memory;
    const { device } = memory;
    const width = inPlaceAdapterFloats(weight.rows, weight.columns, down.rows);
    if (!width || !device.isCpu()) return undefined;
    const adapter: AdapterArguments = [...down.matrix, ...up.matrix, scale];
    return (x: Activation, addend?: Activation): Traced => {
      const rows = x.shape[0];
      const { output, backward } = this.plain(x, weight, bias, addend);
      const narrow = memory.compute([rows, width], (out) =>
        device.addAdapter(...adapter, rows, this.#of(output), out, this.#of(x)),
      );
      return {
        output,
        saved: [narrow],
        backward: (dy) => {
          const gradients = backward(dy);
          const sums = [this.#of(gradients[0]), down.gradient, up.gradient] as const;
          device.addAdapterGrad(...adapter, rows, ...sums, this.#of(dy), this.#of(narrow), this.#of(x));
          return gradients;
        },
      };
    };
  }

  inF32(a: Activation, b: Activation): Activation {
    const [[rows, depth], [columns]] = [a.shape, b.shape];
    return this.#memory.compute([rows, columns], (y) =>
      this.#memory.device.productInF32(rows, columns, depth, y, this.#of(a), this.#of(b)),
    );
  }

  #of(x: Activation | undefined): BufferHandle {
    return x ? this.#memory.bufferOf(x) : 0;
  }
}
