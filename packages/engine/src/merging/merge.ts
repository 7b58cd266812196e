import type { Loader } from '../load.ts';
import type { Ops } from '../ops/ops.ts';
import { type Tuned, writeMerged } from '../storage/merge.ts';
import type { ModelFolder } from '../storage/model-folder.ts';
import { fitted } from './fit.ts';
import { Moments } from './moments.ts';

/** What least squares cannot fit, such as a norm or a routed expert, is the models' weighted mean. */
export function writeFitted(
  { ops, loader }: { ops: Ops; loader: Loader },
  directory: string,
  base: ModelFolder,
  given: readonly (Tuned & { sequences: readonly (readonly number[])[] })[],
): void {
  const total = given.reduce((sum, { weight }) => sum + weight, 0);
  const models = given.map((model) => ({ ...model, weight: model.weight / total, moments: new Moments(ops) }));
  try {
    for (const { folder, sequences, moments } of models) {
      const weights = loader.load(folder, undefined, { base: folder.directory });
      try {
        moments.add(folder.architecture, weights, sequences);
      } finally {
        for (const set of weights.sets) set.release();
      }
    }
    writeMerged(directory, base, models, (spec) => fitted(ops, base, models, spec));
  } finally {
    for (const { moments } of models) moments.dispose();
  }
}
