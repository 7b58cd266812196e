import { readEfforts } from '@temperkit/chat';
import { InputError, type MergeOptions } from '@temperkit/core';
import { greedyAttempts } from '../stages/shared/greedy-attempts.ts';
import type { Inputs } from '../stages/shared/stage.ts';

/** The models of `model.merge`. One that has a domain brings its own attempts at it, for the merge to be fitted to. */
export async function modelsToMerge(inputs: Inputs): Promise<MergeOptions['models']> {
  const { recipe, runtime, signal, domains } = inputs;
  const models = [];
  for (const { model, weight, domain: name, tasks } of recipe.model.merge ?? []) {
    const domain = domains.find((each) => each.name === name);
    if (!domain?.train) {
      models.push({ model, weight });
      continue;
    }
    const sequences: number[][] = [];
    for (const effort of [null, ...(await readEfforts((await runtime.describe(model, { signal })).directory))]) {
      const attempts = await greedyAttempts(inputs, inputs, { base: model, domain, set: domain.train, effort }, tasks);
      if (attempts.some(({ spans }) => spans.some(({ media }) => media))) {
        throw new InputError(
          `model.merge: a merge is fitted to text alone, and domains.${name} has images. Leave "domain" out.`,
        );
      }
      sequences.push(...attempts.flatMap(({ spans }) => spans.map(({ tokens }) => [...tokens])));
    }
    models.push({ model, weight, sequences });
  }
  return models;
}
