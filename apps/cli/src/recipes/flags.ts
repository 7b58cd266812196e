import type { Command } from 'commander';
import { type EngineOptions, repeated, whole, withEngineOptions } from '../options.ts';
import { BUILT_IN_NAMES, findRecipe } from './built-in.ts';

export interface RecipeFlags extends EngineOptions {
  seed?: number;
  set?: string[];
}

export function withRecipeOptions(command: Command): Command {
  return withEngineOptions(
    command
      .argument('<recipe>', `a YAML, JSON or TypeScript file, or a built-in name: ${BUILT_IN_NAMES.join(', ')}`)
      .option('--seed <n>', "replaces the recipe's seed", whole)
      .option('--set <key=value>', 'replaces a value of the recipe, such as rl.steps=20; repeatable', repeated),
  );
}

export function recipeOf(
  name: string,
  { seed, set = [], backend, device, threads }: RecipeFlags,
): ReturnType<typeof findRecipe> {
  const flags = Object.entries({ backend, device, threads }).filter(([, value]) => value !== undefined);
  return findRecipe(name, { set: [...set, ...flags.map(([key, value]) => `runtime.${key}=${value}`)], seed });
}
