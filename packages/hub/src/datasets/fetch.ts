/** A data set's files, by way of huggingface_hub's cache. */
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, statfs } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, InputError, sum, TemperkitError, tryParseJson } from '@temperkit/core';
import { ifMissing, namesIn, waitForLock, writeAtomic } from '@temperkit/core/node';
import { z } from 'zod';
import { CachedRepository, COMMIT, cacheError } from '../client/cache.ts';
import { download, INCOMPLETE_SUFFIX } from '../client/download.ts';
import { splitCard } from '../client/front-matter.ts';
import { filesOf, openLibrary } from '../client/library.ts';
import { MODEL_CARD as CARD } from '../client/license-files.ts';
import { type Connection, connect } from '../client/request.ts';
import { cacheDirectory, isOffline, type Variables } from '../client/settings.ts';
import { type DatasetAddress, parseDatasetAddress } from './address.ts';
import { configsOf } from './configs.ts';
import type { ClassNames } from './features.ts';
import { selectFiles } from './select.ts';

export interface FetchOptions {
  signal?: AbortSignal;
  /** Called with the bytes received so far, and those of all the files that the cache lacked. */
  onDownload?: (received: number, total: number) => void;
  /** Where huggingface_hub's variables and the proxy's are read. Default: the process's environment. */
  env?: Variables;
}

export interface FetchedDataset {
  commit: string;
  /** The shards in order. `path` is the name in the repository, and `file` the copy on this machine. */
  files: { path: string; file: string; size: number }[];
  /** As the data set's card gives them. */
  classNames: ClassNames;
}

/** A snapshot may hold any part of a commit, so only a list of the whole shows that a split has all its shards. */
const listingSchema = z.object({
  formatVersion: z.literal(1),
  files: z.array(z.object({ path: z.string(), size: z.number() })),
});
type Listing = z.output<typeof listingSchema>;

interface Source {
  label: string;
  address: DatasetAddress;
  cache: CachedRepository;
}

const listingFile = ({ cache }: Source, commit: string): string => join(cache.directory, 'temperkit', `${commit}.json`);
/** A ref of our own, since another client may move the revision's to a commit that has no listing here. */
const ownRef = (revision: string): string => `temperkit/${revision}`;
/** These paths become paths on this machine. */
const isPlain = (path: string): boolean => !/(?:^|\/)\.{0,2}(?:\/|$)|[\\\0]/.test(path);

async function readListing(source: Source, commit: string): Promise<Listing | undefined> {
  return tryParseJson((await readFile(listingFile(source, commit), 'utf8').catch(ifMissing)) ?? '', listingSchema);
}

/** `require` is given the files that are needed next, and returns once the snapshot has them. */
async function open(
  { label, address, cache }: Source,
  commit: string,
  listing: Listing,
  require: (files: FetchedDataset['files']) => Promise<void>,
): Promise<FetchedDataset> {
  const sizes = new Map(listing.files.map(({ path, size }) => [path, size]));
  const fileOf = (path: string) => ({ path, file: join(cache.snapshot(commit), path), size: sizes.get(path) ?? 0 });
  const all = [...sizes.keys()];
  const readConfigs = async () => {
    const place = `The ${CARD} of ${label}`;
    if (!sizes.has(CARD)) return configsOf(all, {}, place);
    await require([fileOf(CARD)]);
    try {
      return configsOf(all, (await splitCard(await readFile(fileOf(CARD).file, 'utf8'), place)).metadata, place);
    } catch (error) {
      // Files that are named need no card.
      if (address.path && InputError.is(error)) return [];
      throw error;
    }
  };
  const { paths, classNames } = selectFiles(label, address, all, await readConfigs());
  const files = paths.map(fileOf);
  await require(files);
  return { commit, files, classNames };
}

const NOT_CACHED = Symbol('not cached');

async function fromCache(source: Source, commit: string | undefined): Promise<FetchedDataset | undefined> {
  const listing = commit && (await readListing(source, commit));
  if (!commit || !listing) return undefined;
  return open(source, commit, listing, async (files) => {
    if (!files.every(({ file }) => existsSync(file))) throw NOT_CACHED;
  }).catch((error: unknown) => {
    if (error !== NOT_CACHED) throw error;
    return undefined;
  });
}

