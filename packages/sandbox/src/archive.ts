/** The snapshot of both local kinds: a workspace's files, folders and links, as JSON. */
import { posix } from 'node:path';
import { InputError, type Json } from '@temperkit/core';
import { z } from 'zod';
import { isTooLong } from './paths.ts';
import { parse, type SandboxLimits } from './settings.ts';

export interface Metadata {
  mode: number;
  mtimeMs: number;
}

export type Content = { type: 'file'; data: Uint8Array } | { type: 'directory' } | { type: 'link'; target: string };

/** In a list of entries, a folder comes before what it holds. */
export type Entry = Content & Metadata & { path: string };

/** What a file, folder or link costs besides its contents, so that the disk limit also bounds their number. */
export const ENTRY_BYTES = 4096;

export const costOf = (content: Content): number => ENTRY_BYTES + (content.type === 'file' ? content.data.length : 0);

const common = { path: z.string(), mode: z.int().min(0).max(0o777), mtimeMs: z.number().min(0).max(8.64e15) };
const archiveSchema = z.object({
  formatVersion: z.literal(1),
  kind: z.literal('files'),
  entries: z.array(
    z.discriminatedUnion('type', [
      z.object({ ...common, type: z.literal('file'), data: z.string() }),
      z.object({ ...common, type: z.literal('directory') }),
      z.object({ ...common, type: z.literal('link'), target: z.string().regex(/^[^\0]{1,4095}$/) }),
    ]),
  ),
});

const base64Of = (data: Uint8Array): string =>
  Buffer.from(data.buffer, data.byteOffset, data.length).toString('base64');

export const writeArchive = (entries: readonly Entry[]): Json => ({
  formatVersion: 1,
  kind: 'files',
  entries: entries.map((entry) => ({
    ...entry,
    ...(entry.type === 'file' && { data: base64Of(entry.data) }),
    mtimeMs: Math.max(0, Math.min(entry.mtimeMs || 0, 8.64e15)),
  })) as Json,
});

const damaged = (path: string, why: string) =>
  new InputError(`The snapshot is damaged: ${JSON.stringify(path)} ${why}.`);

function bytesOf(base64: string, path: string): Uint8Array {
  // Not from Buffer's shared pool, which would travel to a worker whole.
  const bytes = Buffer.allocUnsafeSlow(Buffer.byteLength(base64, 'base64'));
  if (base64.length % 4 !== 0 || bytes.write(base64, 'base64') !== bytes.length) throw damaged(path, 'is not base64');
  return new Uint8Array(bytes.buffer);
}

/** Every entry lies in a folder of the archive, never under a link, so unpacking it cannot write anywhere else. */
export function readArchive(snapshot: Json, { diskBytes }: SandboxLimits): Entry[] {
  const archive = parse(archiveSchema, snapshot, 'This is not a snapshot of a virtual or bubblewrap sandbox');
  const types = new Map([['.', 'directory']]);
  const entries = archive.entries.map((entry): Entry => {
    const { path } = entry;
    const names = path.split('/');
    if (names.some((name) => /^\.{0,2}$|\0/.test(name)) || isTooLong(names)) {
      throw damaged(path, 'is not a path in the workspace');
    }
    if (types.has(path)) throw damaged(path, 'comes twice');
    if (types.get(posix.dirname(path)) !== 'directory') throw damaged(path, 'is not in a folder');
    types.set(path, entry.type);
    return entry.type === 'file' ? { ...entry, data: bytesOf(entry.data, path) } : entry;
  });
  const bytes = entries.reduce((sum, entry) => sum + costOf(entry), 0);
  if (bytes > diskBytes)
    throw new InputError(`The snapshot needs ${bytes} bytes, and limits.diskBytes is ${diskBytes}.`);
  return entries;
}
