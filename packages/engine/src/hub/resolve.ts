import { existsSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { codeOf, InputError } from '@temperkit/core';
import { waitForLock } from '@temperkit/core/node';
import {
  COMMIT,
  type Connection,
  cacheDirectory,
  cacheError,
  connect,
  type DownloadProgress,
  download,
  expandHome,
  hubHome,
  isOffline,
  type Variables,
  withRetries,
} from '@temperkit/hub/internal';
import { CachedModel } from './cache.ts';
import { type Listing, listModelFiles, SHARD_INDEX, SMALL_FILES } from './repository.ts';

export type { DownloadProgress };

export interface ResolveOptions {
  signal?: AbortSignal;
  onDownload?: (progress: DownloadProgress) => void;
  /** Sees a hub model's config.json before any weights are fetched, and may throw to stop there. */
  checkConfig?: (file: string) => void;
  /** With false, only the config and the tokenizer are fetched, for a model that runs elsewhere. */
  weights?: boolean;
  /** Where huggingface_hub's variables and the proxy's are read. Default: the process's environment. */
  env?: Variables;
}

interface HubModel {
  name: string;
  revision: string;
  cache: CachedModel;
}

const HUB_NAME = /^(\w[\w.-]*(?:\/\w[\w.-]*)?)(?:@(\w[\w.-]*(?:\/\w[\w.-]*)*))?$/;

/** A ref of our own, since other clients move the revision's ref whenever the hub's branch moves. */
const pinOf = (revision: string): string => `temperkit/${revision}`;

/**
 * A local folder for `base`: itself if it is one, and otherwise the snapshot of `owner/name[@revision]` in the cache
 * that huggingface_hub uses. A name keeps the commit that it first had, so a base cannot change under a run.
 */
export async function resolveModel(base: string, options: ResolveOptions = {}): Promise<string> {
  const { signal, weights = true, env = process.env } = options;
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

  // Runs of format 1 were made from these folders, whose commits are not known.
  const own = join(hubHome(env), 'temperkit', name.replace('/', '--'), revision.replaceAll('/', '+'));
  for (const folder of weights ? [own] : [`${own}@config`, own]) if (existsSync(folder)) return folder;

  const cache = new CachedModel(cacheDirectory(env), name);
  const pinned = COMMIT.test(revision) ? revision : cache.commitOf(pinOf(revision));
  if (pinned && cache.isComplete(pinned, weights)) return cache.snapshot(pinned);

  const known = pinned ?? cache.commitOf(revision);
  const usable = known && cache.canOpen(known, weights) ? known : undefined;
  const useCached = async (reason: unknown): Promise<string> => {
    if (!usable || signal?.aborted) throw reason;
    // A cache may be read-only.
    if (!pinned) await cache.setRef(pinOf(revision), usable).catch(() => {});
    return cache.snapshot(usable);
  };
  if (isOffline(env)) {
    const where = `${base} is neither a folder nor complete in the cache (${cache.directory})`;
    return useCached(new InputError(`${where}, and HF_HUB_OFFLINE is set. Unset it to download.`));
  }

  const connection = await connect(env, base, signal);
  try {
    const list = async (): Promise<Listing> => {
      // The name is asked for first, since some mirrors list only branches.
      const newest = await listModelFiles(connection, name, revision);
      return pinned && pinned !== newest.commit ? listModelFiles(connection, name, pinned) : newest;
    };
    const listing = await (usable ? list() : withRetries(connection, list));
    await mkdir(cache.lock, { recursive: true });
    const release = await waitForLock(cache.lock, signal);
    await fetchSnapshot(connection, { name, revision, cache }, listing, options).finally(release);
    return cache.snapshot(listing.commit);
  } catch (error) {
    // As in huggingface_hub, a cached model still opens when the hub is away or refuses.
    if (signal?.aborted || !codeOf(error)) return await useCached(error);
    return await useCached(cacheError(base, error));
  } finally {
    await connection.dispatcher.destroy();
  }
}

/** Fetches what the snapshot lacks. Refs come last, so that no client is led to a download that was interrupted. */
async function fetchSnapshot(
  connection: Connection,
  { name, revision, cache }: HubModel,
  { commit, files, weights: weightsFile }: Listing,
  { weights = true, checkConfig, onDownload }: ResolveOptions,
): Promise<void> {
  const [source, blobs] = [`${name}/resolve/${commit}`, join(cache.directory, 'blobs')];
  const fetchFile = async (file: string): Promise<void> => {
    const path = join(cache.snapshot(commit), file);
    if (!existsSync(path))
      await cache.link(commit, file, await download(connection, { source, file, blobs, onDownload }));
    if (file === 'config.json') checkConfig?.(path);
  };
  for (const file of files) await fetchFile(file);
  if (weights) await fetchFile(weightsFile);
  if (weights && weightsFile === SHARD_INDEX) for (const shard of cache.shards(commit)) await fetchFile(shard);
  await cache.markAbsent(
    commit,
    SMALL_FILES.filter((file) => !files.includes(file)),
  );
  if (COMMIT.test(revision) || cache.commitOf(pinOf(revision))) return;
  await cache.setRef(revision, commit);
  await cache.setRef(pinOf(revision), commit);
}
