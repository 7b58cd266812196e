import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { InputError } from '@temperkit/core';
import { chatModelProblems } from '../chat-models/conflicts.ts';
import type { ChatModelSettings } from '../chat-models/schema.ts';
import { builtInNamed, isFileName } from './agent-conflicts.ts';
import { conflictsIn } from './conflicts.ts';
import { withDependentDefaults } from './defaults.ts';
import { parseOverride, withValue } from './overrides.ts';
import { isRecord, type KeyPath, type Problem, problemsOf } from './problems.ts';
import { type Recipe, recipeSchema } from './schema.ts';
import { isNamedTemplate } from './template.ts';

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
  if (recipe.sft || recipe.rl || recipe.mopd || recipe.draft) return recipe;
  throw new InputError(`${options.source ?? 'recipe'}: there is nothing to train. Add one of sft, rl, mopd and draft.`);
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
  if (!parsed.success) return refuse(problemsOf(parsed.error.issues, input));
  const recipe = parsed.data;
  const locate = (file: string, path: KeyPath): string =>
    resolve(overrideOf(path) ? '.' : directory, file.replace(/^~(?=[\\/])/, homedir));
  const problems = [...conflictsIn(recipe), ...resolvePaths(recipe, locate)];
  return problems.length > 0 ? refuse(problems) : withDependentDefaults(recipe, input);
}

/** Makes the recipe's paths absolute, in place, and lists those that lead nowhere. */
function resolvePaths(recipe: Recipe, locate: (file: string, path: KeyPath) => string): Problem[] {
  const problems: Problem[] = [];
  const existing = (file: string, ...path: KeyPath): string => {
    const absolute = locate(file, path);
    if (!existsSync(absolute)) problems.push({ path, message: `${absolute} does not exist.` });
    return absolute;
  };
  // `owner/name` is a name on the hub unless such a folder exists.
  const model = (name: string, ...path: KeyPath): string =>
    /^[./~]/.test(name) || existsSync(locate(name, path)) ? existing(name, ...path) : name;
  const chatModel = (settings: ChatModelSettings, ...path: KeyPath): void => {
    const { file, name, url, template } = settings;
    if (file) settings.file = existing(file, ...path, 'file');
    if (name && !url) settings.name = model(name, ...path, 'name');
    if (template && !isNamedTemplate(template)) settings.template = existing(template, ...path, 'template');
    problems.push(...chatModelProblems(settings, path));
  };

  recipe.model.base = model(recipe.model.base, 'model', 'base');
  const { template } = recipe.model;
  if (template && !isNamedTemplate(template)) recipe.model.template = existing(template, 'model', 'template');
  recipe.runtime.cacheDirectory &&= locate(recipe.runtime.cacheDirectory, ['runtime', 'cacheDirectory']);
  if (recipe.mopd?.teacher) recipe.mopd.teacher = model(recipe.mopd.teacher, 'mopd', 'teacher');
  if (recipe.runtime.vllm) recipe.runtime.vllm.base = model(recipe.runtime.vllm.base, 'runtime', 'vllm', 'base');
  if (recipe.synthesize) chatModel(recipe.synthesize.model, 'synthesize', 'model');
  if (recipe.sft?.data) recipe.sft.data = recipe.sft.data.map((file, i) => existing(file, 'sft', 'data', i));
  if (recipe.draft?.data) recipe.draft.data = recipe.draft.data.map((file, i) => existing(file, 'draft', 'data', i));
  for (const [name, domain] of Object.entries(recipe.domains)) {
    for (const key of ['train', 'validation', 'test', 'reward'] as const) {
      const file = domain[key];
      if (file) domain[key] = existing(file, 'domains', name, key);
    }
    const { environment, options, harness, judge } = domain;
    if (judge?.calibration) judge.calibration = existing(judge.calibration, 'domains', name, 'judge', 'calibration');
    if (judge?.grader) judge.grader = existing(judge.grader, 'domains', name, 'judge');
    else if (judge && !judge.coldStart) chatModel(judge, 'domains', name, 'judge');
    if (environment && isFileName(environment))
      domain.environment = existing(environment, 'domains', name, 'environment');
    for (const key of builtInNamed(environment)?.paths ?? []) {
      if (typeof options?.[key] === 'string') options[key] = existing(options[key], 'domains', name, 'options', key);
    }
    for (const key of ['skills', 'modules'] as const) {
      if (harness?.[key]) harness[key] = existing(harness[key], 'domains', name, 'harness', key);
    }
    for (const [id, { mounts = {} }] of Object.entries(harness?.external ?? {})) {
      const path = ['domains', name, 'harness', 'external', id, 'mounts'];
      for (const [seen, source] of Object.entries(mounts)) mounts[seen] = existing(source, ...path, seen);
    }
    for (const [id, server] of Object.entries(harness?.mcp ?? {})) {
      if (server.command) server.cwd = existing(server.cwd ?? '.', 'domains', name, 'harness', 'mcp', id, 'cwd');
    }
  }
  return problems;
}
