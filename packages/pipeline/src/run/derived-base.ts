/** A base that gains XTML's markers, or has other models merged into it, is copied into the run folder, and the run trains that copy. */

import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { saveChatFormat } from '@temperkit/chat';
import { digest, readJson, writeJson } from '@temperkit/core/node';
import { CHECKPOINTS, type RunModel } from '@temperkit/trainer';
import { z } from 'zod';
import { MARKED_BASE, MERGED_BASE } from '../results/checkpoints.ts';
import { chatOptionsOf } from '../settings/template.ts';
import type { Inputs } from '../stages/shared/stage.ts';
import { modelsToMerge } from './merge.ts';

const SOURCE_FILE = 'source.json';
const sourceSchema = z.object({ formatVersion: z.literal(1), digest: z.string() });

function folderOf({ recipe, format }: Inputs): string | undefined {
  if (format.newTokens) return MARKED_BASE;
  return recipe.model.merge && MERGED_BASE;
}

/** What a run in this folder trains. */
export function runModelOf(inputs: Inputs, runDirectory: string): RunModel {
  const { model, seed, checkpoints } = inputs.recipe;
  const folder = folderOf(inputs);
  return {
    qat: model.qat,
    quantize: model.quantize,
    lora: model.lora,
    seed,
    checkpoints,
    base: folder ? resolve(runDirectory, folder) : model.base,
  };
}

/** Writes the copy, if one is needed. One that was deleted is written again, bit for bit. */
export async function writeDerivedBase(inputs: Inputs, runDirectory: string): Promise<void> {
  const { recipe, runtime, info, format } = inputs;
  const source = digest([info.fingerprint, format.fingerprint, format.newTokens]);
  const folder = folderOf(inputs);
  for (const name of [MARKED_BASE, MERGED_BASE]) {
    const saved = await readJson(join(runDirectory, name, SOURCE_FILE), sourceSchema);
    if (saved && saved.digest !== source) await rm(join(runDirectory, name), { recursive: true });
  }
  if (!folder || existsSync(join(runDirectory, folder, SOURCE_FILE))) return;

  // It passes through `checkpoints/`, where whatever a kill leaves is pruned.
  const [directory, copy] = [join(runDirectory, CHECKPOINTS, folder), join(runDirectory, folder)];
  for (const stale of [directory, copy]) await rm(stale, { recursive: true, force: true });
  await mkdir(join(runDirectory, CHECKPOINTS), { recursive: true });
  const { base } = recipe.model;
  if (format.newTokens) await runtime.addTokens?.({ base, directory, tokens: format.newTokens });
  else await runtime.merge?.({ base, directory, models: await modelsToMerge(inputs) });
  await saveChatFormat(info.directory, directory, chatOptionsOf(recipe.model));
  await writeJson(join(directory, SOURCE_FILE), { formatVersion: 1, digest: source });
  await rename(directory, copy);
}
