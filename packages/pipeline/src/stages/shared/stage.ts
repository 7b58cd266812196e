/** What the stages of a recipe share. */

import type { ChatFormat } from '@temperkit/chat';
import type { Effort, ModelInfo, Runtime } from '@temperkit/core';
import type { Workers } from '@temperkit/rollouts';
import {
  type RunState,
  type StageSettings,
  type TrainingStage,
  type TrainingStageOptions,
  trainingStage,
} from '@temperkit/trainer';
import type { InputCache } from '../../data/cache.ts';
import type { EvaluationTasks } from '../../data/evaluation-tasks.ts';
import type { LeftOut } from '../../data/left-out.ts';
import type { Previews } from '../../data/previews.ts';
import type { Limit } from '../../data/report.ts';
import type { RecipeDomain } from '../../domains/domain.ts';
import type { Emit } from '../../results/events.ts';
import type { DataReport } from '../../results/summary.ts';
import type { CommonSettings } from '../../settings/common.ts';
import { promptKey, promptSettings } from '../../settings/template.ts';
import type { Assumptions } from './assumptions.ts';
import type { Workload } from './workload.ts';

/** A teacher that the recipe names. */
export interface GivenTeacher {
  key: string;
  base: string;
  quantize?: CommonSettings['model']['quantize'];
  info: ModelInfo;
  /** Absent for `mopd.teacher`, which teaches every domain. */
  domain?: string;
  /** Those that it follows when asked. */
  efforts: Effort[];
}

/** What a recipe names apart from its stages, read and checked. */
export interface Inputs {
  /** With the defaults that depend on the data. */
  recipe: CommonSettings;
  runtime: Runtime;
  info: ModelInfo;
  format: ChatFormat;
  /** Identifies the template that the recipe names, if it does. */
  template: string | undefined;
  domains: RecipeDomain[];
  teachers: GivenTeacher[];
  /** The stage that ends in the cold start. Without SFT the base model is the cold start. */
  coldStart: string | null;
  /** Those that a student learns to follow. None when it has a single teacher for each domain. */
  efforts: Effort[];
  /** The most tokens in a prompt. */
  promptLimit: Limit;
  /** What every stage's rows must stay clear of, and the record of what was left out for it. */
  evaluation: EvaluationTasks;
  leftOut: LeftOut;
  cache: InputCache;
  /** Present where rollouts are done by workers. */
  workers?: Workers;
  emit: Emit;
  signal: AbortSignal | undefined;
}

/** How the final evaluation scores a stage's result. */
export interface Evaluated {
  /** What the results call it. */
  model: string;
  /** By default all. */
  domains?: readonly RecipeDomain[];
  /** `prompted` says whether the effort goes into the prompt, as for a student, or only labels an expert. */
  efforts?: readonly (Effort | null)[];
  prompted?: boolean;
  /** The domains in which no effort is asked for. */
  withoutEfforts?: readonly string[];
  /** Whether it gets `eval.headlineSamples`. */
  isHeadline?(records: RunState['stages']): boolean;
}

export interface RecipeStage extends TrainingStage {
  /** Apart from opening its own model and saving the result. */
  workload?(assumed: Assumptions): Partial<Workload>;
  evaluated?: Evaluated;
  /** Of the files that it alone reads. */
  reports?: readonly DataReport[];
  previews?: Previews;
}

type StageOptions = TrainingStageOptions & Omit<RecipeStage, keyof TrainingStage> & { settings: StageSettings };

/** A stage that also depends on the recipe's model and seed. */
export function recipeStage(inputs: Inputs, options: StageOptions): RecipeStage {
  const settings = { ...modelSettings(inputs), ...options.settings };
  // A finished stage samples no more, so it keeps the cap that it had.
  return { ...trainingStage(options), settings, freeOnceDone: ['rollouts.maxTokens'] };
}

/** A recipe section's values by their full keys. */
export function keyed(prefix: string, section: object): StageSettings {
  return Object.fromEntries(Object.entries(section).map(([key, value]) => [`${prefix}.${key}`, value]));
}

export function modelSettings({ recipe, info, format, template, coldStart }: Inputs): StageSettings {
  return {
    'model.base': { content: [info.fingerprint, format.fingerprint] },
    'model.template': template && { content: template },
    ...keyed('model.templateVariables', recipe.model.templateVariables ?? {}),
    ...keyed('model', promptSettings(recipe.model)),
    'model.lora': recipe.model.lora,
    'model.qat': recipe.model.qat,
    'model.quantize': recipe.model.quantize,
    seed: recipe.seed,
    sft: coldStart ? 'present' : undefined,
  };
}

/** For a stage that starts from the cold start, unless another comes between. */
export const startSettings = ({ coldStart }: Inputs, from: string | null): StageSettings => ({
  'the stage that it starts from': from === coldStart ? undefined : from,
});

/** What quantising adds to the key of a stored result. Nothing where it is not set, so that such keys do not depend on it. */
export const qatKey = ({ model: { qat, quantize } }: CommonSettings): unknown[] =>
  [qat, quantize].filter((setting) => setting !== undefined);

/** Identifies the model at some saved weights, for the store of its measurements. */
export function identityOf({ recipe, info }: Inputs, weights: unknown): unknown[] {
  return [info.fingerprint, weights, ...qatKey(recipe), ...promptKey(recipe.model)];
}

/** The limit on prompts is left out: if it drops other tasks, their digest shows it. */
export function rolloutSettings({ maxPromptTokens: _, cache, ...rollouts }: CommonSettings['rollouts']): StageSettings {
  // A saved stage that names no `cache` recomputes.
  return keyed('rollouts', { ...rollouts, ...(cache === 'keep' && { cache }) });
}
