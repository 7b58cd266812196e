/** Decides which weights a model is made of, and puts them on the device. */
import { InputError, type OpenOptions, type OptimizerName, type QuantizeFormat, type TrainMode } from '@temperkit/core';
import { z } from 'zod';
import { checkBalanceable } from './learning/balancer.ts';
import { keepsSlot } from './learning/optimizer.ts';
import { isVector, type ParameterSpec } from './models/architecture.ts';
import type { Ops } from './ops/ops.ts';
import { parseAs } from './parse.ts';
import type { Checkpoint } from './storage/checkpoint.ts';
import { frozenFormatOf, frozenPrecisionOf } from './storage/frozen-format.ts';
import type { ModelFolder } from './storage/model-folder.ts';
import { adaptedBy, type Quantization, quantizationOf } from './storage/quantization.ts';
import { TrainedValues } from './storage/trained-values.ts';
import type { ImageCache } from './vision/image-cache.ts';
import { adapterSpecs, initialDown, type Lora } from './weights/lora.ts';
import type { Qat } from './weights/qat.ts';
import type { TensorSet } from './weights/tensor-set.ts';
import { fill } from './weights/transfer.ts';
import { type ParameterSource, WeightSet } from './weights/weight-set.ts';

export interface LoadedWeights {
  sets: WeightSet[];
  /** The one of `sets` that learns. */
  trainable?: WeightSet;
  lora?: Lora;
  qat?: Qat;
  quantize?: QuantizeFormat;
  version: number;
  optimizerSteps: number;
  /** Which one took those steps. */
  optimizer?: OptimizerName;
  balanceExperts?: boolean;
  /** Of a model that reads images. Other models may share it. */
  images?: ImageCache;
}

const loraSchema = z.object({
  lora: z.strictObject({ rank: z.int().min(1).max(4096), alpha: z.number().positive().optional() }),
});

export function loraOf(train: TrainMode | undefined): Lora | undefined {
  if (train === undefined || train === 'full') return undefined;
  const { rank, alpha = 2 * rank } = parseAs(loraSchema, train, "train (give 'full' or { lora: { rank } })").lora;
  return { rank, alpha };
}

const describeMode = (lora: Lora | null | undefined): string =>
  lora ? `LoRA of rank ${lora.rank} and alpha ${lora.alpha}` : 'full fine-tuning';

function fromFile(spec: ParameterSpec, tensors: TensorSet, precision: ParameterSource['precision']): ParameterSource {
  tensors.check(spec);
  return { spec, precision, rows: (first, count) => tensors.read(spec, first, count) };
}

function adapterSources(
  adapted: readonly ParameterSpec[],
  lora: Lora,
  trained: TensorSet | undefined,
  seed: number,
): ParameterSource[] {
  return adapted.flatMap((spec): ParameterSource[] => {
    const { down, up } = adapterSpecs(spec, lora.rank);
    if (trained) return [fromFile(down, trained, 'f32'), fromFile(up, trained, 'f32')];
    return [
      { spec: down, precision: 'f32', rows: initialDown(down, seed) },
      { spec: up, precision: 'f32', rows: (_, count) => new Float32Array(count * lora.rank) },
    ];
  });
}

/** Adapters have a copy of their own, which overrides that of the base that they share. */
function routingBiases({ architecture }: ModelFolder, values: TrainedValues): ParameterSource[] {
  return architecture.parameters
    .filter(({ role }) => role === 'routing-bias')
    .map((spec) => ({ spec, precision: 'f32', rows: values.of(spec, { merge: true }).rows }));
}

/** Throws unless LoRA has something to train, and would go on with the very adapters that the checkpoint has. */
function checkAdapters(adapted: readonly ParameterSpec[], values: TrainedValues, checkpoint?: Checkpoint): void {
  if (adapted.length === 0) {
    throw new InputError("LoRA has nothing to train: every projection is in MXFP4. Quantise fewer, or train 'full'.");
  }
  if (!checkpoint) return;
  if (adapted.length === values.adapted.size && adapted.every(({ name }) => values.adapted.has(name))) return;
  throw new InputError(
    `${checkpoint.directory} has adapters on other matrices than those that this "qat" leaves unquantised. ` +
      'Export it with that "qat", and use the export as the base.',
  );
}

export class Loader {
  readonly #ops: Ops;
  /** The untrained weights of each base, by how they are quantised. Frozen copies and adapters share them. */
  readonly #bases = new WeakMap<ModelFolder, Map<string, WeightSet>>();

  constructor(ops: Ops) {
    this.#ops = ops;
  }