async function downloadMissing(
  connection: Connection,
  { label, address, cache }: Source,
  commit: string,
  files: FetchedDataset['files'],
  onDownload: FetchOptions['onDownload'],
): Promise<void> {
  const missing = files.filter(({ file }) => !existsSync(file));
  if (missing.length === 0) return;
  const total = sum(missing.map(({ size }) => size));
  await mkdir(cache.lock, { recursive: true });
  const { bavail, bsize } = await statfs(cache.lock);
  if (total > bavail * bsize) {
    throw new InputError(
      `${label} takes ${(total / 1e9).toFixed(1)} GB, more than is free for ${cache.directory}. Set HF_HUB_CACHE to ` +
        `a larger disk, or name some of its files, as in hf://datasets/${address.name}/${missing[0]?.path}.`,
    );
  }
  const [source, blobs] = [`datasets/${address.name}/resolve/${commit}`, join(cache.directory, 'blobs')];
  const release = await waitForLock(cache.lock, connection.signal);
  try {
    let done = 0;
    for (const { path, file, size } of missing) {
      const report = ({ received }: { received: number }) => onDownload?.(done + received, total);
      // Another process may have fetched it while this one waited.
      if (!existsSync(file))
        await cache.link(commit, path, await download(connection, { source, file: path, blobs, onDownload: report }));
      done += size;
    }
  } catch (error) {
    const parts = (await namesIn(blobs)).filter((name) => name.endsWith(INCOMPLETE_SUFFIX));
    for (const name of parts) await rm(join(blobs, name));
    throw error;
  } finally {
    await release();
  }
}

async function commitOnHub(connection: Connection, { name, revision }: DatasetAddress, retries: boolean) {
  const { hub, via } = await openLibrary(connection, { retries });
  const { sha } = await hub.datasetInfo({ ...via, name, revision, additionalFields: ['sha'] });
  if (COMMIT.test(sha)) return sha;
  throw new TemperkitError(`${connection.label}: ${connection.endpoint} names no commit for it. Check HF_ENDPOINT.`);
}

async function listOnHub(connection: Connection, { name }: DatasetAddress, commit: string): Promise<Listing> {
  const all = await filesOf(await openLibrary(connection), { type: 'dataset', name }, commit);
  return { formatVersion: 1, files: all.filter(({ path }) => isPlain(path)) };
}

async function fromHub(
  connection: Connection,
  source: Source,
  commit: string,
  onDownload: FetchOptions['onDownload'],
): Promise<FetchedDataset> {
  const { address, cache } = source;
  const kept = await readListing(source, commit);
  const listing = kept ?? (await listOnHub(connection, address, commit));
  const fetched = await open(source, commit, listing, (files) =>
    downloadMissing(connection, source, commit, files, onDownload),
  );
  if (!kept) {
    await mkdir(dirname(listingFile(source, commit)), { recursive: true });
    await writeAtomic(listingFile(source, commit), JSON.stringify(listing), { shared: true });
  }
  // Refs come last, so that no client is led to a download that was interrupted.
  const { revision } = address;
  if (revision !== commit && cache.commitOf(ownRef(revision)) !== commit) {
    for (const ref of [revision, ownRef(revision)]) await cache.setRef(ref, commit);
  }
  return fetched;
}

/**
 * Downloads what the cache lacks of an address's files. A branch gives its newest commit or, when the hub cannot be
 * asked, the one that was last fetched. A commit that is cached needs no network.
 */
export async function fetchDataset(text: string, options: FetchOptions = {}): Promise<FetchedDataset> {
  const { signal, onDownload, env = process.env } = options;
  signal?.throwIfAborted();
  const address = parseDatasetAddress(text);
  const cache = new CachedRepository(cacheDirectory(env), 'dataset', address.name);
  const source = { label: text, address, cache };
  const isCommit = COMMIT.test(address.revision);
  const known = isCommit ? address.revision : cache.commitOf(ownRef(address.revision));
  if (isCommit || isOffline(env)) {
    const cached = await fromCache(source, known);
    if (cached) return cached;
  }
  if (isOffline(env)) {
    throw new InputError(
      `${text} is not complete in the cache (${cache.directory}), and HF_HUB_OFFLINE is set. Unset it to download.`,
    );
  }

  const connection = await connect(env, text, signal, 'data set');
  try {
    // What an older commit lacks, a newer may have.
    const cached = await fromCache(source, known).catch(() => undefined);
    const commit = await commitOnHub(connection, address, !cached).catch((error: unknown) => {
      if (!cached || signal?.aborted) throw error;
      return cached.commit;
    });
    return cached?.commit === commit ? cached : await fromHub(connection, source, commit, onDownload);
  } catch (error) {
    if (signal?.aborted || !codeOf(error)) throw error;
    throw cacheError(text, error);
  } finally {
    await connection.dispatcher.destroy();
  }
}
