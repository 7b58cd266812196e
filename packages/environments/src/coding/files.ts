import { posix } from 'node:path';
import { InputError, type Sandbox, type Task } from '@temperkit/core';
import { z } from 'zod';

/** A workspace by path. A file that is not UTF-8 stays bytes. */
export type Files = Readonly<Record<string, string | Uint8Array>>;
export type TextFiles = Readonly<Record<string, string>>;

const MAX_FILES = 2000;
const MAX_BYTES = 16 * 2 ** 20;

export const pathSchema = z
  .string()
  .transform((path) => posix.normalize(path.replaceAll('\\', '/')))
  .refine((path) => !/^(\/|\.\.?(\/|$))|\/$|\0/.test(path), 'must name a file inside the workspace');

export const filesSchema = z.record(pathSchema, z.string(), {
  error: ({ code }) => (code === 'invalid_key' ? 'must name a file inside the workspace' : undefined),
});

export function textOf(files: Files, path: string): string | undefined {
  const contents = files[path];
  return typeof contents === 'string' ? contents : undefined;
}

function decoded(bytes: Uint8Array): string | Uint8Array {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return bytes;
  }
}

/** Throws an `InputError` if the workspace is too large to grade. Links that lead outside it are left behind. */
export async function readWorkspace(sandbox: Sandbox): Promise<Files> {
  const paths = await sandbox.listFiles();
  if (paths.length > MAX_FILES) throw new InputError(`The workspace has over ${MAX_FILES} files.`);
  const entries: [string, string | Uint8Array][] = [];
  let size = 0;
  for (const path of paths) {
    const bytes = await sandbox.readFile(path).catch((error) => {
      if (!InputError.is(error)) throw error;
    });
    if (!bytes) continue;
    size += bytes.length;
    if (size > MAX_BYTES) throw new InputError(`The workspace holds over ${MAX_BYTES / 2 ** 20} MiB.`);
    entries.push([path, decoded(bytes)]);
  }
  return Object.fromEntries(entries);
}

/** `added` written over `files`. A file where it needs a folder goes, and so does a folder where it has a file. */
export function overlaid(files: Files, added: Files = {}): Files {
  const clashes = (path: string) =>
    Object.keys(added).some((other) => other.startsWith(`${path}/`) || path.startsWith(`${other}/`));
  return { ...Object.fromEntries(Object.entries(files).filter(([path]) => !clashes(path))), ...added };
}

/** A task's own files together with those that the environment adds. */
export function withAddedFiles({ id }: Task, own: TextFiles, added: TextFiles): TextFiles {
  const taken = Object.keys(added).find((path) => Object.hasOwn(own, path));
  if (taken) throw new InputError(`Task "${id}": the environment writes "${taken}" itself. Rename that file.`);
  return { ...own, ...added };
}
