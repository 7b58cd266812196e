import { posix } from 'node:path';
import { InputError } from '@temperkit/core';

/** Where every kind of sandbox shows its workspace. */
export const WORKSPACE = '/workspace';

export const MAX_DEPTH = 100;
export const MAX_PATH_BYTES = 2048;
const MAX_NAME_BYTES = 255;
const MAX_LINKS = 40;

export const namesIn = (path: string): string[] => path.split('/').filter((name) => name !== '' && name !== '.');

export const isTooLong = (names: readonly string[]): boolean =>
  names.length > MAX_DEPTH ||
  names.some((name) => Buffer.byteLength(name) > MAX_NAME_BYTES) ||
  Buffer.byteLength(names.join('/')) > MAX_PATH_BYTES;

/** A caller's path, relative to the workspace and without `..`. The workspace itself is `''`. */
export function workspacePath(path: string): string {
  if (typeof path !== 'string') throw new InputError(`A path must be a string, not ${typeof path}.`);
  if (path.includes('\0')) throw new InputError(`${JSON.stringify(path)} has a NUL character, which no path can.`);
  const [top, ...names] = namesIn(posix.resolve(WORKSPACE, path));
  if (`/${top}` !== WORKSPACE) throw new InputError(`${path} is outside the workspace, ${WORKSPACE}.`);
  if (isTooLong(['', ...names])) throw new InputError(`${path.slice(0, 80)}… is too long a path.`);
  return names.join('/');
}

/** Follows every link in an absolute path, as the kernel does. What it leads to need not exist. */
export function followLinks(path: string, targetOf: (names: readonly string[]) => string | undefined): string[] {
  const pending = namesIn(path).reverse();
  const names: string[] = [];
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '..') {
      names.pop();
      continue;
    }
    names.push(name);
    if (names.length > MAX_DEPTH) throw fileError('ENAMETOOLONG', path);
    const target = targetOf(names);
    if (target === undefined) continue;
    if (++links > MAX_LINKS) throw fileError('ELOOP', path);
    names.length = target.startsWith('/') ? 0 : names.length - 1;
    pending.push(...namesIn(target).reverse());
  }
  return names;
}

export const linkError = (path: string): Error => new InputError(`${path} leads outside the workspace through a link.`);

/** Drops the leading `workspace` from a path whose links have been followed. */
export function withinWorkspace([top, ...names]: readonly string[], path: string): string[] {
  if (`/${top}` !== WORKSPACE) throw linkError(path);
  return names;
}

export const FILE_PROBLEMS = {
  EACCES: 'permission denied',
  EEXIST: 'file already exists',
  EINVAL: 'invalid argument',
  EISDIR: 'is a directory',
  ELOOP: 'too many levels of symbolic links',
  ENAMETOOLONG: 'name too long',
  ENOENT: 'no such file or directory',
  ENOTDIR: 'not a directory',
  ENOTEMPTY: 'directory not empty',
  ENXIO: 'not a regular file',
  EDQUOT: "the sandbox's disk is full",
  EROFS: 'read-only file system',
} as const;

export type FileProblem = keyof typeof FILE_PROBLEMS;

export const isFileProblem = (code: string | undefined): code is FileProblem => Object.hasOwn(FILE_PROBLEMS, `${code}`);

/** An error in the form of Node's own. */
export const fileError = (code: FileProblem, path: string): Error =>
  Object.assign(new Error(`${code}: ${FILE_PROBLEMS[code]}, '${path}'`), { code });
