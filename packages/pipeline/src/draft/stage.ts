/** The last stage: a draft head for the run's final model, or in a recipe with no other stage for the base. */

import { join } from 'node:path';
import { deriveSeed, draw, InputError, maskedPositions, TemperkitError } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { commonestVocabulary } from '@temperkit/spec-decode';
import { DRAFT_SAMPLES, DRAFT_STAGE, type RunState } from '../folder/state.ts';
import type { Inputs } from '../inputs/inputs.ts';
import { studentEfforts } from '../recipe/efforts.ts';
import { modelAt, type Recipe } from '../recipe/schema.ts';
import { keyed, modelSettings } from '../stages/settings.ts';
import { supervisedRows } from '../stages/sft.ts';
import type { Stage } from '../training/stage.ts';
import type { DraftPrompts } from './prompts.ts';
import { sampleForDraft } from './samples.ts';

/** For estimates: one step of a head is about this share of its target's work. */
const HEAD_SHARE = 1 / 25;

export interface DraftTarget {
  /** The stages before this one. */
  stages: readonly Stage[];
  /** The one whose result is the final model, once all have finished. */
  final(state: RunState): Stage | undefined;
}

export function draftStage(
  inputs: Inputs,
  draft: NonNullable<Recipe['draft']>,
  source: DraftPrompts,
  target: DraftTarget,
): Stage {
  const { recipe, info } = inputs;
  const { data: _data, map: _map, encoding: _encoding, epochs, ...settings } = draft;
  const { samples, temperature, batchSize, unroll, stepDecay, loss } = draft;
  const { efforts = studentEfforts(recipe), maxTokens = recipe.rollouts.maxTokens } = draft;
  const seed = deriveSeed(recipe.seed, DRAFT_STAGE);
  const prompts = draw(source.all, draft.prompts, seed);
  const sampling = { temperature, topP: 1, maxTokens };

  return {
    id: DRAFT_STAGE,
    name: DRAFT_STAGE,
    from: null,
    steps: epochs * Math.ceil((prompts.length * samples) / batchSize),
    stepsKey: 'draft.epochs',
    optimizer: draft,
    settings: {
      ...modelSettings(inputs),
      ...keyed('draft', { ...settings, efforts, maxTokens }),
      'draft.data': { content: source.digest },
      'the list of stages before it': target.stages.map(({ id }) => id),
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
      const final = target.final(folder.state);
      const weights = folder.resultOf(final?.id ?? null);
      const model = modelAt(recipe, folder.locate(weights));
      const facts = [modelSettings(inputs), weights, source.digest, draft.prompts, efforts, samples, sampling];
      const file = join(folder.directory, DRAFT_SAMPLES, `${final?.name ?? 'base'}.${digest(facts)}.jsonl`);
      const open = () => runtime.open({ ...model, draft: false });
      const all = await sampleForDraft({ prompts, efforts, samples, sampling, seed, file, open }, run);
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
            vocabulary: ids,
            steps: unroll,
            stepDecay,
            loss,
            seed,
          });
        },
      };
    },
  };
}
