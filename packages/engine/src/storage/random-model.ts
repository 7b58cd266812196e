import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createRandom, deriveSeed, randomNormal } from '@temperkit/core';
import { isVector, type ParameterSpec } from '../models/architecture.ts';
import { architectureOf, textConfigOf } from '../models/registry.ts';
import { type RowSource, tensorsOf } from '../weights/transfer.ts';
import { writeModelFiles } from './model-files.ts';
import { WEIGHTS_FILE } from './model-folder.ts';

export interface RandomModelOptions {
  seed: number;
  /** Default `f32`. */
  dtype?: 'f32' | 'bf16';
  /** Repeats a matrix's values after this many, which writes a large model for a benchmark far sooner. */
  period?: number;
}

function repeatInto(values: Float32Array, cycle: Float32Array, offset: number): Float32Array {
  for (let start = -(offset % cycle.length); start < values.length; start += cycle.length) {
    values.set(cycle.subarray(Math.max(0, -start), values.length - start), Math.max(0, start));
  }
  return values;
}

/**
 * Writes an untrained model as config.json and model.safetensors, replacing those files.
 * Matrices are normal with the config's `initializer_range` (default 0.02), gains are 1 and biases 0,
 * unless the architecture starts a parameter in a way of its own.
 */
export async function writeRandomModel(
  directory: string,
  config: Record<string, unknown>,
  { seed, dtype = 'f32', period }: RandomModelOptions,
): Promise<void> {
  const { parameters } = architectureOf(config, 'writeRandomModel: config');
  const range = textConfigOf(config).initializer_range;
  const deviation = typeof range === 'number' ? range : 0.02;
  const initial = (spec: ParameterSpec): RowSource => {
    const random = createRandom(deriveSeed(seed, spec.name));
    const normal = (): number => deviation * randomNormal(random);
    const cycle = period && !isVector(spec) ? new Float32Array(period).map(normal) : undefined;
    return (first, count) => {
      const values = new Float32Array(count * spec.columns);
      const { initial: draw } = spec;
      if (draw) return values.map(() => draw(random));
      if (isVector(spec)) return values.fill(spec.role === 'gain' ? 1 : 0);
      return cycle ? repeatInto(values, cycle, first * spec.columns) : values.map(normal);
    };
  };
  mkdirSync(directory, { recursive: true });
  rmSync(join(directory, WEIGHTS_FILE), { force: true });
  const tensors = parameters.flatMap((spec) => tensorsOf(spec, dtype, initial(spec)));
  writeModelFiles(directory, config, tensors);
}
