import { type AddTokensOptions, createRandom, deriveSeed, InputError, randomNormal } from '@temperkit/core';
import type { ParameterSpec } from '../models/architecture.ts';
import { architectureOf, withTextSettings } from '../models/registry.ts';
import { rowPieces } from '../weights/tensor-set.ts';
import { packedTensorsOf, type RowSource, tensorsOf } from '../weights/transfer.ts';
import { writeDirectory } from './atomic-directory.ts';
import { copyCompanions, SHARD_BYTES, writeModelFiles } from './model-files.ts';
import type { ModelFolder } from './model-folder.ts';
import { packedConfig } from './packed-config.ts';
import { quantizationOf } from './quantization.ts';

type NewTokens = AddTokensOptions['tokens'];

/** The mean row, and the root mean square of an element's distance from it. */
function momentsOf(pieces: Iterable<Float32Array>, columns: number): { mean: Float64Array; deviation: number } {
  const sums = new Float64Array(columns);
  let [rows, squares] = [0, 0];
  for (const piece of pieces) {
    for (let i = 0; i < piece.length; i++) {
      const value = piece[i] ?? 0;
      sums[i % columns] = (sums[i % columns] ?? 0) + value;
      squares += value * value;
    }
    rows += piece.length / columns;
  }
  const mean = sums.map((sum) => sum / rows);
  const variance = (squares / rows - mean.reduce((total, value) => total + value * value, 0)) / columns;
  return { mean, deviation: Math.sqrt(Math.max(variance, 0)) };
}

/**
 * An embedding or a head with the new rows in place. Each starts halfway between the mean row and those that it is
 * like, and then moves as far in a seeded direction of its own as the old rows lie from their mean.
 *
 * A mere blend of old rows can never get the highest logit, so LoRA, which leaves these rows alone, could not teach it.
 */
function withNewRows(base: ModelFolder, spec: ParameterSpec, tokens: NewTokens): RowSource {
  const { columns } = spec;
  const oldRows = base.architecture.vocabularySize;
  const read: RowSource = (first, count) => base.tensors.read(spec, first, count);
  // Rows from the first new id on are padding, which was never trained.
  function* trained(): Generator<Float32Array> {
    for (const piece of rowPieces(Math.min(oldRows, ...tokens.map(({ id }) => id)), columns)) yield read(...piece);
  }
  const { mean, deviation } = momentsOf(trained(), columns);
  const rows = new Map(
    tokens.map(({ id, like }) => {
      const pieces = like.map((token) => read(token, 1));
      const near = like.length > 0 ? momentsOf(pieces, columns).mean : mean;
      const random = createRandom(deriveSeed(spec.name, id));
      return [id, near.map((value, i) => (value + (mean[i] ?? 0)) / 2 + deviation * randomNormal(random))];
    }),
  );
  return (first, count) => {
    const values = new Float32Array(count * columns);
    if (first < oldRows) values.set(read(first, Math.min(count, oldRows - first)));
    for (let row = first; row < first + count; row++) {
      if (rows.has(row) || row >= oldRows) values.set(rows.get(row) ?? mean, (row - first) * columns);
    }
    return values;
  };
}

/** Writes a copy of a model with rows for new tokens. It streams from file to file, with no device. */
export function writeWithTokens(directory: string, base: ModelFolder, tokens: NewTokens): void {
  const { vocabularySize } = base.architecture;
  const unknown = tokens.flatMap(({ like }) => like).find((token) => token >= vocabularySize);
  if (unknown !== undefined) {
    throw new InputError(`addTokens: "like" names token ${unknown}, and ${base.directory} has ${vocabularySize}.`);
  }
  const size = { vocab_size: Math.max(vocabularySize, ...tokens.map(({ id }) => id + 1)) };
  // What the base has packed stays so, except a table, whose new rows MXFP4 could not hold.
  const stored = quantizationOf(base);
  const kept = base.architecture.parameters.filter(({ name, role }) => role !== 'table' && stored?.names.has(name));
  const packed = stored && { ...stored, names: new Set(kept.map(({ name }) => name)) };
  const tensors = architectureOf(withTextSettings(base.config, size), base.directory).parameters.flatMap((spec) => {
    const old = base.architecture.parameters.find(({ name }) => name === spec.name) ?? spec;
    if (kept.includes(old)) return packedTensorsOf(spec, (first, count) => base.tensors.readCodes(old, first, count));
    const copied: RowSource = (first, count) => base.tensors.read(old, first, count);
    const source = spec.role === 'table' ? withNewRows(base, old, tokens) : copied;
    return tensorsOf(spec, base.tensors.precisionOf(old), source);
  });
  writeDirectory(directory, (staging) => {
    writeModelFiles(
      staging,
      withTextSettings(packedConfig(base, packed), size),
      [...tensors, ...base.copiedTensors()],
      SHARD_BYTES,
    );
    copyCompanions(base, staging);
  });
}
