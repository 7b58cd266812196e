import { type BufferHandle, SLOT } from '@temperkit/native';
import { adamSettings, NativeWeight } from './native-weight.ts';
import type { AdamStep, MuonStep, Slot, WeightShape } from './ops.ts';

const PANEL = 32;

/** A smaller matrix gains too little, in memory or in speed, to be worth any rounding. */
export const isLargeBf16 = ({
  precision,
  rows,
  columns,
}: Pick<WeightShape, 'precision' | 'rows' | 'columns'>): boolean =>
  precision === 'bf16' && rows * columns >= 2 ** 18 && columns % PANEL === 0;

/** Beside a weight's own two: the rest of its master, its gradient, and two moments with their scales. */
export const COMPACT_TRAINING_BYTES = 2 + 4 + 2 * (1 + 1 / PANEL);

/**
 * A trainable bf16 matrix that keeps only the low half of each master, and AdamW's moments in 8 bits.
 *
 * Muon's momentum stays in f32. It is told from AdamW's mean by there being no variance, so write that first.
 */
export class CompactWeight extends NativeWeight {
  override write(slot: Slot, firstRow: number, values: Float32Array): void {
    if (!this.#isCompact(slot)) super.write(slot, firstRow, values);
    else
      this.staged(values, (staging) =>
        this.#copy('writeCompact', slot, firstRow, values.length / this.columns, staging),
      );
  }

  override read(slot: Slot | 'gradient', firstRow: number, rows: number): Float32Array {
    if (slot === 'gradient' || !this.#isCompact(slot)) return super.read(slot, firstRow, rows);
    const first = firstRow - (firstRow % PANEL);
    const count = Math.min(this.rows, Math.ceil((firstRow + rows) / PANEL) * PANEL) - first;
    const values = new Float32Array(rows * this.columns);
    this.staged(count * this.columns, (staging) => {
      this.#copy('readCompact', slot, first, count, staging);
      this.device.read((firstRow - first) * this.columns, values, staging);
    });
    return values;
  }

  override update(step: AdamStep | MuonStep): number {
    if ('blocks' in step) {
      return this.staged(this.rows * this.columns, (masters) => {
        this.#copy('readCompact', 'master', 0, this.rows, masters);
        this.muon(step, masters);
        return this.#copy('writeCompact', 'master', 0, this.rows, masters);
      });
    }
    const state = [this.#state('master'), this.#state('mean'), this.#state('variance'), this.gradient] as const;
    return this.device.compactAdamw(...this.matrix, adamSettings(step), step.step, ...state);
  }

  #isCompact(slot: Slot): boolean {
    return slot !== 'mean' || this.has('variance');
  }

  #copy(call: 'readCompact' | 'writeCompact', slot: Slot, first: number, count: number, values: BufferHandle): number {
    return this.device[call](...this.matrix, first, count, SLOT[slot], this.#state(slot), values) ?? 0;
  }

  #state(slot: Slot): BufferHandle {
    return this.buffer(slot, this.device.compactFloats(this.rows, this.columns, SLOT[slot]));
  }
}
