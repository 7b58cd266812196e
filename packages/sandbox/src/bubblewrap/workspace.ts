/**
 * The host's side of a folder that a jail can change at any moment.
 *
 * The kernel never follows a link for us. Each step opens one name with O_NOFOLLOW, relative to a folder that is already
 * open, so a link swapped in after a check leads nowhere. Node has no `openat`, and /proc/self/fd stands in for it.
 */
import fs from 'node:fs';
import { codeOf } from '@temperkit/core';
import { ENTRY_BYTES, type Entry } from '../archive.ts';
import { fileError, followLinks, isTooLong, WORKSPACE, withinWorkspace } from '../paths.ts';
import { handOver, jailUser } from './folders.ts';

const { O_CREAT, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_WRONLY } = fs.constants;
const O_PATH = 0o10000000;
/** What it looks like when a command has just removed or replaced a file. */
const CHANGED = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EINVAL', 'ENXIO', 'EISDIR'];

export interface Found {
  /** A byte to a character, since a name need not be UTF-8. */
  rawNames: string[];
  stats: fs.Stats;
  /** Valid during the visit. */
  location: Buffer;
  /** If so, what lies under it is not visited. */
  tooLong: boolean;
}

const byFd = (fd: number) => `/proc/self/fd/${fd}`;

function withOpen<T>(location: fs.PathLike, flags: number, use: (fd: number) => T): T {
  const fd = fs.openSync(location, flags, 0o644);
  try {
    return use(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** Lends the owner's permissions for a moment. Otherwise `chmod 0` would hide files from a host that is not root. */
function unlocked<T>(location: fs.PathLike, isFolder: boolean, use: (location: string) => T): T {
  return withOpen(location, O_PATH | O_NOFOLLOW | (isFolder ? O_DIRECTORY : 0), (fd) => {
    const stats = fs.fstatSync(fd);
    if (!isFolder && !stats.isFile()) throw fileError(stats.isDirectory() ? 'EISDIR' : 'ENXIO', '');
    const needed = isFolder ? 0o500 : 0o400;
    if (jailUser() || (stats.mode & needed) === needed) return use(byFd(fd));
    fs.chmodSync(byFd(fd), stats.mode | needed);
    try {
      return use(byFd(fd));
    } finally {
      fs.chmodSync(byFd(fd), stats.mode);
    }
  });
}

function inFolder<T>(root: string, names: readonly string[], use: (folder: string) => T, create = false): T {
  return unlocked(root, true, (folder) => {
    const [name, ...rest] = names;
    if (name === undefined) return use(folder);
    const next = `${folder}/${name}`;
    if (create && !fs.lstatSync(next, { throwIfNoEntry: false })) {
      fs.mkdirSync(next, 0o755);
      handOver(next);
    }
    return inFolder(next, rest, use, create);
  });
}

function unlessChanged<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (CHANGED.includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

function contentsOf(location: fs.PathLike, maxBytes: number): Uint8Array {
  return unlocked(location, false, (file) =>
    withOpen(file, O_RDONLY, (fd) => {
      const { size } = fs.fstatSync(fd);
      if (size > maxBytes) throw fileError('EDQUOT', '');
      const data = new Uint8Array(size);
      let length = 0;
      for (let read = 1; read > 0 && length < size; length += read)
        read = fs.readSync(fd, data, length, size - length, null);
      return data.subarray(0, length);
    }),
  );
}

const decoded = (raw: string) => Buffer.from(raw, 'latin1').toString();

/** Nothing if a name is not UTF-8, and so has no place in JSON. */
export function pathOf({ rawNames, tooLong }: Found): string | undefined {
  const raw = rawNames.join('/');
  return !tooLong && Buffer.from(decoded(raw)).toString('latin1') === raw ? decoded(raw) : undefined;
}

export const diskCost = (stats: fs.Stats): number => ENTRY_BYTES + (stats.isFile() ? stats.size : 0);

function walkOpen(folder: string, visit: (found: Found) => void, parents: string[]): void {
  for (const name of fs.readdirSync(folder, 'latin1').sort()) {
    const location = Buffer.from(`${folder}/${name}`, 'latin1');
    const rawNames = [...parents, name];
    unlessChanged(() => {
      const stats = fs.lstatSync(location);
      const tooLong = isTooLong([WORKSPACE.slice(1), ...rawNames.map(decoded)]);
      visit({ rawNames, stats, location, tooLong });
      if (stats.isDirectory() && !tooLong) unlocked(location, true, (inner) => walkOpen(inner, visit, rawNames));
    });
  }
}

export class Workspace {
  constructor(readonly root: string) {}

  /** Visits a folder before what it holds. */
  walk(visit: (found: Found) => void, directory = ''): void {
    inFolder(this.root, this.#resolve(directory), (folder) => walkOpen(folder, visit, []));
  }

  read(path: string, maxBytes: number): Uint8Array {
    const names = this.#resolve(path);
    return inFolder(this.root, names.slice(0, -1), (folder) =>
      contentsOf(`${folder}/${names.at(-1) ?? '.'}`, maxBytes),
    );
  }

  /** How much more of the disk limit a write would take, with the folders that it has to make. */
  growthOf(path: string, size: number): number {
    const names = this.#resolve(path);
    const found = names.map((_, index) => this.#at(names.slice(0, index + 1), (location) => fs.lstatSync(location)));
    return size - (found.at(-1)?.size ?? 0) + ENTRY_BYTES * found.filter((stats) => !stats).length;
  }

  write(path: string, data: Uint8Array): void {
    const names = this.#resolve(path);
    // Without O_NONBLOCK, a named pipe would block this process for ever.
    const write = (folder: string) =>
      withOpen(`${folder}/${names.at(-1) ?? '.'}`, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK, (fd) => {
        if (!fs.fstatSync(fd).isFile()) throw fileError('ENXIO', path);
        const user = jailUser();
        if (user) fs.fchownSync(fd, user.uid, user.gid);
        fs.ftruncateSync(fd);
        fs.writeFileSync(fd, data);
      });
    inFolder(this.root, names.slice(0, -1), write, true);
  }

  /** Links are kept as links. Pipes and sockets are left out. */
  pack(maxBytes: number): Entry[] {
    const entries: Entry[] = [];
    const folders = new Set(['']);
    let room = maxBytes;
    this.walk((found) => {
      const { stats, location } = found;
      const path = pathOf(found);
      if (path === undefined || !folders.has(path.replace(/\/?[^/]*$/, ''))) return;
      const common = { path, mode: stats.mode & 0o777, mtimeMs: stats.mtimeMs };
      if (stats.isFile()) entries.push({ ...common, type: 'file', data: contentsOf(location, room) });
      else if (stats.isSymbolicLink()) entries.push({ ...common, type: 'link', target: fs.readlinkSync(location) });
      else if (stats.isDirectory()) entries.push({ ...common, type: 'directory' });
      if (stats.isDirectory()) folders.add(path);
      room -= diskCost(stats);
    });
    return entries;
  }

  /** Only into a new folder, which no jail has seen. */
  unpack(entries: readonly Entry[]): void {
    for (const entry of entries) {
      const location = `${this.root}/${entry.path}`;
      if (entry.type === 'file') fs.writeFileSync(location, entry.data, { flag: 'wx' });
      else if (entry.type === 'link') fs.symlinkSync(entry.target, location);
      else fs.mkdirSync(location);
      handOver(location);
    }
    // Folders last, since they may be read-only.
    for (const { path, type, mode, mtimeMs } of entries.toReversed()) {
      fs.lutimesSync(`${this.root}/${path}`, mtimeMs / 1000, mtimeMs / 1000);
      if (type !== 'link') fs.chmodSync(`${this.root}/${path}`, mode);
    }
  }

  #at<T>(names: readonly string[], use: (location: string) => T): T | undefined {
    return unlessChanged(() => inFolder(this.root, names.slice(0, -1), (folder) => use(`${folder}/${names.at(-1)}`)));
  }

  /** Reads links as the jail would. */
  #resolve(path: string): string[] {
    const targetOf = ([top, ...names]: readonly string[]) =>
      `/${top}` === WORKSPACE && names.length > 0
        ? this.#at(names, (location) =>
            fs.lstatSync(location, { throwIfNoEntry: false })?.isSymbolicLink() ? fs.readlinkSync(location) : undefined,
          )
        : undefined;
    return withinWorkspace(followLinks(`${WORKSPACE}/${path}`, targetOf), path);
  }
}