  load(base: ModelFolder, checkpoint: Checkpoint | undefined, options: OpenOptions): LoadedWeights {
    const training = options.train !== undefined;
    const asked = loraOf(options.train);
    const lora = checkpoint ? (checkpoint.manifest.lora ?? undefined) : asked;
    if (checkpoint && training && describeMode(asked) !== describeMode(lora)) {
      const advice = 'Train it the same way, or export it and use the export as the base.';
      throw new InputError(
        `${checkpoint.directory} was saved by ${describeMode(lora)}, not ${describeMode(asked)}. ${advice}`,
      );
    }

    const quantization = quantizationOf(base, checkpoint, options.qat);
    const quantize = frozenFormatOf(checkpoint, options.quantize);
    if (quantize && training && !lora) {
      throw new InputError(
        `quantize: ${quantize} freezes the weights, so only LoRA can train. To train them in 4 bits, use "qat".`,
      );
    }
    const values = new TrainedValues(base, checkpoint);
    const adapted = adaptedBy(base, quantization).filter(({ name }) => training || values.adapted.has(name));
    if (lora && training) checkAdapters(adapted, values, checkpoint);
    // An adapter on a matrix that is now quantised is merged into it first, as in an export.
    const changed = lora ? adapted.length < values.adapted.size : training || checkpoint !== undefined;
    const balanceExperts = training && options.balanceExperts;
    if (balanceExperts) checkBalanceable(base.architecture);

    const sets: WeightSet[] = [];
    try {
      if (changed) sets.push(this.#whole(base, values, quantization, quantize, training ? 'trainable' : 'checkpoint'));
      else sets.push(this.#frozenBase(base, values, quantization, quantize));
      if (lora) {
        const adapters = adapterSources(adapted, lora, values.saved, options.seed ?? 0);
        sets.push(new WeightSet(this.#ops, [...adapters, ...routingBiases(base, values)], training));
      }
      const trainable = training ? sets.at(-1) : undefined;
      const optimizerSteps = (!options.resetOptimizer && checkpoint?.manifest.optimizerSteps) || 0;
      const optimizer = checkpoint?.manifest.optimizer;
      if (trainable && checkpoint && optimizerSteps > 0) {
        for (const slot of ['variance', 'mean'] as const) {
          const tensors = checkpoint.tensors(slot);
          for (const { spec, weight } of trainable.parameters) {
            if (keepsSlot(spec, slot, optimizer)) fill(weight, slot, fromFile(spec, tensors, 'f32').rows);
          }
        }
      }
      const version = checkpoint?.manifest.version ?? 0;
      const qat = quantization?.settings;
      return { sets, trainable, lora, qat, quantize, version, optimizerSteps, optimizer, balanceExperts };
    } catch (error) {
      for (const set of sets) set.release();
      throw error;
    }
  }

  /** Unless it is quantised, a matrix runs in the precision that the base stores it in, wherever its values come from. */
  #whole(
    base: ModelFolder,
    values: TrainedValues,
    quantization: Quantization | undefined,
    quantize: QuantizeFormat | undefined,
    use: 'trainable' | 'checkpoint' | 'base',
  ): WeightSet {
    const sources = base.architecture.parameters.map((spec): ParameterSource => {
      if (!quantization?.names.has(spec.name)) {
        const frozen = frozenPrecisionOf(spec, quantize);
        // A checkpoint of all weights is not rounded, so that it gives the same bits as the trainer that saved it.
        const roundable = use === 'base' && !frozen && !isVector(spec) && !spec.experts;
        return {
          spec,
          precision: frozen ?? base.tensors.precisionOf(spec),
          roundable,
          rows: values.of(spec, { merge: false }).rows,
        };
      }
      return {
        spec,
        precision: 'mxfp4',
        scaleRule: quantization.settings.scaleRule,
        ...values.of(spec, { merge: true }),
      };
    });
    return new WeightSet(this.#ops, sources, use === 'trainable');
  }

  #frozenBase(
    base: ModelFolder,
    values: TrainedValues,
    quantization: Quantization | undefined,
    quantize: QuantizeFormat | undefined,
  ): WeightSet {
    const key = [quantize, quantization?.settings.scaleRule, ...(quantization?.names ?? [])].join();
    const sets = this.#bases.get(base) ?? new Map<string, WeightSet>();
    const set = sets.get(key)?.retain() ?? this.#whole(base, values, quantization, quantize, 'base');
    this.#bases.set(base, sets.set(key, set));
    return set;
  }
}
