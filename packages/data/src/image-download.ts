/** Images at URLs are kept on disk, so that a run reads the same ones when it resumes, and need not hold them in memory. */
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { type Image, InputError, messageOf, statusOf } from '@temperkit/core';
import { anySignal, digest, retry, writeAtomic } from '@temperkit/core/node';
import { imageFromBytes, imageFromFile, MAX_IMAGE_BYTES } from '@temperkit/images';

const TIMEOUT_MS = 30_000;
const RETRY_WAITS_MS = [200, 1000];

const cachedAt = (url: string): string =>
  join(
    process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
    'temperkit',
    'images',
    digest([url]) + digest([url, 2]),
  );

async function download(url: URL, name: string, signal?: AbortSignal): Promise<Uint8Array> {
  const { ok, status, body } = await fetch(url, { signal: anySignal(signal, AbortSignal.timeout(TIMEOUT_MS)) });
  if (!ok) {
    await body?.cancel();
    throw Object.assign(new Error(`HTTP ${status}`), { status });
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_IMAGE_BYTES) throw new InputError(`${name} is over ${MAX_IMAGE_BYTES / 2 ** 20} MB. Scale it down.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function waitMs(error: unknown, retries: number): number | undefined {
  const status = statusOf(error) ?? 500;
  return InputError.is(error) || (status < 500 && status !== 429) ? undefined : RETRY_WAITS_MS[retries];
}

export async function imageFromUrl(address: string, signal?: AbortSignal): Promise<Image> {
  const file = cachedAt(address);
  if (existsSync(file)) return imageFromFile(file);
  if (!URL.canParse(address)) throw new InputError("an image's URL is not valid. Correct it.");
  const url = new URL(address);
  // A query is often a signature, which has no place in a log.
  const name = `The image ${url.origin}${url.pathname}`;
  if (url.username) throw new InputError(`${name} has a user's name in its URL. Download it, and give its path.`);
  const bytes = await retry(() => download(url, name, signal), { waitMs, signal }).catch((cause: unknown) => {
    signal?.throwIfAborted();
    if (InputError.is(cause)) throw cause;
    throw new InputError(`${name} could not be fetched (${messageOf(Object(cause).cause ?? cause)}). Correct its URL.`);
  });
  const image = await imageFromBytes(bytes, name);
  await mkdir(dirname(file), { recursive: true });
  await writeAtomic(file, bytes, { shared: true });
  return { ...image, source: file };
}
