import { InputError, type ModelInfo } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import type { Inputs } from '../stages/shared/stage.ts';

/** The model that a run starts from. A merge is not written yet, so its fingerprint is made of its parts'. */
export async function describeBase({
  recipe,
  runtime,
  signal,
}: Pick<Inputs, 'recipe' | 'runtime' | 'signal'>): Promise<ModelInfo> {
  const { base, merge } = recipe.model;
  const info = await runtime.describe(base, { signal });
  if (!merge) return info;
  if (!runtime.merge) throw new InputError(`model.merge: the ${runtime.name} runtime cannot merge models.`);
  const parts = merge.map(async ({ model, ...how }) => [(await runtime.describe(model, { signal })).fingerprint, how]);
  return { ...info, fingerprint: digest([info.fingerprint, await Promise.all(parts)]) };
}
