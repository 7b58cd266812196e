/** A base model that lacks XTML's markers is copied into the run folder with them, and the run trains that copy. */

import { mkdir, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { saveChatFormat } from '@temperkit/chat';
import { digest, readJson, writeJson } from '@temperkit/core/node';
import { CHECKPOINTS, type RunModel } from '@temperkit/trainer';
import { z } from 'zod';
import { MARKED_BASE } from '../results/checkpoints.ts';
import { chatOptionsOf } from '../settings/template.ts';
import type { Inputs } from '../stages/shared/stage.ts';

const SOURCE_FILE = 'source.json';
const sourceSchema = z.object({ formatVersion: z.literal(1), digest: z.string() });

/** What a run in this folder trains. */
export const runModelOf = (
  { recipe: { model, seed, checkpoints }, format }: Inputs,
  runDirectory: string,
): RunModel => ({
  ...{ qat: model.qat, lora: model.lora, seed, checkpoints },
  base: format.newTokens ? resolve(runDirectory, MARKED_BASE) : model.base,
});

/** Writes the copy, if one is needed. One that was deleted is written again, bit for bit. */
export async function writeMarkedBase({ recipe, runtime, info, format }: Inputs, runDirectory: string): Promise<void> {
  const base = join(runDirectory, MARKED_BASE);
  const saved = await readJson(join(base, SOURCE_FILE), sourceSchema);
  const source = digest([info.fingerprint, format.fingerprint, format.newTokens]);
  if (saved && saved.digest !== source) await rm(base, { recursive: true });
  if (!format.newTokens || saved?.digest === source) return;

  // It passes through `checkpoints/`, where whatever a kill leaves is pruned.
  const staging = join(runDirectory, CHECKPOINTS, MARKED_BASE);
  for (const stale of [staging, base]) await rm(stale, { recursive: true, force: true });
  await mkdir(join(runDirectory, CHECKPOINTS), { recursive: true });
  await runtime.addTokens?.({ base: recipe.model.base, directory: staging, tokens: format.newTokens });
  await saveChatFormat(info.directory, staging, chatOptionsOf(recipe.model));
  await writeJson(join(staging, SOURCE_FILE), { formatVersion: 1, digest: source });
  await rename(staging, base);
}
