/** Task arithmetic: the base, plus what each of its fine-tunings changed. */
import { InputError } from '@temperkit/core';
import type { ParameterSpec } from '../models/architecture.ts';
import { type RowSource, tensorsOf } from '../weights/transfer.ts';
import { writeDirectory } from './atomic-directory.ts';
import { copyCompanions, SHARD_BYTES, writeModelFiles } from './model-files.ts';
import type { ModelFolder } from './model-folder.ts';

interface Tuned {
  folder: ModelFolder;
  weight: number;
}

/** Unrelated weights have a cosine near 0, and a fine-tuning keeps one near 1. */
const LEAST_COSINE = 0.5;

const shapesOf = ({ architecture }: ModelFolder): string =>
  JSON.stringify(architecture.parameters.map(({ columns, parts }) => [columns, parts]));

function requireTunedFrom(base: ModelFolder, folder: ModelFolder): void {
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

/** It streams from file to file, with no device. In bf16 most of the changes would be rounded away. */
export function writeMerged(directory: string, base: ModelFolder, models: readonly Tuned[]): void {
  for (const { folder } of models) requireTunedFrom(base, folder);
  const tensors = base.architecture.parameters.flatMap((spec) => tensorsOf(spec, 'f32', sumOf(base, models, spec)));
  writeDirectory(directory, (staging) => {
    writeModelFiles(staging, base.config, [...tensors, ...base.copiedTensors()], SHARD_BYTES);
    copyCompanions(base, staging);
  });
}
