/** A base model that lacks XTML's markers is copied into the run folder with them, and the run trains that copy. */

import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { saveChatFormat } from '@temperkit/chat';
import type { Runtime } from '@temperkit/core';
import { digest, readJson, writeJson } from '@temperkit/core/node';
import { z } from 'zod';
import { CHECKPOINTS, MARKED_BASE } from '../folder/state.ts';
import { chatOptionsOf } from '../recipe/template.ts';
import type { Inputs } from './inputs.ts';

const SOURCE_FILE = 'source.json';
const sourceSchema = z.object({ formatVersion: z.literal(1), digest: z.string() });

/** The inputs with the copy as their base, if one is needed. A copy that was deleted is written again, bit for bit. */
export async function withMarkedBase(inputs: Inputs, runtime: Runtime, runDirectory: string): Promise<Inputs> {
  const { recipe, info, format } = inputs;
  const base = join(runDirectory, MARKED_BASE);
  const saved = await readJson(join(base, SOURCE_FILE), sourceSchema);
  const source = digest([info.fingerprint, format.fingerprint, format.newTokens]);
  if (saved && saved.digest !== source) await rm(base, { recursive: true });
  if (!format.newTokens) return inputs;

  if (saved?.digest !== source) {
    // It passes through `checkpoints/`, where whatever a kill leaves is pruned.
    const staging = join(runDirectory, CHECKPOINTS, MARKED_BASE);
    for (const stale of [staging, base]) await rm(stale, { recursive: true, force: true });
    await mkdir(join(runDirectory, CHECKPOINTS), { recursive: true });
    await runtime.addTokens?.({ base: recipe.model.base, directory: staging, tokens: format.newTokens });
    await saveChatFormat(info.directory, staging, chatOptionsOf(recipe.model));
    await writeJson(join(staging, SOURCE_FILE), { formatVersion: 1, digest: source });
    await rename(staging, base);
  }
  return { ...inputs, recipe: { ...recipe, model: { ...recipe.model, base } } };
}
