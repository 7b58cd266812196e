import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError, messageOf } from '@temperkit/core';
import { expandHome, hubHome } from '@temperkit/hub/internal';
import { ADAPTER_CONFIG } from '../hub/repository.ts';
import { type ResolveOptions, resolveModel } from '../hub/resolve.ts';
import { CONFIG_FILE, ModelFolder } from '../storage/model-folder.ts';
import { AdaptedFolder } from './adapted-folder.ts';
import { isAdapter, readAdapterConfig } from './config.ts';

/** The model that an adapter adapts. PEFT looks for a folder from the working directory; the adapter's is tried too. */
export async function resolveBase(
  adapter: string,
  options: ResolveOptions,
): Promise<{ name: string; directory: string }> {
  const { base_model_name_or_path: given, revision } = readAdapterConfig(adapter);
  const folder = [resolve(expandHome(given)), resolve(adapter, given)].find((path) => existsSync(path));
  const name = folder ?? (revision ? `${given}@${revision}` : given);
  const refuse = (reason: string, cause?: unknown): never => {
    const advice = `If the base lies elsewhere, set base_model_name_or_path in ${join(adapter, ADAPTER_CONFIG)}.`;
    throw new InputError(`${adapter} is an adapter, and needs its base ${given}. ${reason} ${advice}`, { cause });
  };
  const directory = await resolveModel(name, options).catch((error: unknown) => {
    if (!InputError.is(error)) throw error;
    return refuse(messageOf(error), error);
  });
  if (!existsSync(join(directory, CONFIG_FILE))) refuse('That folder has no config.json.');
  return { name, directory };
}

/** A model's folder, or an adapter's. */
export async function openFolder(directory: string, options: ResolveOptions): Promise<ModelFolder> {
  if (!isAdapter(directory)) return new ModelFolder(directory);
  const base = await resolveBase(directory, options);
  const cache = join(hubHome(process.env), 'temperkit', 'adapters');
  return new AdaptedFolder(directory, readAdapterConfig(directory), base, cache);
}
