import { join } from 'node:path';
import { readJson } from '@temperkit/core/node';
import { type SavedRun, STATE_FILE, stateSchema } from '../folder/state.ts';
import { SFT_STAGE } from '../stages/sft.ts';
import { SYNTHESIZE_STAGE } from '../synthesis/store.ts';
import { withoutStages } from '../training/redo.ts';

export async function savedRun(directory: string, redo: readonly string[]): Promise<SavedRun> {
  const state = await readJson(join(directory, STATE_FILE), stateSchema);
  const forgotten = redo.map((id) => (id === SYNTHESIZE_STAGE ? SFT_STAGE : id));
  return { directory, stages: state ? withoutStages(state, forgotten).stages : {} };
}
