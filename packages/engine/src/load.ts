/** Decides which weights a model is made of, and puts them on the device. */
import { InputError, type OpenOptions, type TrainMode } from '@temperkit/core';
import { z } from 'zod';
import type { ParameterSpec } from './models/architecture.ts';
import type { Ops } from './ops/ops.ts';
import { parseAs } from './parse.ts';
import type { Checkpoint } from './storage/checkpoint.ts';
import type { ModelFolder } from './storage/model-folder.ts';
import { allAdapterSpecs, initialDown, type Lora } from './weights/lora.ts';
import type { TensorSet } from './weights/tensor-set.ts';
import { fill } from './weights/transfer.ts';
import { type ParameterSource, WeightSet } from './weights/weight-set.ts';

export interface LoadedWeights {
  sets: WeightSet[];
  /** The one of `sets` that learns. */
  trainable?: WeightSet;
  lora?: Lora;
  version: number;
  optimizerSteps: number;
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
  base: ModelFolder,
  lora: Lora,
  trained: TensorSet | undefined,
  seed: number,
): ParameterSource[] {
  return allAdapterSpecs(base.architecture.parameters, lora.rank).flatMap(({ down, up }): ParameterSource[] => {
    if (trained) return [fromFile(down, trained, 'f32'), fromFile(up, trained, 'f32')];
    return [
      { spec: down, precision: 'f32', rows: initialDown(down, seed) },
      { spec: up, precision: 'f32', rows: (_, count) => new Float32Array(count * lora.rank) },
    ];
  });
}

export class Loader {
  readonly #ops: Ops;
  /** The untrained weights of each base, shared by its frozen copies and by all its adapters. */
  readonly #bases = new WeakMap<ModelFolder, WeightSet>();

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

    const sets: WeightSet[] = [];
    try {
      const trained = checkpoint?.tensors('master');
      if (lora || !(training || trained)) sets.push(this.#frozenBase(base));
      if (lora) {
        sets.push(new WeightSet(this.#ops, adapterSources(base, lora, trained, options.seed ?? 0), training));
      } else if (training || trained) {
        sets.push(this.#whole(base, trained ?? base.tensors, training));
      }
      const trainable = training ? sets.at(-1) : undefined;
      const optimizerSteps = (!options.resetOptimizer && checkpoint?.manifest.optimizerSteps) || 0;
      if (trainable && checkpoint && optimizerSteps > 0) {
        for (const slot of ['mean', 'variance'] as const) {
          const tensors = checkpoint.tensors(slot);
          for (const { spec, weight } of trainable.parameters) fill(weight, slot, fromFile(spec, tensors, 'f32').rows);
        }
      }
      return { sets, trainable, lora, version: checkpoint?.manifest.version ?? 0, optimizerSteps };
    } catch (error) {
      for (const set of sets) set.release();
      throw error;
    }
  }

  /** A matrix is served in the precision that the base stores it in, whichever file its values come from. */
  #whole(base: ModelFolder, tensors: TensorSet, trainable: boolean): WeightSet {
    const sources = base.architecture.parameters.map((spec) => fromFile(spec, tensors, base.tensors.precisionOf(spec)));
    return new WeightSet(this.#ops, sources, trainable);
  }

  #frozenBase(base: ModelFolder): WeightSet {
    const set = this.#bases.get(base)?.retain() ?? this.#whole(base, base.tensors, false);
    this.#bases.set(base, set);
    return set;
  }
}
