import { join } from 'node:path';
import { InputError, messageOf, type Runtime } from '@temperkit/core';
import { readJson } from '@temperkit/core/node';
import { z } from 'zod';
import { RECIPE_FILE } from '../folder/read-run.ts';
import { locate, type RunState, STATE_FILE, type StageRecord, stateSchema, weightsIn } from '../folder/state.ts';
import { withDefaultsOf } from '../recipe/defaults.ts';
import { isRecord } from '../recipe/problems.ts';
import type { Recipe } from '../recipe/schema.ts';
import { withoutStages } from './redo.ts';
import { learningRateAt } from './schedule.ts';
import type { Settings, Stage } from './stage.ts';

/** The recipe under the defaults that the run in `directory`, if there is one, has trained with. */
export async function asBegun(recipe: Recipe, directory: string, redo: readonly string[]): Promise<Recipe> {
  const state = await readJson(join(directory, STATE_FILE), stateSchema);
  if (!state || Object.keys(state.stages).length === 0) return recipe;
  const stored = await readJson(join(directory, RECIPE_FILE), z.unknown());
  return withDefaultsOf(recipe, { recipe: stored, stages: withoutStages(state, redo).stages });
}

/** Refuses a recipe under which the steps already taken would have been different, unless they are to be redone. */
export function checkUnchanged(
  directory: string,
  state: RunState,
  stages: readonly Stage[],
  redo: readonly string[],
): void {
  const needed = [...redo];
  let first: string | undefined;
  for (const [id, record] of Object.entries(state.stages)) {
    if (!withoutStages(state, needed).stages[id]) continue;
    const stage = stages.find((candidate) => candidate.id === id);
    const change = stage
      ? (changedSetting(record, stage) ?? changedSteps(record, stage))
      : 'the recipe no longer has it';
    if (!change) continue;
    first ??= `Stage ${id} has trained for ${record.step} steps, and ${change}`;
    needed.push(id);
  }
  if (!first) return;
  const kept = withoutStages(state, needed).stages;
  const lost = Object.keys(state.stages).filter((id) => !kept[id]);
  throw new InputError(
    `${directory} cannot resume with this recipe. ${first}. Undo the change, start a run in another folder, or pass ` +
      `${needed.map((id) => `--redo ${id}`).join(' ')} to discard the training of ${lost.join(', ')}.`,
  );
}

function changedSetting({ settings: before, done }: StageRecord, stage: Stage): string | undefined {
  const { settings: now, keptOnceSaved = [] } = stage;
  // A finished stage samples no more, so it keeps the cap that it had.
  const kept = done ? [...keptOnceSaved, 'rollouts.maxTokens'] : keptOnceSaved;
  return changedKey(before, now, kept);
}

/** The first difference between two sets of settings, in words. */
export function changedKey(before: Settings, now: Settings, kept: readonly string[] = []): string | undefined {
  const show = (value: unknown): string => JSON.stringify(value) ?? 'not set';
  const key = Object.keys({ ...now, ...before }).find(
    (key) => !kept.includes(key) && show(before[key]) !== show(now[key]),
  );
  if (key === undefined) return undefined;
  const isContent = [before[key], now[key]].some((value) => isRecord(value) && 'content' in value);
  return isContent
    ? `the content of ${key} has changed`
    : `${key} was ${show(before[key])} and is now ${show(now[key])}`;
}

function changedSteps(
  { step, steps: before, done }: StageRecord,
  { steps, stepsKey, optimizer }: Stage,
): string | undefined {
  if (steps === before) return undefined;
  const change = `${stepsKey} now gives ${steps} steps in place of ${before}`;
  if (done) return `${change}, though the stage has finished`;
  if (steps < step) return `${change}, fewer than it has taken`;
  if (learningRateAt(optimizer, step - 1, steps) === learningRateAt(optimizer, step - 1, before)) return undefined;
  return `${change}, which under the ${optimizer.schedule} schedule changes the rates already used`;
}

/** Has the runtime check every checkpoint that the run still needs. */
export async function verifyCheckpoints(
  directory: string,
  state: RunState,
  runtime: Runtime,
  base: string,
): Promise<void> {
  for (const weights of weightsIn(Object.values(state.stages))) {
    const checkpoint = locate(directory, weights) ?? weights;
    await runtime.verify?.({ base, checkpoint }).catch((error: unknown) => {
      throw new InputError(`The run cannot resume from ${checkpoint.location}: ${messageOf(error)}`, { cause: error });
    });
  }
}
