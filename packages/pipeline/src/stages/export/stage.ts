import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { saveChatFormat } from '@temperkit/chat';
import { InputError } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { CHECKPOINTS, type Origin, resultOf, type Stage } from '@temperkit/trainer';
import { z } from 'zod';
import { EXPORT_FOLDER, findCheckpoint } from '../../results/checkpoints.ts';
import type { Summary } from '../../results/summary.ts';
import { chatOptionsOf } from '../../settings/template.ts';
import { type Inputs, qatKey } from '../shared/stage.ts';

export const exportSchema = z
  .literal([true, false, 'f32', 'bf16'])
  .default(true)
  .describe('Whether to write the final model to model/, or the type to write it in.');

/** Marks `final` as the run's final model, and writes it to `model/`, with the head of the stage `draft`. */
export function exportStage(
  inputs: Inputs,
  setting: z.output<typeof exportSchema>,
  final: Origin,
  draft: string | null,
): Stage {
  const { recipe, info, runtime, emit } = inputs;
  if (setting && !runtime.export) {
    throw new InputError(`The ${runtime.name} runtime cannot export a model. Set export: false in the recipe.`);
  }
  const dtype = typeof setting === 'string' ? setting : undefined;
  return {
    id: 'export',
    kind: 'export',
    // An export outlasts a redo of its stages, until a new one replaces it.
    needs: [],
    forget: (directory) => rm(join(directory, EXPORT_FOLDER), { recursive: true, force: true }),
    async run(run): Promise<Pick<Summary, 'model'>> {
      const { folder } = run;
      const [{ name, weights, model }, head] = [resultOf(run, final), resultOf(run, draft)];
      const directory = join(folder.directory, EXPORT_FOLDER);
      const exported = digest([weights, dtype, ...qatKey(recipe), ...(head.weights ? [head.weights] : [])]);
      const isCurrent = folder.state.exported === exported && existsSync(directory);
      if (isCurrent || !setting) {
        await folder.commit({ final: name });
        return { model: { name, directory: isCurrent ? EXPORT_FOLDER : null } };
      }

      run.signal?.throwIfAborted();
      emit({ type: 'export', name, directory });
      await folder.commit({ final: name, exported: undefined });
      // Both the new export and the old one pass through `checkpoints/`, where whatever a kill leaves is pruned.
      const staging = join(folder.directory, CHECKPOINTS, 'export');
      await runtime.export?.({ ...model, directory: staging, dtype, draft: head.model.checkpoint?.location });
      const { efforts } = await findCheckpoint(folder.directory, name);
      await saveChatFormat(info.directory, staging, { ...chatOptionsOf(recipe.model), efforts });
      if (existsSync(directory)) await rename(directory, `${staging}-replaced`);
      await rename(staging, directory);
      await folder.commit({ exported });
      return { model: { name, directory: EXPORT_FOLDER } };
    },
  };
}
