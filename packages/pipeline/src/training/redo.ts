/** Forgetting stages, so that they are trained again. It goes by the saved state: the recipe may no longer have them. */

import { readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import { flush, ifMissing, PARTIAL_SUFFIX, writeJson } from '@temperkit/core/node';
import { METRICS, trajectoryLog } from '../folder/logs.ts';
import { SUMMARY_FILE } from '../folder/read-logs.ts';
import { DRAFT_SAMPLES, DRAFT_STAGE, type RunState, STATE_FILE, type StageRecord } from '../folder/state.ts';
import type { Stage } from './stage.ts';

type Entry = [id: string, record: StageRecord];

const domainOf = ({ settings }: StageRecord) => Object.keys(settings).find((key) => /^domains\..*\.train$/.test(key));

/** All builds on the cold start, distillation and the draft on all before them, and an expert on its own domain's earlier ones. */
function buildsOn([id, record]: Entry, [earlierId, earlier]: Entry): boolean {
  return earlierId === 'sft' || id.startsWith('mopd') || id === DRAFT_STAGE || domainOf(record) === domainOf(earlier);
}

/** The state without these stages, nor those that depend on them. */
export function withoutStages(state: RunState, ids: readonly string[]): RunState {
  const kept: Entry[] = [];
  const gone: Entry[] = [];
  // Stages are saved in the order that they ran.
  for (const entry of Object.entries(state.stages)) {
    (ids.includes(entry[0]) || gone.some((earlier) => buildsOn(entry, earlier)) ? gone : kept).push(entry);
  }
  if (gone.length === 0) return state;
  const logs = Object.entries(state.logs).filter(([name]) => !gone.some(([id]) => name === trajectoryLog(id)));
  return { formatVersion: 1, stages: Object.fromEntries(kept), logs: Object.fromEntries(logs) };
}

export function checkRedo(redo: readonly string[], state: RunState, stages: readonly Pick<Stage, 'id'>[]): void {
  const known = new Set([...stages.map(({ id }) => id), ...Object.keys(state.stages)]);
  const unknown = redo.find((id) => !known.has(id));
  if (unknown === undefined) return;
  throw new InputError(`--redo ${unknown}: there is no such stage. The stages are: ${[...known].join(', ')}.`);
}

/** Makes `after` the folder's state. The checkpoints and trajectories that it does not name go when the folder opens. */
export async function forgetStages(directory: string, before: RunState, after: RunState): Promise<RunState> {
  const gone = Object.entries(before.stages).filter(([id]) => !after.stages[id]);
  if (gone.length === 0) return before;
  await rm(join(directory, SUMMARY_FILE), { force: true });
  // New weights may get the name and version of the old, so the old ones' scores must go before the state changes.
  for (const store of ['budgets', 'evals', DRAFT_SAMPLES]) {
    for (const file of (await readdir(join(directory, store)).catch(ifMissing)) ?? []) {
      const isStale = gone.some(([, { name }]) => file.replaceAll('.', '-').startsWith(`${name}-`));
      if (isStale) await rm(join(directory, store, file));
    }
  }
  const state = { ...after, logs: { ...after.logs, [METRICS]: await keepMetrics(directory, after) } };
  await writeJson(join(directory, STATE_FILE), state);
  return state;
}

/** Leaves only the committed lines of the state's stages, and gives the log's new length. */
async function keepMetrics(directory: string, { stages, logs }: RunState): Promise<number> {
  const file = join(directory, METRICS);
  const committed = (await readFile(file).catch(ifMissing))?.subarray(0, logs[METRICS] ?? 0).toString() ?? '';
  const marks = Object.keys(stages).map((id) => `"stage":${JSON.stringify(id)}`);
  const lines = committed.split(/(?<=\n)/).filter((line) => marks.some((mark) => line.includes(mark)));
  const text = lines.join('');
  await writeFile(file + PARTIAL_SUFFIX, text);
  await flush(file + PARTIAL_SUFFIX);
  await rename(file + PARTIAL_SUFFIX, file);
  return Buffer.byteLength(text);
}
