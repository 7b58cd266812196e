import { trainedDomains } from '../settings/common.ts';
import { domainConflicts } from '../settings/domain-conflicts.ts';
import { type Problem, problemAt } from '../settings/problems.ts';
import { mopdConflicts } from '../stages/mopd/conflicts.ts';
import { rlConflicts } from '../stages/rl/conflicts.ts';
import { synthesisConflicts } from '../stages/synthesize/conflicts.ts';
import type { Recipe } from './schema.ts';

/** Settings that are each valid alone, and make no sense together. */
export function* conflictsIn(recipe: Recipe): Generator<Problem> {
  const { sft, synthesize, rl, mopd, draft, domains } = recipe;
  const hasTrainTasks = trainedDomains(domains).length > 0;
  if ((rl || mopd) && !hasTrainTasks) {
    yield problemAt('domains', `${rl ? 'rl' : 'mopd'} needs tasks. Add a domain with a train file.`);
  }
  if (draft && !draft.data && !sft?.data && !synthesize && !hasTrainTasks) {
    yield problemAt('draft', 'has no prompts to sample from. Set draft.data, or add a domain with a train file.');
  }
  if (recipe.model.quantize && !recipe.model.lora && (sft || recipe.dpo || rl || mopd || recipe.stages)) {
    yield problemAt(
      'model.quantize',
      'freezes the base, so it needs adapters to train. Add model.lora, such as { rank: 16 }.',
    );
  }
  if (mopd?.quantize && !mopd.teacher && !mopd.teachers) {
    yield problemAt('mopd.quantize', "is for teacher or teachers. A run's own experts follow model.quantize.");
  }
  yield* mergeConflicts(recipe);
  if (mopd) yield* mopdConflicts(mopd, Boolean(rl), domains);
  if (sft && !sft.data && !synthesize) yield problemAt('sft.data', 'this key is required.');
  else if (typeof sft?.validation === 'number' && !sft.data) {
    yield problemAt('sft.validation', 'is a share of sft.data, and there is none. Name a file.');
  }
  if (synthesize && !sft) yield problemAt('synthesize', 'writes rows for SFT, and the recipe has none. Add sft: {}.');
  if (synthesize) yield* synthesisConflicts(synthesize, domains);
  for (const [name, domain] of Object.entries(domains)) yield* domainConflicts(name, domain, Boolean(rl));
  if (rl) yield* rlConflicts(rl, recipe);
}

function* mergeConflicts({ model: { merge = [] }, domains }: Recipe): Generator<Problem> {
  if (merge.every(({ domain }) => domain === undefined)) return;
  const trained = trainedDomains(domains);
  for (const [i, { domain = '', weight }] of merge.entries()) {
    const path = ['model', 'merge', i];
    if (weight <= 0) yield { path: [...path, 'weight'], message: 'must be above 0 in a fitted merge.' };
    if (trained.includes(domain)) continue;
    const message = `each model of a fitted merge needs a domain that has train tasks (found: ${trained.join(', ')}).`;
    yield { path: [...path, 'domain'], message };
  }
}
