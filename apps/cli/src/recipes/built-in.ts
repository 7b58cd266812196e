import { existsSync, statSync } from 'node:fs';
import { InputError } from '@temperkit/core';
import { loadRecipe, parseRecipe, type Recipe, type RecipeOverrides } from '@temperkit/pipeline';
import { miniRecipe } from './mini/recipe.ts';
import { MINI, SMOKE } from './mini/sizes.ts';

const BUILT_IN = new Map([MINI, SMOKE].map((size) => [size.name, size]));
const EXAMPLE_PROMPT = 'What is the last digit of 3+8+5+6?';
export const BUILT_IN_NAMES = [...BUILT_IN.keys()];

/** A recipe file, or else a built-in recipe. A folder of the same name, such as an earlier run's, hides nothing. */
export async function findRecipe(
  name: string,
  overrides: RecipeOverrides,
): Promise<{ recipe: Recipe; examplePrompt?: string }> {
  const size = BUILT_IN.get(name);
  if (size && !statSync(name, { throwIfNoEntry: false })?.isFile()) {
    const recipe = parseRecipe(await miniRecipe(size), { ...overrides, source: name });
    return { recipe, examplePrompt: EXAMPLE_PROMPT };
  }
  if (existsSync(name)) return { recipe: await loadRecipe(name, overrides) };
  throw new InputError(`${name}: no such recipe file, nor a built-in recipe (${BUILT_IN_NAMES.join(', ')}).`);
}
