import { createHash } from 'node:crypto';
import type { TrainingSpan } from '@temperkit/chat';
import { createRandom, deriveSeed, draw, shuffled, sum } from '@temperkit/core';
import { sftRow } from '@temperkit/rl';
import { distinctTokens, total } from '../estimate/workload.ts';
import type { Inputs } from '../inputs/inputs.ts';
import type { SftSpan } from '../inputs/spans.ts';
import type { Recipe } from '../recipe/schema.ts';
import type { RowSource, Stage } from '../training/stage.ts';
import { keyed, modelSettings } from './settings.ts';

type Span = TrainingSpan | SftSpan;

export const SFT_STAGE = 'sft';

/** The stage that ends in the cold start. Without SFT the base model is the cold start. */
export const coldStartOf = (recipe: Recipe): string | null => (recipe.sft ? SFT_STAGE : null);

export function sftStage(inputs: Inputs, sft: NonNullable<Recipe['sft']>): Stage {
  const { data: _data, map: _map, encoding: _encoding, maxTokens: _maxTokens, epochs, maxSteps, ...training } = sft;
  const spans = inputs.sft;
  const bundled = (): SftSpan[][] => (sft.keepPromptsTogether ? bundleByPrompt(spans) : spans.map((span) => [span]));
  const stepsInEpoch = Math.ceil(spans.length / sft.batchSize);
  const { sftMigration: migration } = inputs;
  const keepsLength = migration?.epochs === epochs && migration.maxSteps === maxSteps;
  const steps = keepsLength ? migration.steps : Math.min(epochs * stepsInEpoch, maxSteps ?? Number.POSITIVE_INFINITY);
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
      'sft.data': { content: migration?.digest ?? inputs.sftDigest },
    },
    workload() {
      // Before synthesize has run, there may be no rows yet.
      if (spans.length === 0) return {};
      const batch = draw(bundled(), sft.batchSize, inputs.recipe.seed).flat().slice(0, sft.batchSize);
      const unshared =
        distinctTokens(batch.map(({ tokens }) => tokens)) / sum(batch.map(({ tokens }) => tokens.length));
      const trained = sum(spans.map(({ mask }) => mask.reduce((count, own) => count + own, 0)));
      const computed = unshared * sum(spans.map(({ tokens }) => tokens.length));
      const epoch = { trainTokens: trained, contextTokens: Math.max(0, computed - trained), updates: stepsInEpoch };
      return total([epoch], steps / stepsInEpoch);
    },
    prepare: async () => ({
      rows: () => supervisedRows(bundled(), sft.batchSize, deriveSeed(inputs.recipe.seed, SFT_STAGE)),
    }),
  };
}

/**
 * Batches over epochs, each shuffled anew. A batch is a function of its step alone, so there is no state to save.
 *
 * Epochs are cut at every `batchSize` rows, and a cut inside a bundle moves to the bundle's end. So bundles stay whole,
 * and the number of steps does not depend on the shuffle.
 */
export function supervisedRows(bundles: readonly Span[][], batchSize: number, seed: number): RowSource {
  const pieces = bundles.flatMap((bundle) => (bundle.length === 1 ? [bundle] : chunks(bundle, batchSize)));
  const stepsInEpoch = Math.max(1, Math.ceil(pieces.flat().length / batchSize));
  let current: { epoch: number; batches: Span[][] } | undefined;

  const batchesOf = (epoch: number): Span[][] => {
    const batches = Array.from({ length: stepsInEpoch }, (): Span[] => []);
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
      // Copied, since sending a view to another thread would send all the rows that it lies among.
      const rows = spans.map(({ tokens, mask }) => ({ row: sftRow({ tokens: [...tokens], mask: [...mask] }) }));
      return { rows, metrics: { epoch: epoch + 1 } };
    },
  };
}

const promptLength = ({ mask }: Span): number => mask.indexOf(1);

export function bundleByPrompt<T extends Span>(spans: readonly T[]): T[][] {
  const bundles = new Map<string, T[]>();
  for (const span of spans) {
    const prompt = createHash('sha256')
      .update(new Int32Array(span.tokens.slice(0, promptLength(span))))
      .digest('base64');
    const bundle = bundles.get(prompt) ?? [];
    bundles.set(prompt, bundle);
    bundle.push(span);
  }
  return [...bundles.values()];
}

function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
