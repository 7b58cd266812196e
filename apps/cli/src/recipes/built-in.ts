import { existsSync, statSync } from 'node:fs';
import { InputError } from '@temperkit/core';
import { loadRecipe, parseRecipe, type Recipe, type RecipeInput, type RecipeOverrides } from '@temperkit/pipeline';
import { miniRecipe } from './mini/recipe.ts';
import { smokeRecipe } from './smoke.ts';

const BUILT_IN = new Map<string, { create(): Promise<RecipeInput>; examplePrompt: string }>([
  ['mini', { create: miniRecipe, examplePrompt: 'What is the last digit of 3+8+5+6?' }],
  ['smoke', { create: smokeRecipe, examplePrompt: '3+8+5+6' }],
]);
export const BUILT_IN_NAMES = [...BUILT_IN.keys()];

/** A recipe file, or else a built-in recipe. A folder of the same name, such as an earlier run's, hides nothing. */
export async function findRecipe(
  name: string,
  overrides: RecipeOverrides,
): Promise<{ recipe: Recipe; examplePrompt?: string }> {
  const builtIn = BUILT_IN.get(name);
  if (builtIn && !statSync(name, { throwIfNoEntry: false })?.isFile()) {
    const recipe = parseRecipe(await builtIn.create(), { ...overrides, source: name });
    return { recipe, examplePrompt: builtIn.examplePrompt };
  }
  if (existsSync(name)) return { recipe: await loadRecipe(name, overrides) };
  throw new InputError(`${name}: no such recipe file, nor a built-in recipe (${BUILT_IN_NAMES.join(', ')}).`);
}
