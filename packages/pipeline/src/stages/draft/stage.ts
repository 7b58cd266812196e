/** The last stage: a draft head for the run's final model, or in a recipe with no other stage for the base. */

import { join } from 'node:path';
import { deriveSeed, draw, InputError, maskedPositions, onDemand, TemperkitError } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { commonestVocabulary } from '@temperkit/spec-decode';
import { type Origin, resultOf, type Stage } from '@temperkit/trainer';
import { type Inputs, keyed, modelSettings, type RecipeStage, recipeStage } from '../shared/stage.ts';
import { supervisedRows } from '../shared/supervised.ts';
import type { DraftPrompts } from './prompts.ts';
import { sampleForDraft } from './samples.ts';
import type { DraftSettings } from './schema.ts';

export const DRAFT_STAGE = 'draft';

/** For estimates: one step of a head is about this share of its target's work. */
const HEAD_SHARE = 1 / 25;

/** `final` is the run's final model, and `earlier` the stages before this one. */
export function draftStage(
  inputs: Inputs,
  draft: DraftSettings,
  source: DraftPrompts,
  final: Origin,
  earlier: readonly Stage[],
): RecipeStage {
  const { recipe, info, format } = inputs;
  const { data: _data, map: _map, encoding: _encoding, epochs, ...settings } = draft;
  const { samples, temperature, batchSize, unroll, stepDecay, loss } = draft;
  const { efforts = inputs.efforts, maxTokens = recipe.rollouts.maxTokens } = draft;
  const seed = deriveSeed(recipe.seed, DRAFT_STAGE);
  const prompts = draw(source.all, draft.prompts, seed);
  const sampling = { temperature, topP: 1, maxTokens };

  return recipeStage(inputs, {
    id: DRAFT_STAGE,
    kind: 'draft',
    from: null,
    needs: earlier.map(({ id }) => id),
    reports: source.reports,
    steps: epochs * Math.ceil((prompts.length * samples) / batchSize),
    stepsKey: 'draft.epochs',
    optimizer: draft,
    settings: {
      ...keyed('draft', { ...settings, efforts, maxTokens }),
      'draft.data': { content: source.digest },
      'the list of stages before it': earlier.map(({ id }) => id),
    },
    workload({ replyTokens }) {
      const sampleTokens = prompts.length * samples * Math.min(replyTokens, maxTokens);
      return {
        trainTokens: Math.round(epochs * sampleTokens * unroll * HEAD_SHARE),
        sampleTokens,
        scoreTokens: Math.round(2 * prompts.length * source.tokens + sampleTokens),
      };
    },
    async prepare(run) {
      const { runtime, folder } = run;
      const { name, weights, model } = resultOf(run, final);
      const facts = [modelSettings(inputs), weights, source.digest, draft.prompts, efforts, samples, sampling];
      const file = join(folder.directory, 'samples', `${name}.${digest(facts)}.jsonl`);
      const sampler = onDemand(runtime, { ...model, draft: false });
      const all = await sampleForDraft(
        { prompts, efforts, sampler, format, sampling, size: samples, seed },
        file,
        run,
      ).finally(sampler.close);
      const bundles = all.filter((spans) => spans.length > 0);
      if (bundles.length === 0) throw new TemperkitError('draft: every attempt met an outage. Run again to retry.');

      const sampled = bundles
        .flat()
        .map(({ tokens, mask }) => Array.from(maskedPositions(mask), (i) => tokens[i] ?? 0));
      const { ids } = commonestVocabulary(sampled, { size: draft.vocabulary, targetSize: info.vocabularySize });
      return {
        // A prompt's samples stay together, so that the target's pass over the prompt serves them all.
        rows: () => supervisedRows(bundles, batchSize, seed),
        async open(resume) {
          if (!runtime.trainDraft) throw new InputError(`The ${runtime.name} runtime cannot train a draft.`);
          return runtime.trainDraft({
            ...model,
            resume,
            machineMemory: folder.state.machineMemory,
            vocabulary: ids,
            steps: unroll,
            stepDecay,
            loss,
            seed,
          });
        },
      };
    },
  });
}
