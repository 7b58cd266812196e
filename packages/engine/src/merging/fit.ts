/**
 * A merge by least squares (RegMean: Jin et al., 2023). Each projection becomes the matrix whose outputs are nearest
 * to each model's own on that model's own text: W = base + (Σ change × moments) (Σ moments)⁻¹.
 */
import type { ParameterSpec } from '../models/architecture.ts';
import type { Ops } from '../ops/ops.ts';
import type { Tuned } from '../storage/merge.ts';
import type { ModelFolder } from '../storage/model-folder.ts';
import { addScaled, inverse, timesTransposed } from './dense.ts';
import type { Moments } from './moments.ts';

/** The share that the diagonal gains, so that the models are averaged along inputs that no text showed. */
const RIDGE = 0.05;
/** For a feature that was always zero. The mean feature has a moment of 1. */
const FLOOR = 1e-6;

/** The merged values, or nothing for a parameter that has no moments. */
export function fitted(
  ops: Ops,
  base: ModelFolder,
  models: readonly (Tuned & { moments: Moments })[],
  spec: ParameterSpec,
): Float32Array | undefined {
  const { columns } = spec;
  const read = models.flatMap((model) => {
    const moments = model.moments.of(spec.name);
    return moments ? { ...model, moments } : [];
  });
  if (read.length === 0) return undefined;
  const start = base.tensors.read(spec);
  const [total, pulls] = [new Float32Array(columns * columns), new Float32Array(start.length)];
  for (const { folder, weight, moments } of read) {
    for (let i = 0; i < moments.length; i += columns + 1) moments[i] = (1 + RIDGE) * (moments[i] ?? 0) + FLOOR;
    const change = addScaled(folder.tensors.read(spec), start, -1);
    addScaled(pulls, timesTransposed(ops, change, moments, columns), weight);
    addScaled(total, moments, weight);
  }
  return addScaled(start, timesTransposed(ops, pulls, inverse(ops, total, columns, RIDGE / (1 + RIDGE)), columns), 1);
}
