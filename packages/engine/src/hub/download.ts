import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import { TemperkitError } from '@temperkit/core';
import { type Connection, networkError, request, TransientError, withRetries } from './request.ts';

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

const REPORT_EVERY_BYTES = 1 << 20;

async function describe(connection: Connection, path: string): Promise<RemoteFile> {
  const { headers } = await request(connection, path, { method: 'HEAD' });
  const size = Number(headers.get('x-linked-size') ?? headers.get('content-length') ?? Number.NaN);
  const etag = headers.get('x-linked-etag') ?? headers.get('etag') ?? '';
  const hash = /\b([0-9a-f]{64}|[0-9a-f]{40})\b/.exec(etag)?.[1];
  if (hash && Number.isSafeInteger(size)) return { path, size, hash };
  throw new TemperkitError(
    `${connection.label}: ${connection.endpoint} gives no size and hash for ${path}, so a download could not be ` +
      'checked. Check HF_ENDPOINT, or pass a local folder.',
  );
}

async function matches(file: string, { size, hash }: RemoteFile, signal?: AbortSignal): Promise<boolean> {
  const digest = hash.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${size}\0`);
  for await (const chunk of createReadStream(file, { signal, highWaterMark: 1 << 20 })) digest.update(chunk);
  return digest.digest('hex') === hash;
}

async function* chunksOf(connection: Connection, response: Response): AsyncIterable<Uint8Array> {
  try {
    if (response.body) yield* response.body;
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
  if (response.status !== 206) {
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

/** Completes `folder/file` from whatever part of it is there, and checks it against the hub's hash. */
export async function download(
  connection: Connection,
  options: { source: string; file: string; folder: string; onDownload?: (progress: DownloadProgress) => void },
): Promise<void> {
  const { source, file, folder, onDownload } = options;
  const remote = await withRetries(connection, () => describe(connection, `${source}/${file}`));
  const report = (received: number) => onDownload?.({ file, received, total: remote.size });
  const out = await open(join(folder, file), 'a');
  try {
    await withRetries(connection, async () => {
      await appendRest(connection, remote, out, report);
      if (await matches(join(folder, file), remote, connection.signal)) return;
      await out.truncate(0);
      throw new TransientError(`${connection.label}: ${file} does not match its hash, and was discarded. Run again.`);
    });
    await out.sync();
    report(remote.size);
  } finally {
    await out.close();
  }
}
