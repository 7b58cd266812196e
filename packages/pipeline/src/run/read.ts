import { join } from 'node:path';
import { readJson } from '@temperkit/core/node';
import { RECIPE_FILE, readRunSummary } from '@temperkit/trainer';
import { type Recipe, recipeSchema } from '../recipe/schema.ts';
import { type RunCheckpoints, readCheckpoints } from '../results/checkpoints.ts';
import type { Summary } from '../results/summary.ts';

export interface StoredRun extends RunCheckpoints {
  recipe: Recipe;
}

/** Reads a run folder without locking it, so the run may still be going. */
export async function readRun(directory: string): Promise<StoredRun> {
  const checkpoints = await readCheckpoints(directory);
  return { ...checkpoints, recipe: (await readJson(join(directory, RECIPE_FILE), recipeSchema)) as Recipe };
}

/** A run has a summary only once it has finished. */
export const readSummary = (directory: string) => readRunSummary(directory) as Promise<Summary | undefined>;
