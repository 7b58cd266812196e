import { existsSync, statSync } from 'node:fs';
import { mkdir, readFile, rename } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { codeOf, InputError, messageOf, TemperkitError } from '@temperkit/core';
import { type DownloadProgress, download } from './download.ts';
import { withLock } from './lock.ts';
import { listModelFiles, SHARD_INDEX, shardsOf } from './repository.ts';
import { cacheDirectory, expandHome, isOffline, readHubSettings, type Variables } from './settings.ts';

export type { DownloadProgress };

export interface ResolveOptions {
  signal?: AbortSignal;
  onDownload?: (progress: DownloadProgress) => void;
  /** Sees a hub model's config.json before any weights are fetched, and may throw to stop there. */
  checkConfig?: (file: string) => void;
  /** With false, only the config and the tokenizer are fetched, for a model that runs elsewhere. */
  weights?: boolean;
  /** Where HF_ENDPOINT, HF_TOKEN, HF_HOME and HF_HUB_OFFLINE are read. Default: the process's environment. */
  env?: Variables;
}

const HUB_NAME = /^(\w[\w.-]*(?:\/\w[\w.-]*)?)(?:@(\w[\w./-]*))?$/;

/**
 * A local folder for `base`: itself if it is one, and otherwise the cached download of `owner/name[@revision]`.
 *
 * A cached model is never refreshed, so a base cannot change under a run. The cached folder appears whole or not at all.
 */
export async function resolveModel(base: string, options: ResolveOptions = {}): Promise<string> {
  const { signal, onDownload, checkConfig, weights = true, env = process.env } = options;
  signal?.throwIfAborted();
  const local = resolve(expandHome(base));
  if (base !== '' && existsSync(local)) {
    if (statSync(local).isDirectory()) return local;
    throw new InputError(`${base} is a file. Pass the folder that holds config.json, perhaps ${dirname(local)}.`);
  }
  const [, name, revision = 'main'] = HUB_NAME.exec(base) ?? [];
  if (!name) {
    throw new InputError(
      `No model at ${JSON.stringify(base)}: there is no folder ${local}, and it is not a hub name such as owner/name.`,
    );
  }

  const home = join(cacheDirectory(env), name.replace('/', '--'));
  const whole = join(home, revision.replaceAll('/', '+'));
  const cached = weights ? whole : `${whole}@config`;
  for (const folder of [cached, whole]) if (existsSync(folder)) return folder;
  if (isOffline(env)) {
    throw new InputError(
      `${base} is neither a folder nor in the cache (${cached}), and HF_HUB_OFFLINE is set. Unset it to download.`,
    );
  }

  const connection = { ...readHubSettings(env), label: base, signal };
  const { commit, files: all } = await listModelFiles(connection, { name, revision });
  const files = all.filter((file) => weights || !file.includes('.safetensors'));
  const folder = join(home, `.partial-${commit}${weights ? '' : '@config'}`);
  const fetchFile = (file: string) =>
    download(connection, { source: `${name}/resolve/${commit}`, file, folder, onDownload });
  try {
    await withLock(join(home, '.lock'), signal, async () => {
      if (existsSync(cached)) return;
      await mkdir(folder, { recursive: true });
      for (const file of files) {
        await fetchFile(file);
        if (file === 'config.json') checkConfig?.(join(folder, file));
      }
      if (files.includes(SHARD_INDEX)) {
        for (const shard of shardsOf(base, await readFile(join(folder, SHARD_INDEX), 'utf8'))) await fetchFile(shard);
      }
      await rename(folder, cached);
    });
  } catch (error) {
    if (signal?.aborted || !codeOf(error)) throw error;
    const fix = 'Free some space or set HF_HOME to a folder that you can write, then run again.';
    throw new TemperkitError(`${base}: cannot write to the cache (${messageOf(error)}). ${fix}`, { cause: error });
  }
  return cached;
}
