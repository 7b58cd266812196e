import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { saveChatFormat } from '@temperkit/chat';
import { digest } from '@temperkit/core/node';
import { findCheckpoint } from './folder/read-run.ts';
import { CHECKPOINTS, DRAFT_STAGE } from './folder/state.ts';
import type { Inputs } from './inputs/inputs.ts';
import { modelAt } from './recipe/schema.ts';
import { chatOptionsOf } from './recipe/template.ts';
import { qatKey } from './stages/settings.ts';
import type { Summary } from './summary.ts';
import type { RunContext, Stage } from './training/stage.ts';

const MODEL = 'model';

/** Marks a stage's result, or the base, as the run's final model, and writes it and its draft to `model/` if need be. */
export async function exportFinal(
  run: RunContext,
  { recipe, info }: Inputs,
  final: Stage | undefined,
): Promise<Summary['model']> {
  const { runtime, folder, emit, signal } = run;
  const { id = null, name = 'base' } = final ?? {};
  const weights = folder.resultOf(id);
  const draft = folder.resultOf(recipe.draft ? DRAFT_STAGE : null);
  const directory = join(folder.directory, MODEL);
  const dtype = typeof recipe.export === 'string' ? recipe.export : undefined;
  const exported = digest([weights, dtype, ...qatKey(recipe), ...(draft ? [draft] : [])]);
  const isCurrent = folder.state.exported === exported && existsSync(directory);
  if (isCurrent || !recipe.export) {
    await folder.commit({ final: name });
    return { name, directory: isCurrent ? MODEL : null };
  }

  signal?.throwIfAborted();
  emit({ type: 'export', name, directory });
  await folder.commit({ final: name, exported: undefined });
  // Both the new export and the old one pass through `checkpoints/`, where whatever a kill leaves is pruned.
  const staging = join(folder.directory, CHECKPOINTS, 'export');
  const model = modelAt(recipe, folder.locate(weights));
  await runtime.export?.({ ...model, directory: staging, dtype, draft: folder.locate(draft)?.location });
  const { efforts } = await findCheckpoint(folder.directory, name);
  await saveChatFormat(info.directory, staging, { ...chatOptionsOf(recipe.model), efforts });
  if (existsSync(directory)) await rename(directory, `${staging}-replaced`);
  await rename(staging, directory);
  await folder.commit({ exported });
  return { name, directory: MODEL };
}
