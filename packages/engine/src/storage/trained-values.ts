import type { ParameterSpec } from '../models/architecture.ts';
import { roundWeights } from '../ops/block-rounding.ts';
import type { BlockPrecision } from '../ops/ops.ts';
import { adapterSpecs, merged } from '../weights/lora.ts';
import type { TensorSet } from '../weights/tensor-set.ts';
import type { RowSource } from '../weights/transfer.ts';
import type { ParameterSource } from '../weights/weight-set.ts';
import type { Checkpoint } from './checkpoint.ts';
import { frozenPrecisionOf } from './frozen-format.ts';
import type { ModelFolder } from './model-folder.ts';
import { adaptedBy, quantizationOf } from './quantization.ts';

/** A model's values before any rounding: the base's, a checkpoint's masters, or the base's with adapters merged in. */
export class TrainedValues {
  readonly #base: ModelFolder;
  readonly #checkpoint: Checkpoint | undefined;
  /** The checkpoint's masters or adapters. */
  readonly saved: TensorSet | undefined;
  /** The names of the parameters for which it has an adapter. */
  readonly adapted: ReadonlySet<string>;

  constructor(base: ModelFolder, checkpoint?: Checkpoint) {
    this.#base = base;
    this.#checkpoint = checkpoint;
    this.saved = checkpoint?.tensors('master');
    const adapted = checkpoint?.manifest.lora ? adaptedBy(base, quantizationOf(base, checkpoint)) : [];
    this.adapted = new Set(adapted.map(({ name }) => name));
  }

  /** `codes` is there for a parameter that is still as the base packed it. An adapter is merged into the values that it was trained over, and `frozen` rounds them so anyway. */
  of(
    spec: ParameterSpec,
    { merge, frozen }: { merge: boolean; frozen?: BlockPrecision },
  ): Pick<ParameterSource, 'rows' | 'codes'> {
    const [saved, lora] = [this.saved, this.#checkpoint?.manifest.lora];
    // Balancing moves the routers' biases under LoRA too, so they are saved with the adapters.
    const isSaved = !lora || (merge && spec.role === 'routing-bias');
    const tensors = (isSaved && saved) || this.#base.tensors;
    tensors.check(spec);
    const merges = merge && saved && lora && this.adapted.has(spec.name);
    const rounding = frozen ?? frozenPrecisionOf(spec, merges ? this.#checkpoint?.manifest.quantize : undefined);
    const rows: RowSource = (first, count) => {
      const values = tensors.read(spec, first, count);
      return rounding ? roundWeights(values, spec.columns, rounding) : values;
    };
    if (merges) {
      const { down, up } = adapterSpecs(spec, lora.rank);
      return { rows: merged(spec, rows, saved.read(down), saved.read(up), lora) };
    }
    return tensors.isPacked(spec) ? { rows, codes: (first, count) => tensors.readCodes(spec, first, count) } : { rows };
  }
}
