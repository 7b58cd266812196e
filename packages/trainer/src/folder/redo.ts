/** Forgetting stages, so that they are trained again. It goes by the saved state: the run may no longer have them. */

import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing, namesIn, writeAtomic, writeJson } from '@temperkit/core/node';
import { METRICS, trajectoryLog } from '../folder/logs.ts';
import { SUMMARY_FILE } from '../folder/read-logs.ts';
import { type RunState, STATE_FILE } from '../folder/state.ts';
import { checkFolder } from './run-folder.ts';
import { readState, type SavedRun } from './state.ts';

/** Folders of what was measured on a stage's result. Each file's name starts with that of the checkpoint. */
const MEASUREMENTS = ['budgets', 'evals', 'samples'];

/** The state without these stages, nor those that need them. */
export function withoutStages(state: RunState, ids: readonly string[]): RunState {
  const gone = new Set(ids);
  // A stage is saved after all that it needs.
  for (const [id, { needs }] of Object.entries(state.stages)) if (needs.some((need) => gone.has(need))) gone.add(id);
  const kept = Object.entries(state.stages).filter(([id]) => !gone.has(id));
  if (kept.length === Object.keys(state.stages).length) return state;
  const logs = Object.entries(state.logs).filter(([name]) => ![...gone].some((id) => name === trajectoryLog(id)));
  return { formatVersion: 1, stages: Object.fromEntries(kept), logs: Object.fromEntries(logs) };
}

/** Throws unless `directory` is a run, is empty, or does not exist. */
export async function readSavedRun(directory: string, redo: readonly string[]): Promise<SavedRun> {
  await checkFolder(directory);
  const state = await readState(directory);
  return { directory, stages: state ? withoutStages(state, redo).stages : {} };
}

/** Makes `after` the folder's state. The checkpoints and trajectories that it does not name go when the folder opens. */
export async function forgetStages(directory: string, before: RunState, after: RunState): Promise<RunState> {
  const gone = Object.entries(before.stages).filter(([id]) => !after.stages[id]);
  if (gone.length === 0) return before;
  await rm(join(directory, SUMMARY_FILE), { force: true });
  // New weights may get the name and version of the old, so the old ones' scores must go before the state changes.
  for (const store of MEASUREMENTS) {
    for (const file of await namesIn(join(directory, store))) {
      const isStale = gone.some(([, { name }]) => file.replaceAll('.', '-').startsWith(`${name}-`));
      if (isStale) await rm(join(directory, store, file));
    }
  }
  const state = { ...after, logs: { ...after.logs, [METRICS]: await keepMetrics(directory, after) } };
  await writeJson(join(directory, STATE_FILE), state);
  return state;
}

/** Leaves only the committed lines of the state's stages, and returns the log's new length. */
async function keepMetrics(directory: string, { stages, logs }: RunState): Promise<number> {
  const file = join(directory, METRICS);
  const committed = (await readFile(file).catch(ifMissing))?.subarray(0, logs[METRICS] ?? 0).toString() ?? '';
  const marks = Object.keys(stages).map((id) => `"stage":${JSON.stringify(id)}`);
  const lines = committed.split(/(?<=\n)/).filter((line) => marks.some((mark) => line.includes(mark)));
  const text = lines.join('');
  await writeAtomic(file, text);
  return Buffer.byteLength(text);
}
