/** Whether a recipe's models fit in memory. It is known from their configs, so it comes before any download. */
import { type EstimateOptions, InputError, type Runtime } from '@temperkit/core';
import type { Recipe } from '../recipe/schema.ts';
import { teachersNamedIn } from '../stages/mopd/schema.ts';
import { expertChain } from '../stages/rl/efforts.ts';

export const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;

type Sizes = Pick<EstimateOptions, 'batchTokens' | 'cachedTokens'>;

/** The model as it is opened for training, if any stage trains it. */
const trainedModelOf = ({
  model: { base, qat, quantize, lora },
  sft,
  dpo,
  rl,
  mopd,
  stages,
}: Recipe): EstimateOptions => ({
  ...{ base, qat, quantize },
  train: sft || dpo || rl || mopd || stages ? (lora ? { lora } : 'full') : undefined,
});

/** How many frozen models distillation keeps open. */
export function teachersOpenIn(recipe: Recipe): number {
  if (!recipe.mopd) return 0;
  const experts = Object.values(recipe.domains).flatMap((domain) => expertChain(recipe.rl, domain));
  return recipe.mopd.loadTeachers === 'in-turn'
    ? 1
    : Math.max(experts.length, Object.keys(recipe.mopd.teachers ?? {}).length, 1);
}

/** At the peak: the model that is trained, its teachers or its reference, and the cold start that stays open for judges. */
export async function peakMemory(recipe: Recipe, runtime: Runtime, sizes: Sizes = {}) {
  const estimate = (runtime.estimateMemory ?? runtime.estimate)?.bind(runtime);
  if (!estimate) return undefined;
  const { dpo, mopd, model, domains } = recipe;
  const own = await estimate({ ...trainedModelOf(recipe), ...sizes });
  // Adapters share the base's weights.
  const copyBytes = model.lora ? 0 : (await estimate({ base: model.base, qat: model.qat })).weightBytes;
  const given = await Promise.all(
    teachersNamedIn(mopd).map(async ({ base, quantize }) => (await estimate({ base, quantize })).weightBytes),
  );
  const teacherBytes = given.length > 0 ? Math.max(...given) : copyBytes;
  const judgeBytes = Object.values(domains).some(({ judge }) => judge) ? copyBytes : 0;
  const bytes = own.memoryBytes + Math.max(teachersOpenIn(recipe) * teacherBytes, dpo ? copyBytes : 0) + judgeBytes;
  return { bytes, availableBytes: own.availableBytes };
}

function thriftier(recipe: Recipe): { settings: string; recipe: Recipe }[] {
  const { model, mopd } = recipe;
  const changes: [string, Partial<Recipe>][] = [];
  if (mopd && teachersOpenIn(recipe) > 1) {
    changes.push(['--set mopd.loadTeachers=in-turn', { mopd: { ...mopd, loadTeachers: 'in-turn' } }]);
  }
  if (!model.lora) changes.push(['--set model.lora.rank=16', { model: { ...model, lora: { rank: 16 } } }]);
  for (const quantize of ['int8', 'int4'] as const) {
    const settings = `${model.lora ? '' : '--set model.lora.rank=16 '}--set model.quantize=${quantize}`;
    changes.push([settings, { model: { ...model, lora: model.lora ?? { rank: 16 }, quantize } }]);
  }
  return changes.map(([settings, change]) => ({ settings, recipe: { ...recipe, ...change } }));
}

/** Refuses a run that would allocate until it failed, and names the settings under which it would fit. */
export async function requireMemory(recipe: Recipe, runtime: Runtime): Promise<void> {
  if (!runtime.estimateMemory) return;
  // The least that any run needs, so that none is refused that could have ended.
  const least = { batchTokens: 256, cachedTokens: 256 };
  const { bytes = 0, availableBytes = Number.POSITIVE_INFINITY } = (await peakMemory(recipe, runtime, least)) ?? {};
  if (bytes <= availableBytes) return;
  const fitting: string[] = [];
  for (const other of thriftier(recipe)) {
    const peak = await peakMemory(other.recipe, runtime);
    if (peak && peak.bytes <= availableBytes) fitting.push(`${other.settings} (${gigabytes(peak.bytes)})`);
  }
  const advice =
    fitting.length > 0
      ? `It would fit with ${fitting.join(', or with ')}.`
      : 'No setting makes it fit: use a smaller model, or train on a server with runtime.tinker.';
  throw new InputError(
    `Training ${recipe.model.base} needs at least ${gigabytes(bytes)} of memory, and this machine has ${gigabytes(availableBytes)}. ${advice}`,
  );
}
