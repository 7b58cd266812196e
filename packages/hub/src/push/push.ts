import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { CommitOperation } from '@huggingface/hub';
import { InputError, statusOf, sum, TemperkitError } from '@temperkit/core';
import { z } from 'zod';
import { splitCard } from '../client/front-matter.ts';
import { filesOf, type Library, openLibrary } from '../client/library.ts';
import { BASE_CARD, isLicenseFile, MODEL_CARD } from '../client/license-files.ts';
import { isRepositoryName } from '../client/names.ts';
import { type Connection, connect, request, textOf, withRetries } from '../client/request.ts';
import { isOffline, type Variables } from '../client/settings.ts';
import { baseNamedIn, hubNameOf, withoutLocalPaths } from './base.ts';
import { type CardFacts, isUnedited, renderCard } from './card.ts';
import { formatsIn, type ModelFiles, modelFiles, replacedIn } from './files.ts';

export interface PushOptions {
  /** An export: safetensors, a PEFT adapter, GGUF or ONNX. */
  directory: string;
  /** `OWNER/NAME`. */
  repo: string;
  /** Whether a new repository is public. One that exists stays as it is. */
  public?: boolean;
  card?: CardFacts;
  signal?: AbortSignal;
  /** Called with the bytes sent so far, and those of all the files. What the hub has already is not sent. */
  onUpload?: (sent: number, total: number) => void;
  /** Where huggingface_hub's variables and the proxy's are read. Default: the process's environment. */
  env?: Variables;
}

export interface Pushed extends Pick<ModelFiles, 'leftOut'> {
  repo: string;
  url: string;
  commit: string;
  private: boolean;
  files: string[];
  /** Files of an earlier model in the repository, which would have been loaded with this one. */
  removed: string[];
  /** Whose card the repository now has: a new one, the folder's README.md, or the one that it had. */
  card: 'written' | 'folder' | 'kept';
}

interface Upload extends PushOptions {
  model: ModelFiles;
  base: string | undefined;
  connection: Connection;
  library: Library;
}

/** How long a repository that is left empty may take to go. */
const CLEAN_UP_MS = 10_000;

const termsSchema = z.object({
  license: z.union([z.string(), z.array(z.string())]),
  license_name: z.string().optional(),
  license_link: z.string().optional(),
});

/** For `catch`. The hub answers alike for a repository that is absent and for one that is hidden. */
function ifUnseen(error: unknown): undefined {
  if (statusOf(error) === 404 || statusOf(error) === 401) return undefined;
  throw error;
}

/** The base's license, from the copy of its card or else from the hub. */
async function termsOfBase({ directory, model, base, library: { hub, via } }: Upload): Promise<object> {
  const file = join(directory, BASE_CARD);
  const metadata = model.files.some(({ path }) => path === BASE_CARD)
    ? (await splitCard(await readFile(file, 'utf8'), file)).metadata
    : base && (await hub.modelInfo({ ...via, name: base, additionalFields: ['cardData'] }).catch(ifUnseen))?.cardData;
  return termsSchema.safeParse(metadata).data ?? {};
}

/** The card to upload, or `undefined` where someone has written one. */
async function cardFor(upload: Upload, remote: readonly string[]): Promise<string | undefined> {
  const { repo, model, base, card: { license, ...facts } = {}, connection } = upload;
  const paths = model.files.map(({ path }) => path);
  if (paths.includes(MODEL_CARD)) return undefined;
  const read = async () => textOf(connection, await request(connection, `${repo}/resolve/main/${MODEL_CARD}`));
  const present = remote.includes(MODEL_CARD) ? await withRetries(connection, read) : '';
  // The hub's form for a new repository leaves a card that is only front matter, with the license that was chosen.
  const { metadata, body } = await splitCard(present, MODEL_CARD).catch(() => ({ metadata: {}, body: present }));
  const isOurs = isUnedited(present);
  if (!isOurs && body.trim() !== '') return undefined;
  // Another format of a model, pushed with no word of its origin, has nothing to put in the place of its base and scores.
  if (isOurs && !base && !facts.training && !model.formats.some((format) => formatsIn(remote).includes(format)))
    return undefined;
  // The license of another base says nothing of this model.
  const stated = isOurs && Object(metadata).base_model !== base ? undefined : termsSchema.safeParse(metadata).data;
  const all = [...new Set([...paths, ...remote.filter((path) => formatsIn([path]).length > 0)])];
  return renderCard({
    ...{ ...facts, repo, base, paths: all, formats: formatsIn(all) },
    terms: paths.filter((path) => isLicenseFile(path) || path === BASE_CARD),
    metadata: {
      ...(isOurs ? {} : Object(metadata)),
      ...(license ? { license } : (stated ?? (await termsOfBase(upload)))),
    },
  });
}

