import type { TrainingSpan } from '@temperkit/chat';
import { createRandom, deriveSeed, shuffled } from '@temperkit/core';
import { sftRow } from '@temperkit/rl';
import { digest } from '../digest.ts';
import type { Inputs } from '../inputs/inputs.ts';
import type { Recipe } from '../recipe/schema.ts';
import { mean } from '../statistics.ts';
import type { RowSource, Stage } from '../training/stage.ts';
import { keyed, modelSettings } from './settings.ts';

export const SFT_STAGE = 'sft';

/** The stage that ends in the cold start. Without SFT the base model is the cold start. */
export const coldStartOf = (recipe: Recipe): string | null => (recipe.sft ? SFT_STAGE : null);

export function sftStage(inputs: Inputs, sft: NonNullable<Recipe['sft']>): Stage {
  const { data: _data, map: _map, encoding: _encoding, maxTokens: _maxTokens, epochs, maxSteps, ...training } = sft;
  const spans = inputs.sft;
  const bundles = sft.keepPromptsTogether ? bundleByPrompt(spans) : spans.map((span) => [span]);
  const stepsInEpoch = Math.ceil(spans.length / sft.batchSize);
  const steps = Math.min(epochs * stepsInEpoch, maxSteps ?? Number.POSITIVE_INFINITY);
  return {
    id: SFT_STAGE,
    name: 'cold-start',
    from: null,
    steps,
    stepsKey: maxSteps === undefined ? 'sft.epochs' : 'sft.maxSteps, with sft.epochs,',
    optimizer: sft,
    settings: {
      ...modelSettings(inputs),
      ...keyed('sft', training),
      synthesize: inputs.synthesis && { content: inputs.synthesis.digest },
      'sft.data': { content: digest(spans) },
    },
    workload() {
      // Before synthesize has run, there may be no rows yet.
      if (spans.length === 0) return { trainTokens: 0, sampleTokens: 0, scoreTokens: 0 };
      const tokensInRow = mean(bundles.map(tokensIn)) * (bundles.length / spans.length);
      return {
        trainTokens: Math.round((steps / stepsInEpoch) * spans.length * tokensInRow),
        sampleTokens: 0,
        scoreTokens: 0,
      };
    },
    prepare: async () => ({
      rows: () => supervisedRows(bundles, sft.batchSize, deriveSeed(inputs.recipe.seed, SFT_STAGE)),
    }),
  };
}

/**
 * Batches over epochs, each shuffled anew. A batch is a function of its step alone, so there is no state to save.
 *
 * Epochs are cut at every `batchSize` rows, and a cut inside a bundle moves to the bundle's end. So bundles stay whole,
 * and the number of steps does not depend on the shuffle.
 */
export function supervisedRows(bundles: readonly TrainingSpan[][], batchSize: number, seed: number): RowSource {
  const pieces = bundles.flatMap((bundle) => chunks(bundle, batchSize));
  const stepsInEpoch = Math.max(1, Math.ceil(pieces.flat().length / batchSize));
  let current: { epoch: number; batches: TrainingSpan[][] } | undefined;

  const batchesOf = (epoch: number): TrainingSpan[][] => {
    const batches = Array.from({ length: stepsInEpoch }, (): TrainingSpan[] => []);
    let placed = 0;
    for (const piece of shuffled(pieces, createRandom(deriveSeed(seed, epoch)))) {
      batches[Math.floor(placed / batchSize)]?.push(...piece);
      placed += piece.length;
    }
    return batches;
  };

  return {
    async next(step) {
      const epoch = Math.floor(step / stepsInEpoch);
      if (current?.epoch !== epoch) current = { epoch, batches: batchesOf(epoch) };
      const spans = current.batches[step % stepsInEpoch] ?? [];
      return { rows: spans.map((span) => ({ row: sftRow(span) })), metrics: { epoch: epoch + 1 } };
    },
  };
}

const promptLength = ({ mask }: TrainingSpan): number => mask.indexOf(1);

export function bundleByPrompt(spans: readonly TrainingSpan[]): TrainingSpan[][] {
  const bundles = new Map<string, TrainingSpan[]>();
  for (const span of spans) {
    const prompt = span.tokens.slice(0, promptLength(span)).join();
    const bundle = bundles.get(prompt) ?? [];
    bundles.set(prompt, bundle);
    bundle.push(span);
  }
  return [...bundles.values()];
}

/** With their shared prompt counted once. */
function tokensIn(bundle: readonly TrainingSpan[]): number {
  return bundle.reduce((total, span, i) => total + span.tokens.length - (i > 0 ? promptLength(span) : 0), 0);
}

function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
