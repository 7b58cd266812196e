import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { InputError } from '@temperkit/core';
import { isRecord, type KeyPath, type Problem, problemsOf } from '../settings/problems.ts';
import { conflictsIn } from './conflicts.ts';
import { withDependentDefaults } from './defaults.ts';
import { parseOverride, withValue } from './overrides.ts';
import { resolvePaths } from './paths.ts';
import { type Recipe, recipeSchema } from './schema.ts';

export interface RecipeOverrides {
  /** Each is `a.b=value`; `a.b=` removes a key. A path given here is relative to the working directory. */
  set?: readonly string[];
  seed?: number;
}

export interface ParseOptions extends RecipeOverrides {
  /** What the recipe's paths are relative to. By default the working directory. */
  directory?: string;
  /** What errors call the recipe. */
  source?: string;
  /** The line of the source that holds a key. */
  lineOf?: (path: KeyPath) => number | undefined;
}

const MOST_LEVELS = 100;

/** A YAML alias can make a value hold itself. */
const isDeeperThan = (levels: number, value: unknown): boolean =>
  isRecord(value) && (levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner)));

/** Checks a recipe, fills in its defaults and makes its paths absolute. Every problem is named in one `InputError`. */
export function parseRecipe(value: unknown, options: ParseOptions = {}): Recipe {
  const recipe = parseSettings(value, options);
  if (recipe.sft || recipe.dpo || recipe.rl || recipe.mopd || recipe.draft || recipe.stages?.length) return recipe;
  throw new InputError(
    `${options.source ?? 'recipe'}: there is nothing to train. Add one of sft, dpo, rl, mopd, draft and stages.`,
  );
}

/** `parseRecipe` for settings that need have no stage, such as those of an evaluation. */
export function parseSettings(value: unknown, options: ParseOptions): Recipe {
  const { directory = '.', source = 'recipe', set = [], seed, lineOf } = options;
  if (!isRecord(value) || Array.isArray(value)) {
    throw new InputError(`${source}: a recipe is a mapping with keys such as model and sft.`);
  }
  if (isDeeperThan(MOST_LEVELS, value))
    throw new InputError(`${source}: a recipe nests at most ${MOST_LEVELS} levels.`);
  const overrides = [...set, ...(seed === undefined ? [] : [`seed=${seed}`])].map(parseOverride);
  const { $schema: _forEditors, ...keys } = value;
  const written = typeof keys.model === 'string' ? { ...keys, model: { base: keys.model } } : keys;
  const input = overrides.reduce<unknown>((root, { path, value }) => withValue(root, path, value), written);
  const overrideOf = (path: KeyPath) => overrides.findLast((o) => o.path.every((key, i) => key === String(path[i])));

  const refuse = (problems: readonly Problem[]): never => {
    const lines = problems.map(({ path, message }) => {
      const line = lineOf?.(path);
      const override = overrideOf(path);
      const place = override ? `--set ${override.text}` : line ? `${source} line ${line}` : source;
      return [place, path.join('.'), message].filter(Boolean).join(': ');
    });
    throw new InputError([...new Set(lines)].join('\n'));
  };

  const parsed = recipeSchema.safeParse(input);
  if (!parsed.success) return refuse(problemsOf(parsed.error.issues, input, recipeSchema));
  const recipe = parsed.data;
  const locate = (file: string, path: KeyPath): string =>
    resolve(overrideOf(path) ? '.' : directory, file.replace(/^~(?=[\\/])/, homedir));
  const problems = [...conflictsIn(recipe), ...resolvePaths(recipe, locate)];
  return problems.length > 0 ? refuse(problems) : withDependentDefaults(recipe, input);
}