async function contentOf({ directory, base }: Upload, path: string): Promise<Blob | URL> {
  const file = join(directory, path);
  return path.endsWith('config.json')
    ? new Blob([withoutLocalPaths(await readFile(file, 'utf8'), base)])
    : pathToFileURL(file);
}

async function commitModel(upload: Upload): Promise<Pick<Pushed, 'commit' | 'files' | 'removed' | 'card'>> {
  const { repo: name, model, library, signal } = upload;
  const repo = { type: 'model', name } as const;
  const remote = (await filesOf(library, repo, 'main')).map(({ path }) => path);
  const files = model.files.map(({ path }) => path);
  const removed = replacedIn(name, remote, model);
  const card = await cardFor(upload, remote);
  const operations: CommitOperation[] = removed.map((path) => ({ operation: 'delete', path }));
  for (const path of files) operations.push({ operation: 'addOrUpdate', path, content: await contentOf(upload, path) });
  if (card) operations.push({ operation: 'addOrUpdate', path: MODEL_CARD, content: new Blob([card]) });

  const { hub, via } = library;
  // Large files go by Git LFS, which every hub and mirror takes.
  const result = await hub.commit({
    ...via,
    repo,
    title: 'Upload model',
    operations,
    useXet: false,
    abortSignal: signal,
  });
  const whose = card ? 'written' : files.includes(MODEL_CARD) ? 'folder' : 'kept';
  return { commit: result?.commit.oid ?? '', files: card ? [...files, MODEL_CARD] : files, removed, card: whose };
}

async function pushTo(upload: Upload): Promise<Pushed> {
  const { repo: name, model, connection, library } = upload;
  const { hub, via } = library;
  const repo = { type: 'model', name } as const;
  const finish = async (isPrivate: boolean): Promise<Pushed> => {
    const url = `${connection.endpoint}/${name}`;
    return { repo: name, url, private: isPrivate, ...(await commitModel(upload)), leftOut: model.leftOut };
  };
  const existing = await hub.modelInfo({ ...via, name }).catch(ifUnseen);
  if (existing) return finish(existing.private);

  await hub.createRepo({ ...via, repo, visibility: upload.public ? 'public' : 'private' });
  try {
    const created = await hub.modelInfo({ ...via, name });
    if (created.private || upload.public) return await finish(created.private);
    throw new TemperkitError(
      `${connection.endpoint} made ${name} public, though it was asked not to. Nothing was uploaded.`,
    );
  } catch (error) {
    // A commit is whole or absent, so all that a failure leaves is the repository that was made for it.
    const last = await openLibrary({ ...connection, signal: AbortSignal.timeout(CLEAN_UP_MS) }, { retries: false });
    await hub.deleteRepo({ ...last.via, repo }).catch(() => undefined);
    throw error;
  }
}

/** Uploads a model's files and its card in one commit. A repository that it creates is private unless asked. */
export async function pushModel(options: PushOptions): Promise<Pushed> {
  const { directory, repo, card, signal, env = process.env } = options;
  if (!isRepositoryName(repo))
    throw new InputError(`${JSON.stringify(repo)} is not a repository's name. Write OWNER/NAME.`);
  const model = await modelFiles(directory);
  const base = hubNameOf(card?.base ?? '') ?? hubNameOf((await baseNamedIn(directory)) ?? '');
  if (model.formats.includes('peft') && !base) {
    throw new InputError(
      `${directory} is an adapter whose base is not on the hub. Push the base, and name it with --base.`,
    );
  }
  if (base === repo)
    throw new InputError(`${repo} is the base of this model, which it would replace. Name another repository.`);
  if (isOffline(env)) throw new InputError('HF_HUB_OFFLINE is set. Unset it to upload.');
  const connection = await connect(env, repo, signal, 'upload');
  try {
    if (!connection.token)
      throw new InputError('Uploading needs a token that may write. Set HF_TOKEN, or run `hf auth login`.');
    const total = sum(model.files.map(({ size }) => size));
    let sent = 0;
    const onSent = (bytes: number): void => {
      sent += bytes;
      options.onUpload?.(sent, total);
    };
    return await pushTo({ ...options, model, base, connection, library: await openLibrary(connection, { onSent }) });
  } finally {
    await connection.dispatcher.destroy();
  }
}
