import { InputError, messageOf, parseInput, type Runtime } from '@temperkit/core';
import { z } from 'zod';
import { withoutStages } from '../folder/redo.ts';
import { locate, type RunState, type SavedRun, type StageRecord, weightsIn } from '../folder/state.ts';
import { learningRateAt } from './schedule.ts';
import { isTraining, type Stage, type StageSettings, type TrainingStage } from './stage.ts';

const outlineSchema = z.object({ kind: z.string(), needs: z.array(z.string()) });
const settingsSchema = z.object({
  from: z.union(
    [z.string(), z.null(), z.object({ among: z.array(z.string()) })],
    "expected a stage's id, or null for the base model",
  ),
  steps: z.int().min(0),
  optimizer: z.object({ learningRate: z.number().positive() }),
});

/** Refuses a list of stages that could not be run in its order. */
export function checkStages(stages: readonly Stage[]): void {
  const [ids, names] = [new Set<string>(), new Set(['base'])];
  for (const stage of stages) {
    const { id } = stage;
    if (typeof id !== 'string' || !/^[A-Za-z][\w-]*$/.test(id)) {
      throw new InputError(`Stage ${JSON.stringify(id)}: an id is letters, digits, - and _, from a letter.`);
    }
    const { needs } = parseInput(outlineSchema, stage, `Stage ${id}`);
    if (ids.has(id)) throw new InputError(`Two stages have the id ${id}. Rename one.`);
    const missing = needs.find((need) => !ids.has(need));
    if (missing !== undefined) {
      throw new InputError(
        `Stage ${id} needs ${missing}, which is not among those before it: ${[...ids].join(', ') || 'none'}.`,
      );
    }
    ids.add(id);
    if (!isTraining(stage)) continue;
    parseInput(settingsSchema, stage, `Stage ${id}`);
    if (names.has(stage.name))
      throw new InputError(`Stage ${id}: another checkpoint is named ${stage.name}. Rename it.`);
    names.add(stage.name);
  }
}

/** Each stage with all that it needs, however indirectly. A stage that trains nothing leaves no record to go by. */
export function withAllNeeds(stages: readonly Stage[]): Stage[] {
  const all = new Map<string, string[]>();
  return stages.map((stage) => {
    const needs = [...new Set(stage.needs.flatMap((need) => [...(all.get(need) ?? []), need]))];
    all.set(stage.id, needs);
    return { ...stage, needs };
  });
}

export function checkRedo(stages: readonly Stage[], saved: SavedRun, redo: readonly string[]): void {
  const known = new Set([...stages.map(({ id }) => id), ...Object.keys(saved.stages)]);
  const unknown = redo.find((id) => !known.has(id));
  if (unknown === undefined) return;
  throw new InputError(`--redo ${unknown}: there is no such stage. The stages are: ${[...known].join(', ')}.`);
}

/** Refuses stages under which the steps already taken would have been different, unless they are to be redone. */
export function checkUnchanged(stages: readonly Stage[], saved: SavedRun, redo: readonly string[] = []): void {
  const { directory } = saved;
  const state: RunState = { formatVersion: 1, stages: saved.stages, logs: {} };
  const needed = [...redo];
  let first: string | undefined;
  for (const [id, record] of Object.entries(state.stages)) {
    if (!withoutStages(state, needed).stages[id]) continue;
    const stage = stages.filter(isTraining).find((candidate) => candidate.id === id);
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

function changedSetting({ settings: before, done }: StageRecord, stage: TrainingStage): string | undefined {
  const { settings: now, freeOnceSaved = [], freeOnceDone = [] } = stage;
  return changedKey(before, now, done ? [...freeOnceSaved, ...freeOnceDone] : freeOnceSaved);
}

/** The first difference between two sets of settings, in words. */
export function changedKey(
  before: StageSettings,
  now: StageSettings,
  kept: readonly string[] = [],
): string | undefined {
  const show = (value: unknown): string => JSON.stringify(value) ?? 'not set';
  const key = Object.keys({ ...now, ...before }).find(
    (key) => !kept.includes(key) && show(before[key]) !== show(now[key]),
  );
  if (key === undefined) return undefined;
  const isContent = [before[key], now[key]].some((value) => 'content' in Object(value));
  return isContent
    ? `the content of ${key} has changed`
    : `${key} was ${show(before[key])} and is now ${show(now[key])}`;
}

function changedSteps(
  { step, steps: before, done }: StageRecord,
  { steps, stepsKey, optimizer }: TrainingStage,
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
