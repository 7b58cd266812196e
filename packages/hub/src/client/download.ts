import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { type FileHandle, mkdir, open, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { TemperkitError } from '@temperkit/core';
import {
  type Answer,
  type Connection,
  headerOf,
  networkError,
  request,
  TransientError,
  withRetries,
} from './request.ts';

export interface DownloadProgress {
  file: string;
  /** Bytes, counting those of earlier attempts. */
  received: number;
  total: number;
}

interface RemoteFile {
  path: string;
  size: number;
  /** SHA-256 of a large file, or git's SHA-1 of a small one. */
  hash: string;
}

/** Not `.incomplete`, which other clients write to under a lock that Node cannot take. */
export const INCOMPLETE_SUFFIX = '.temperkit.incomplete';
const REPORT_EVERY_BYTES = 1 << 20;

async function describe(connection: Connection, path: string): Promise<RemoteFile> {
  const answer = await request(connection, path, { method: 'HEAD' });
  const size = Number(headerOf(answer, 'x-linked-size') ?? headerOf(answer, 'content-length') ?? Number.NaN);
  const etag = headerOf(answer, 'x-linked-etag') ?? headerOf(answer, 'etag') ?? '';
  const hash = /\b([0-9a-f]{64}|[0-9a-f]{40})\b/.exec(etag)?.[1];
  if (hash && Number.isSafeInteger(size)) return { path, size, hash };
  throw new TemperkitError(
    `${connection.label}: ${connection.endpoint} gives no size and hash for ${path}, so a download could not be ` +
      'checked. Check HF_ENDPOINT, or use a local copy.',
  );
}

async function matches(file: string, { size, hash }: RemoteFile, signal?: AbortSignal): Promise<boolean> {
  const digest = hash.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${size}\0`);
  for await (const chunk of createReadStream(file, { signal, highWaterMark: 1 << 20 })) digest.update(chunk);
  return digest.digest('hex') === hash;
}

async function* chunksOf(connection: Connection, response: Answer): AsyncIterable<Uint8Array> {
  try {
    yield* response.body;
  } catch (error) {
    throw networkError(connection, error);
  }
}

async function appendRest(
  connection: Connection,
  remote: RemoteFile,
  out: FileHandle,
  report: (bytes: number) => void,
) {
  let received = (await out.stat()).size;
  if (received >= remote.size) return;
  const response = await request(connection, remote.path, { offset: received });
  if (response.statusCode !== 206) {
    await out.truncate(0);
    received = 0;
  }
  let reported = received;
  report(received);
  for await (const chunk of chunksOf(connection, response)) {
    await out.appendFile(chunk);
    received += chunk.length;
    if (received > remote.size) return;
    if (received - reported < REPORT_EVERY_BYTES) continue;
    reported = received;
    report(received);
  }
  if (received < remote.size) throw networkError(connection, 'the connection closed early');
}

/**
 * Returns the file in `blobs` that holds `source/file`. It resumes what an earlier attempt left, and names the
 * file by its hash once it has that hash.
 */
export async function download(
  connection: Connection,
  options: { source: string; file: string; blobs: string; onDownload?: (progress: DownloadProgress) => void },
): Promise<string> {
  const { source, file, blobs, onDownload } = options;
  const remote = await withRetries(connection, () =>
    describe(connection, `${source}/${file.split('/').map(encodeURIComponent).join('/')}`),
  );
  const blob = join(blobs, remote.hash);
  if (existsSync(blob)) return blob;
  const report = (received: number) => onDownload?.({ file, received, total: remote.size });
  const part = blob + INCOMPLETE_SUFFIX;
  await mkdir(blobs, { recursive: true });
  const out = await open(part, 'a');
  try {
    await withRetries(connection, async () => {
      await appendRest(connection, remote, out, report);
      if (await matches(part, remote, connection.signal)) return;
      await out.truncate(0);
      throw new TransientError(`${connection.label}: ${file} does not match its hash, and was discarded. Run again.`);
    });
    await out.sync();
  } finally {
    await out.close();
  }
  await rename(part, blob);
  report(remote.size);
  return blob;
}
