import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { at, type CheckpointRef, type Effort, InputError } from '@temperkit/core';
import { readJson } from '@temperkit/core/node';
import { studentEfforts } from '../recipe/efforts.ts';
import { type Recipe, recipeSchema } from '../recipe/schema.ts';
import type { TemplateSettings } from '../recipe/template.ts';
import { DRAFT_STAGE, locate, MARKED_BASE, STATE_FILE, stateSchema } from './state.ts';

export const RECIPE_FILE = 'recipe.json';

/** Ready for `Runtime.open` and `Runtime.export`. */
export interface NamedCheckpoint extends TemplateSettings {
  /** `base`, `cold-start`, `expert-DOMAIN-EFFORT`, `primed-student` or `student`. */
  name: string;
  base: string;
  checkpoint?: CheckpointRef;
  qat?: Recipe['model']['qat'];
  /** The efforts that these weights were trained to follow when asked. Only a student has any. */
  efforts: Effort[];
  /** The folder of the draft head that the run trained for these weights. */
  draft?: string;
}

export interface StoredRun {
  recipe: Recipe;
  /** The base model, then the result of each finished stage, in order. */
  checkpoints: NamedCheckpoint[];
  /** The name of the run's final model or, while it is unfinished, of the latest. */
  final: string;
}

export async function isRunFolder(directory: string): Promise<boolean> {
  return [STATE_FILE, RECIPE_FILE].every((name) => existsSync(join(directory, name)));
}

/** Reads a run folder without locking it, so the run may still be going. */
export async function readRun(directory: string): Promise<StoredRun> {
  const isRun = await isRunFolder(directory);
  const state = isRun && (await readJson(join(directory, STATE_FILE), stateSchema));
  const recipe = isRun && (await readJson(join(directory, RECIPE_FILE), recipeSchema));
  if (!state || !recipe)
    throw new InputError(`${directory} is not a run folder: it lacks ${STATE_FILE} or ${RECIPE_FILE}.`);

  const { lora: _, ...model } = recipe.model;
  if (existsSync(join(directory, MARKED_BASE))) model.base = resolve(directory, MARKED_BASE);
  const checkpoints: NamedCheckpoint[] = [{ name: 'base', ...model, efforts: [] }];
  const { [DRAFT_STAGE]: draft, ...stages } = state.stages;
  for (const { name, done, weights } of Object.values(stages)) {
    const efforts = ['student', 'primed-student'].includes(name) ? studentEfforts(recipe) : [];
    if (done) checkpoints.push({ name, ...model, checkpoint: locate(resolve(directory), weights), efforts });
  }
  const drafted = draft?.done && checkpoints.find(({ name }) => name === state.final);
  if (drafted) drafted.draft = locate(resolve(directory), draft.weights)?.location;
  return { recipe, checkpoints, final: state.final ?? at(checkpoints, checkpoints.length - 1).name };
}

/** One of a run's checkpoints by name, by default its final model. */
export async function findCheckpoint(directory: string, name?: string): Promise<NamedCheckpoint> {
  const { checkpoints, final } = await readRun(directory);
  if (name === undefined && checkpoints.length === 1 && !checkpoints[0]?.draft) {
    throw new InputError(`${directory}: no stage has finished yet. Resume the run, or ask for "base".`);
  }
  const found = checkpoints.find((checkpoint) => checkpoint.name === (name ?? final));
  if (found) return found;
  const names = checkpoints.map((checkpoint) => checkpoint.name).join(', ');
  throw new InputError(`${directory} has no finished checkpoint named "${name}". It has: ${names}.`);
}
