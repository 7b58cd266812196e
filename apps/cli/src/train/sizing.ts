/** Fits a recipe to the machine's memory, and what it holds out to the time. */
import { join } from 'node:path';
import { at, type Runtime } from '@temperkit/core';
import { readJson } from '@temperkit/core/node';
import { isRunFolder, type Plan, type Recipe } from '@temperkit/pipeline';
import { valueAt } from '@temperkit/pipeline/internal';
import { RECIPE_FILE } from '@temperkit/trainer';
import { z } from 'zod';
import type { Contents, Kind } from './contents.ts';
import { STAGES } from './recipe.ts';

/** The rest is for other programs. */
const MEMORY_SHARE = 0.75;
/** Validations after the one at the start. */
const VALIDATIONS = 4;
/** The shares of the time for scoring before and after, and for one validation. */
const [EVAL_SHARE, VALIDATION_SHARE] = [0.25, 0.04];
const LEAST_HELD_OUT = 20;
/** Scoring a row against training on it. */
const SCORE_COST = 0.5;

/** The most exact base that fits. If none does, the run says what it would need. */
export async function quantizeToFit({ model, runtime: settings }: Recipe, runtime: Runtime) {
  for (const quantize of [undefined, 'int8'] as const) {
    const estimate = await runtime.estimateMemory?.({
      base: model.base,
      quantize,
      train: model.lora && { lora: model.lora },
    });
    const room = settings.memory ?? MEMORY_SHARE * (estimate?.availableBytes ?? Number.POSITIVE_INFINITY);
    if (!estimate || !model.lora || estimate.memoryBytes <= room) return quantize;
  }
  return 'int4';
}

const rowsIn = ({ data }: Plan, key: string, most = Number.POSITIVE_INFINITY): number =>
  Math.min(most, data.find((report) => report.key.endsWith(key))?.rows ?? 0);

const affordable = (seconds: number, rowSeconds: number): number =>
  Math.max(LEAST_HELD_OUT, Math.floor(seconds / rowSeconds));

/** How much to hold out and how often to validate, so that most of `seconds` goes to training. */
export function sizesFor(
  { kind, rows }: Contents,
  recipe: Recipe,
  plan: Plan,
  seconds: number,
): Record<string, number> {
  const { section } = STAGES[kind];
  const { steps, seconds: trainSeconds } = at(plan.stages, 0);
  const stepSeconds = (trainSeconds ?? 0) / steps;
  const sizes: Record<string, number> = {};
  if (kind !== 'labels') {
    sizes[`${section}.validateEvery`] = Math.max(2, Math.ceil(Math.min(steps, seconds / stepSeconds) / VALIDATIONS));
  }
  const [tested, validated] = [rowsIn(plan, '.test'), rowsIn(plan, '.validation')];

  // Both the base and the export answer each test task.
  const taskSeconds = (plan.eval.seconds ?? 0) / (2 * tested);
  const tasks = affordable(EVAL_SHARE * seconds, 2 * taskSeconds);
  if (tasks < tested) sizes['eval.tasks'] = tasks;
  const { batchSize = 1 } = recipe.sft ?? recipe.dpo ?? {};
  const held = affordable(VALIDATION_SHARE * seconds, recipe.rl ? taskSeconds : (SCORE_COST * stepSeconds) / batchSize);
  if (held < validated && recipe.rl) sizes['rl.validationTasks'] = held;
  else if (held < validated) sizes[`${section}.validation`] = Number((held / rows).toPrecision(2));
  return sizes;
}

/** The final scoring's tasks and time. A plan can only guess how long replies to problems are, so a validation corrects it. */
export function evaluationFor(
  { rl, eval: { tasks } }: Recipe,
  plan: Plan,
  { end, validation }: { end: number; validation: number },
): { tasks: number | undefined; seconds: number } {
  if (!rl || validation === 0) return { tasks, seconds: plan.eval.seconds ?? 0 };
  const seconds = (2 * validation) / rowsIn(plan, '.validation', rl.validationTasks);
  const fitting = Math.min(rowsIn(plan, '.test', tasks), affordable(EVAL_SHARE * end, seconds));
  return { tasks: fitting, seconds: fitting * seconds };
}

/** The sizes that the run in a folder began with, since another timing would give others. */
export async function savedSizes(kind: Kind, out: string): Promise<Record<string, unknown> | undefined> {
  if (!(await isRunFolder(out))) return undefined;
  const saved = await readJson(join(out, RECIPE_FILE), z.unknown());
  const { section, stepsKey } = STAGES[kind];
  const keys = [stepsKey, `${section}.validateEvery`, `${section}.validation`, 'rl.validationTasks', 'eval.tasks'];
  const entries = [...keys, 'model.quantize'].map((key) => [key, valueAt(saved, key.split('.'))] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
