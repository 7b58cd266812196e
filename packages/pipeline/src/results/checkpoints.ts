import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { at, type CheckpointRef, type Effort, InputError } from '@temperkit/core';
import { readJson } from '@temperkit/core/node';
import { locate, RECIPE_FILE, readState, STATE_FILE, type StageRecord } from '@temperkit/trainer';
import { z } from 'zod';
import { type CommonSettings, modelSchema } from '../settings/common.ts';
import type { TemplateSettings } from '../settings/template.ts';

/** In a run folder: the final model, and the base if the run added XTML's markers or merged other models into it. */
export const [EXPORT_FOLDER, MARKED_BASE, MERGED_BASE] = ['model', 'base-xtml', 'base-merged'];

/** The setting in which a student's stages list the efforts that given teachers follow. */
export const TAUGHT_EFFORTS = "the teachers' efforts";

/** As much of a stored recipe as its checkpoints depend on. */
const storedSchema = z.object({
  model: modelSchema,
  /** Absent in a run of `runStages`, which has no recipe of its own. */
  rollouts: z.unknown().optional(),
  rl: z.object({ efforts: z.record(z.string(), z.unknown()).optional() }).optional(),
});

/** Ready for `Runtime.open` and `Runtime.export`. */
export interface NamedCheckpoint extends TemplateSettings {
  /** `base`, `cold-start`, `dpo`, `expert-DOMAIN-EFFORT`, `primed-student`, `student`, or a custom stage's. */
  name: string;
  base: string;
  checkpoint?: CheckpointRef;
  qat?: CommonSettings['model']['qat'];
  quantize?: CommonSettings['model']['quantize'];
  /** The efforts that these weights were trained to follow when asked. Only a student, and what starts from one, has any. */
  efforts: Effort[];
  /** The folder of the draft head that the run trained for these weights. */
  draft?: string;
}

export interface RunCheckpoints {
  /** The base model, then the result of each finished stage, in order. */
  checkpoints: NamedCheckpoint[];
  /** The name of the run's final model or, while it is unfinished, of the latest. */
  final: string;
}

export async function isRunFolder(directory: string): Promise<boolean> {
  return [STATE_FILE, RECIPE_FILE].every((name) => existsSync(join(directory, name)));
}

/** Reads a run folder without locking it, so the run may still be going. */
export async function readCheckpoints(directory: string): Promise<RunCheckpoints> {
  const isRun = await isRunFolder(directory);
  const state = isRun && (await readState(directory));
  const recipe = isRun && (await readJson(join(directory, RECIPE_FILE), storedSchema));
  if (!state || !recipe)
    throw new InputError(`${directory} is not a run folder: it lacks ${STATE_FILE} or ${RECIPE_FILE}.`);

  const { lora: _, merge, ...model } = recipe.model;
  // A stored recipe that names no way to call tools was trained on `<tool_call>` blocks.
  if (recipe.rollouts) model.toolCalls ??= 'hermes';
  if (merge) model.base = resolve(directory, MERGED_BASE);
  if (existsSync(join(directory, MARKED_BASE))) model.base = resolve(directory, MARKED_BASE);
  const checkpoints: NamedCheckpoint[] = [{ name: 'base', ...model, efforts: [] }];
  const records = Object.values(state.stages);
  const draft = records.find(({ kind }) => kind === 'draft');
  const isStudent = (record: StageRecord | undefined): boolean =>
    record !== undefined &&
    (['student', 'primed-student'].includes(record.name) || isStudent(state.stages[record.from ?? '']));
  const taught = records.flatMap(({ settings }) => settings[TAUGHT_EFFORTS]);
  const learned = (['max', 'high', 'low'] as const).filter(
    (effort) => recipe.rl?.efforts?.[effort] || taught.includes(effort),
  );
  for (const record of records.filter((each) => each.done && each !== draft)) {
    const checkpoint = locate(resolve(directory), record.weights);
    checkpoints.push({ name: record.name, ...model, checkpoint, efforts: isStudent(record) ? learned : [] });
  }
  const drafted = draft?.done && checkpoints.find(({ name }) => name === state.final);
  if (drafted) drafted.draft = locate(resolve(directory), draft.weights)?.location;
  return { checkpoints, final: state.final ?? at(checkpoints, checkpoints.length - 1).name };
}

/** One of a run's checkpoints by name, by default its final model. */
export async function findCheckpoint(directory: string, name?: string): Promise<NamedCheckpoint> {
  const { checkpoints, final } = await readCheckpoints(directory);
  if (name === undefined && checkpoints.length === 1 && !checkpoints[0]?.draft) {
    throw new InputError(`${directory}: no stage has finished yet. Resume the run, or ask for "base".`);
  }
  const found = checkpoints.find((checkpoint) => checkpoint.name === (name ?? final));
  if (found) return found;
  const names = checkpoints.map((checkpoint) => checkpoint.name).join(', ');
  throw new InputError(`${directory} has no finished checkpoint named "${name}". It has: ${names}.`);
}
