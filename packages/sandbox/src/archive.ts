/** The snapshot of every kind: the files, folders and links of the workspace and /tmp, as JSON. */

import { posix } from 'node:path';
import { InputError, type Json, parseInput } from '@temperkit/core';
import { z } from 'zod';
import { isTooLong } from './paths.ts';
import type { SandboxLimits } from './settings.ts';

export interface Metadata {
  mode: number;
  mtimeMs: number;
}

export type Content = { type: 'file'; data: Uint8Array } | { type: 'directory' } | { type: 'link'; target: string };

/** In a list of entries, a folder comes before what it holds. */
export type Entry = Content & Metadata & { path: string };

/** The folders that a command can write in. */
export const MOUNTS = ['workspace', 'tmp'] as const;
export type Contents = Record<(typeof MOUNTS)[number], readonly Entry[]>;
export const NO_CONTENTS: Contents = { workspace: [], tmp: [] };

/** What a file, folder or link costs besides its contents, so that the disk limit also bounds their number. */
export const ENTRY_BYTES = 4096;

export const costOf = (content: Content): number => ENTRY_BYTES + (content.type === 'file' ? content.data.length : 0);

export const totalCostOf = ({ workspace, tmp }: Contents): number =>
  [...workspace, ...tmp].reduce((sum, entry) => sum + costOf(entry), 0);

const common = { path: z.string(), mode: z.int().min(0).max(0o777), mtimeMs: z.number().min(0).max(8.64e15) };
const entriesSchema = z.array(
  z.discriminatedUnion('type', [
    z.object({ ...common, type: z.literal('file'), data: z.string() }),
    z.object({ ...common, type: z.literal('directory') }),
    z.object({ ...common, type: z.literal('link'), target: z.string().regex(/^[^\0]{1,4095}$/) }),
  ]),
);
const archiveSchema = z.object({
  formatVersion: z.literal(1),
  kind: z.literal('files'),
  entries: entriesSchema,
  tmp: entriesSchema,
});

const base64Of = (data: Uint8Array): string =>
  Buffer.from(data.buffer, data.byteOffset, data.length).toString('base64');

const writeEntries = (entries: readonly Entry[]) =>
  entries.map((entry) => ({
    ...entry,
    ...(entry.type === 'file' && { data: base64Of(entry.data) }),
    mtimeMs: Math.max(0, Math.min(entry.mtimeMs || 0, 8.64e15)),
  })) as Json;

export const writeArchive = ({ workspace, tmp }: Contents): Json => ({
  formatVersion: 1,
  kind: 'files',
  entries: writeEntries(workspace),
  tmp: writeEntries(tmp),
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
function readEntries(entries: z.output<typeof entriesSchema>): Entry[] {
  const types = new Map([['.', 'directory']]);
  return entries.map((entry): Entry => {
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
}

export function readArchive(snapshot: Json, { diskBytes }: SandboxLimits): Contents {
  const archive = parseInput(archiveSchema, snapshot, "This is not a snapshot of a sandbox's files");
  const contents = { workspace: readEntries(archive.entries), tmp: readEntries(archive.tmp) };
  const bytes = totalCostOf(contents);
  if (bytes > diskBytes)
    throw new InputError(`The snapshot needs ${bytes} bytes, and limits.diskBytes is ${diskBytes}.`);
  return contents;
}
