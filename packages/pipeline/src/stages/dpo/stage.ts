/** DPO. The reference is the model that the stage starts from, which under LoRA shares the base's weights. */

import type { TrainingSpan } from '@temperkit/chat';
import { deriveSeed, type Model, onDemand, sum } from '@temperkit/core';
import { dpoRows, sequenceLogprob } from '@temperkit/rl';
import { inEpochs, resultOf, type Validator } from '@temperkit/trainer';
import { contentDigest } from '../../data/identity.ts';
import { previewsOf } from '../../data/previews.ts';
import { validateEveryOf, validationsIn } from '../../data/validation.ts';
import { type Inputs, keyed, type RecipeStage, recipeStage } from '../shared/stage.ts';
import { distinctTiles } from '../shared/workload.ts';
import { loadPairs, type Pair, type PairSet } from './pairs.ts';
import type { DpoSettings } from './schema.ts';

export async function dpoStage(inputs: Inputs, dpo: DpoSettings, from: string | null): Promise<RecipeStage> {
  const { data: _data, map: _map, encoding: _encoding, maxTokens: _maxTokens, validation: _validation, ...rest } = dpo;
  const { epochs, maxSteps = Number.POSITIVE_INFINITY, validateEvery, ...training } = rest;
  const { train, validation } = await loadPairs(inputs, dpo);
  const batches = inEpochs(
    train.pairs.map((pair) => [pair]),
    dpo.batchSize,
    deriveSeed(inputs.recipe.seed, 'dpo'),
  );
  const steps = Math.min(epochs * batches.steps, maxSteps);
  const tokensIn = ({ reports }: PairSet): number => sum(reports.map(({ tokens }) => tokens));

  return recipeStage(inputs, {
    ...{ id: 'dpo', kind: 'dpo', from, steps, stepsKey: 'dpo.maxSteps, with dpo.epochs,', optimizer: dpo },
    settings: {
      ...keyed('dpo', training),
      'dpo.validation': dpo.validation && { content: contentDigest(validation.pairs) },
      'dpo.data': { content: contentDigest(train.pairs) },
    },
    reports: [...train.reports, ...validation.reports],
    previews: previewsOf('dpo', train.chosen, validation.chosen),
    evaluated: { model: 'dpo' },
    workload() {
      const passes = steps / batches.steps;
      const trained = sum(train.pairs.map(({ chosen, rejected }) => sum(chosen.mask) + sum(rejected.mask)));
      // The two sides of a pair share their prompt in training.
      const contextTokens = (passes * (tokensIn(train) - trained)) / 2;
      const scoreTokens =
        (passes + Math.min(passes, 1)) * tokensIn(train) +
        (1 + validationsIn(validateEvery, steps)) * tokensIn(validation);
      const tilesIn = ({ pairs }: PairSet): number => distinctTiles(pairs.flatMap(Object.values<TrainingSpan>));
      const tiles = Math.min(passes, 1) * tilesIn(train) + tilesIn(validation);
      return { trainTokens: passes * trained, contextTokens, scoreTokens, tiles, updates: steps, opens: 1 };
    },
    async prepare(run) {
      const reference = onDemand(run.runtime, resultOf(run, from).model);
      const known = new Map<TrainingSpan, number>();
      const referenceOf = async (span: TrainingSpan): Promise<number> => {
        const logprob = known.get(span) ?? (await sequenceLogprob(reference, span));
        known.set(span, logprob);
        return logprob;
      };
      const batchOf = async (model: Model, pairs: readonly Pair[]) => {
        const withReference = pairs.map(async (pair) => {
          const [referenceChosen, referenceRejected] = await Promise.all([
            referenceOf(pair.chosen),
            referenceOf(pair.rejected),
          ]);
          return { ...pair, referenceChosen, referenceRejected };
        });
        return dpoRows(model, await Promise.all(withReference), dpo.beta);
      };
      const validator: Validator = {
        every: validateEveryOf(validateEvery, steps),
        async validate(model) {
          const sums: Record<string, number> = {};
          for (let start = 0; start < validation.pairs.length; start += dpo.batchSize) {
            run.signal?.throwIfAborted();
            const pairs = validation.pairs.slice(start, start + dpo.batchSize);
            for (const [name, value] of Object.entries((await batchOf(model, pairs)).metrics)) {
              sums[name] = (sums[name] ?? 0) + value * pairs.length;
            }
          }
          const means = Object.entries(sums).map(([name, total]) => [name, total / validation.pairs.length]);
          return { metrics: Object.fromEntries(means) };
        },
      };
      return {
        rows: (model) => ({ next: (step) => batchOf(model, batches.at(step).items) }),
        validator: dpo.validation ? validator : undefined,
        close: reference.close,
      };
    },
  });
}
