import type { Command } from 'commander';
import { type EngineOptions, repeated, whole, withEngineOptions } from '../options.ts';
import { BUILT_IN_NAMES, findRecipe } from './built-in.ts';

export interface RecipeFlags extends EngineOptions {
  seed?: number;
  set?: string[];
}

export const withRecipeOptions = (command: Command): Command =>
  withOverrideOptions(
    command.argument('<recipe>', `a YAML, JSON or TypeScript file, or a built-in name: ${BUILT_IN_NAMES.join(', ')}`),
  );

export function withOverrideOptions(command: Command): Command {
  return withEngineOptions(
    command
      .option('--seed <n>', "replaces the recipe's seed", whole)
      .option(
        '--set <key=value>',
        'replaces a value of the recipe, such as rl.steps=20. The value is YAML, and key= removes the key; repeatable',
        repeated,
      ),
  );
}

/** The flags, each as `key=value`. */
export function overridesOf({ seed, set = [], backend, device, matmul, threads }: RecipeFlags): string[] {
  const flags = Object.entries({ backend, device, matmul, threads }).filter(([, value]) => value !== undefined);
  return [
    ...set,
    ...flags.map(([key, value]) => `runtime.${key}=${value}`),
    ...(seed === undefined ? [] : [`seed=${seed}`]),
  ];
}

export const recipeOf = (name: string, flags: RecipeFlags): ReturnType<typeof findRecipe> =>
  findRecipe(name, { set: overridesOf(flags) });
