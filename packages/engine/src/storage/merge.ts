/** Task arithmetic: the base, plus what each of its fine-tunings changed. */
import { InputError } from '@temperkit/core';
import type { ParameterSpec } from '../models/architecture.ts';
import { type RowSource, tensorsOf } from '../weights/transfer.ts';
import { writeDirectory } from './atomic-directory.ts';
import { copyCompanions, SHARD_BYTES, writeModelFiles } from './model-files.ts';
import type { ModelFolder } from './model-folder.ts';

export interface Tuned {
  folder: ModelFolder;
  weight: number;
}

/** Unrelated weights have a cosine near 0, and a fine-tuning keeps one near 1. */
const LEAST_COSINE = 0.5;

const shapesOf = ({ architecture }: ModelFolder): string =>
  JSON.stringify(architecture.parameters.map(({ columns, parts }) => [columns, parts]));

export function requireTunedFrom(base: ModelFolder, folder: ModelFolder): void {
  const refusal = `${folder.directory} cannot be merged: it is not a fine-tuning of ${base.directory}`;
  if (shapesOf(folder) !== shapesOf(base)) throw new InputError(`${refusal}, whose tensors have other shapes.`);
  let [product, baseSquares, ownSquares] = [0, 0, 0];
  for (const spec of base.architecture.parameters.filter(({ role }) => role === 'projection')) {
    const own = folder.tensors.read(spec, 0, 1);
    for (const [i, value] of base.tensors.read(spec, 0, 1).entries()) {
      product += value * (own[i] ?? 0);
      baseSquares += value ** 2;
      ownSquares += (own[i] ?? 0) ** 2;
    }
  }
  if (product < LEAST_COSINE * Math.sqrt(baseSquares * ownSquares)) {
    throw new InputError(`${refusal}, whose weights are unlike its own.`);
  }
}

function sumOf(base: ModelFolder, models: readonly Tuned[], spec: ParameterSpec): RowSource {
  return (first, count) => {
    const start = base.tensors.read(spec, first, count);
    const sum = start.slice();
    for (const { folder, weight } of models) {
      const own = folder.tensors.read(spec, first, count);
      for (let i = 0; i < sum.length; i++) sum[i] = (sum[i] ?? 0) + weight * ((own[i] ?? 0) - (start[i] ?? 0));
    }
    return sum;
  };
}

/** It streams from file to file, in f32: bf16 would round most of the changes away. What `fit` gives replaces the sum. */
export function writeMerged(
  directory: string,
  base: ModelFolder,
  models: readonly Tuned[],
  fit?: (spec: ParameterSpec) => Float32Array | undefined,
): void {
  let latest: { spec: ParameterSpec; values?: Float32Array } | undefined;
  const tensors = base.architecture.parameters.flatMap((spec) =>
    tensorsOf(spec, 'f32', (first, count) => {
      if (latest?.spec !== spec) latest = { spec, values: fit?.(spec) };
      const rows = latest.values?.subarray(first * spec.columns, (first + count) * spec.columns);
      return rows ?? sumOf(base, models, spec)(first, count);
    }),
  );
  writeDirectory(directory, (staging) => {
    writeModelFiles(staging, base.config, [...tensors, ...base.copiedTensors()], SHARD_BYTES);
    copyCompanions(base, staging);
  });
}
