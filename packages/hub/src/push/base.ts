/** The base model, as a published file may name it. */
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { tryParseJson } from '@temperkit/core';
import { ifMissing } from '@temperkit/core/node';
import { z } from 'zod';
import { isRepositoryName } from '../client/names.ts';

const SNAPSHOT = /[\\/]models--([\w.-]+?)--([\w.-]+)[\\/]snapshots[\\/]\w+[\\/]?$/;

/** `OWNER/NAME` of a name with or without its revision, or of a snapshot in the cache. Any other folder has none. */
export function hubNameOf(base: string): string | undefined {
  const name = SNAPSHOT.exec(base)?.slice(1).join('/') ?? base.replace(/@.*/, '');
  return isRepositoryName(name) ? name : undefined;
}

const baseSchema = z.object({ base_model_name_or_path: z.string().nullish(), base: z.string().optional() });

/** The base that an adapter's config, or that of a model with a quantised base, names. */
export async function baseNamedIn(directory: string): Promise<string | undefined> {
  for (const file of ['adapter_config.json', 'quantized-base.json']) {
    const config = tryParseJson((await readFile(join(directory, file), 'utf8').catch(ifMissing)) ?? '', baseSchema);
    const base = config?.base_model_name_or_path ?? config?.base;
    // A relative path may look like a name.
    if (base) return existsSync(base) ? resolve(base) : base;
  }
  return undefined;
}

/** Where transformers and PEFT note the folder that a file was loaded from. */
const PATH_KEY = /("(\w*name_or_path|\w+_file)"\s*:\s*)("(?:[^"\\]|\\.)*")/g;

/** A config without the paths of this machine. It is edited as text, since JSON would write 1.0 as 1. */
export function withoutLocalPaths(config: string, base: string | undefined): string {
  return config.replace(PATH_KEY, (entry, start: string, key: string, quoted: string) => {
    const value = String(tryParseJson(quoted));
    if (key === 'base_model_name_or_path' && base) return start + JSON.stringify(base);
    if (!/[\\/]/.test(value) || isRepositoryName(value)) return entry;
    return start + JSON.stringify(hubNameOf(value) ?? value.split(/[\\/]/).findLast(Boolean) ?? '');
  });
}
