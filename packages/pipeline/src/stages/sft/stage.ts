import { deriveSeed, draw, sum } from '@temperkit/core';
import type { SftSpan } from '../../data/spans.ts';
import { validateEveryOf, validationsIn } from '../../data/validation.ts';
import { type Inputs, keyed, type RecipeStage, recipeStage } from '../shared/stage.ts';
import { bundleByPrompt, supervisedRows } from '../shared/supervised.ts';
import { distinctTiles, distinctTokens, total } from '../shared/workload.ts';
import type { SftData } from './data.ts';
import type { SftMigration } from './migration.ts';
import type { SftSettings } from './schema.ts';
import { sftValidator } from './validation.ts';

export const SFT_STAGE = 'sft';

export interface SftRows extends SftData {
  /** Identifies what the synthesize stage adds, if there is one. */
  synthesis?: { stage: string; digest: string };
  migration?: SftMigration;
}

export function sftStage(inputs: Inputs, sft: SftSettings, data: SftRows): RecipeStage {
  const { data: _data, map: _map, encoding: _encoding, maxTokens: _maxTokens, validation: _validation, ...rest } = sft;
  const { epochs, maxSteps, validateEvery, ...training } = rest;
  const { spans, validation, synthesis, migration } = data;
  const bundled = (): SftSpan[][] => (sft.keepPromptsTogether ? bundleByPrompt(spans) : spans.map((span) => [span]));
  const stepsInEpoch = Math.ceil(spans.length / sft.batchSize);
  const keepsLength = migration?.epochs === epochs && migration.maxSteps === maxSteps;
  const steps = keepsLength ? migration.steps : Math.min(epochs * stepsInEpoch, maxSteps ?? Number.POSITIVE_INFINITY);
  return recipeStage(inputs, {
    id: SFT_STAGE,
    kind: 'sft',
    name: 'cold-start',
    from: null,
    needs: synthesis && [synthesis.stage],
    steps,
    stepsKey: maxSteps === undefined ? 'sft.epochs' : 'sft.maxSteps, with sft.epochs,',
    optimizer: sft,
    settings: {
      ...keyed('sft', training),
      synthesize: synthesis && { content: synthesis.digest },
      'sft.validation': validation && { content: validation.digest },
      'sft.data': { content: migration?.digest ?? data.digest },
    },
    reports: data.reports,
    previews: data.previews,
    evaluated: { model: 'cold-start', isHeadline: () => true },
    workload() {
      // Before synthesize has run, there may be no rows yet.
      if (spans.length === 0) return {};
      const batch = draw(bundled(), sft.batchSize, inputs.recipe.seed).flat().slice(0, sft.batchSize);
      const unshared = distinctTokens(batch) / sum(batch.map(({ tokens }) => tokens.length));
      const trained = sum(spans.map(({ mask }) => mask.reduce((count, own) => count + own, 0)));
      const computed = unshared * sum(spans.map(({ tokens }) => tokens.length));
      const epoch = { trainTokens: trained, contextTokens: Math.max(0, computed - trained), updates: stepsInEpoch };
      const validated = sum(validation?.spans.map(({ tokens }) => tokens.length) ?? []);
      return total([
        total([epoch], steps / stepsInEpoch),
        { scoreTokens: validationsIn(validateEvery, steps) * validated },
        { tiles: Math.min(1, steps / stepsInEpoch) * distinctTiles(spans) + distinctTiles(validation?.spans ?? []) },
      ]);
    },
    prepare: async ({ signal }) => ({
      rows: () => supervisedRows(bundled(), sft.batchSize, deriveSeed(inputs.recipe.seed, SFT_STAGE)),
      validator: validation && sftValidator(validation.spans, validateEveryOf(validateEvery, steps), signal),
    }),
  });
}
