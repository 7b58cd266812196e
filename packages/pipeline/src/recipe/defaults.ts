/**
 * Defaults that depend on the rest of a recipe or on its data. A run keeps those that it has trained under, so it
 * resumes whatever they would be today.
 */

import { join } from 'node:path';
import { readJson } from '@temperkit/core/node';
import { RECIPE_FILE, type SavedRun } from '@temperkit/trainer';
import { z } from 'zod';
import { RUN_DATE, trainedDomains } from '../settings/common.ts';
import { isRecord, valueAt } from '../settings/problems.ts';
import { withValue } from './overrides.ts';
import type { Recipe } from './schema.ts';

/**
 * Adapters start at zero and have few weights to move, so they learn well only at a higher rate. Their updates cost next
 * to nothing, so SFT takes many small steps. AdamW's first steps are its largest, which a warm-up tempers.
 */
const ADAPTER_DEFAULTS = {
  sft: { learningRate: 1e-3, batchSize: 4, warmupSteps: 8, schedule: 'linear' },
  dpo: { learningRate: 5e-5 },
  rl: { learningRate: 1e-4, warmupSteps: 2 },
  mopd: { learningRate: 1e-4, warmupSteps: 2 },
  'mopd.sft': { learningRate: 5e-4, steps: 200, batchSize: 4, warmupSteps: 8, schedule: 'linear' },
};

/** What a stored recipe means by leaving one of these out. */
const UNWRITTEN: Record<string, unknown> = {
  'model.toolDeclaration': 'schemas',
  'model.toolCalls': 'hermes',
  'rl.revisitShare': 0,
  'mopd.from': 'cold-start',
};

/** For each parsed recipe, the keys that it left to such a default. */
const defaulted = new WeakMap<Recipe, readonly string[]>();

const valueOfKey = (root: unknown, key: string): unknown => valueAt(root, key.split('.'));

/** A copy with other values at these keys. `left` are the keys that are still left to a default. */
export function withValues(
  recipe: Recipe,
  values: Record<string, unknown>,
  left = defaulted.get(recipe) ?? [],
): Recipe {
  const entries = Object.entries(values);
  const changed = entries.reduce((root, [key, value]) => withValue(root, key.split('.'), value) as Recipe, recipe);
  defaulted.set(changed, left);
  return changed;
}

/** `written` is the recipe before the schema filled it in. */
export function withDependentDefaults(recipe: Recipe, written: unknown): Recipe {
  const adapted = Object.entries(ADAPTER_DEFAULTS)
    .filter(([section]) => valueOfKey(recipe, section))
    .flatMap(([section, own]) => Object.entries(own).map(([key, value]) => [`${section}.${key}`, value] as const));
  const keys = [
    ...adapted.map(([key]) => key),
    ...Object.keys(recipe.domains).map((name) => `domains.${name}.budgeted`),
    ...(recipe.rl ? ['rl.maxScoreDrop', 'rl.revisitShare'] : []),
    ...(recipe.mopd ? ['mopd.from'] : []),
    ...(recipe.draft ? ['draft.loss'] : []),
    'model.toolDeclaration',
    'model.toolCalls',
    'model.date',
    'rollouts.maxTokens',
    'rollouts.cache',
  ].filter((key) => valueOfKey(written, key) === undefined);
  const trained = trainedDomains(recipe.domains);
  const values = [
    ...(recipe.model.lora ? adapted : []),
    // Only SFT teaches a model to read signatures, and given teachers have had theirs.
    ['model.toolDeclaration', recipe.sft || recipe.mopd?.teachers ? 'short' : 'schemas'],
    ['model.toolCalls', 'native'],
    ['model.date', RUN_DATE],
    ['mopd.from', recipe.rl && trained.length === 1 ? 'expert' : 'cold-start'],
  ] as const;
  return withValues(recipe, Object.fromEntries(values.filter(([key]) => keys.includes(key))), keys);
}

/** Replaces the default of a key. One that the recipe sets, or that its run has trained under, stays. */
export function withDefault(recipe: Recipe, key: string, value: unknown): Recipe {
  const keys = defaulted.get(recipe) ?? [];
  return keys.includes(key) ? withValues(recipe, { [key]: value }, keys) : recipe;
}

interface BegunRun {
  /** Its `recipe.json`, as stored. */
  recipe: unknown;
  /** The stages that it has trained and keeps, by id. */
  stages: SavedRun['stages'];
}

/** The recipe under the defaults that a saved run has trained with. */
export async function asBegun(recipe: Recipe, { directory, stages }: SavedRun): Promise<Recipe> {
  const ids = Object.keys(stages);
  if (ids.length === 0) return recipe;
  const run = { recipe: await readJson(join(directory, RECIPE_FILE), z.unknown()), stages };
  const keys = defaulted.get(recipe) ?? [];
  const trainsOnAttempts = Boolean(recipe.rl ?? recipe.mopd);
  const isInUse = (key: string): boolean => {
    const section = key.split('.').slice(0, -1).join('-');
    if (section === 'rl') return Object.values(stages).some(({ kind }) => kind === 'rl');
    if (section === 'model') return true;
    if (key === 'mopd.from' || section === 'mopd-sft') return ids.some((id) => id.startsWith('mopd'));
    if (section in ADAPTER_DEFAULTS || section === 'draft') return ids.includes(section);
    // What decides the attempts also decides the stored scores of a run that only evaluates.
    return ids.some((id) => !['sft', 'dpo'].includes(id) || !trainsOnAttempts);
  };
  const kept = keys.filter(isInUse).flatMap((key) => {
    const value = valueOfKey(run.recipe, key) ?? UNWRITTEN[key] ?? unwrittenScope(key, run);
    return value === undefined ? [] : [[key, value] as const];
  });
  const left = keys.filter((key) => !kept.some(([name]) => name === key));
  return withValues(recipe, Object.fromEntries(kept), left);
}

/** A format 1 recipe may lack `budgeted`, which there means all output for an agent, and otherwise thinking. */
function unwrittenScope(key: string, { recipe, stages }: BegunRun): unknown {
  const domain = key.endsWith('.budgeted') && valueOfKey(recipe, key.replace(/\.budgeted$/, ''));
  if (!isRecord(domain)) return undefined;
  const trained = Object.values(stages).find(({ settings }) => key in settings);
  return trained?.settings[key] ?? (domain.harness || domain.sandbox || domain.environment ? 'output' : 'thinking');
}
