import { execFile, spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, lchownSync, mkdtempSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

const NOBODY = 65_534;

/** Who runs a jail, if not this process's user. The kernel's limit on processes does not hold for root, even behind `--uid`. */
export const jailUser = (): { uid: number; gid: number } | undefined =>
  process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

export function handOver(path: string): void {
  const user = jailUser();
  if (user) lchownSync(path, user.uid, user.gid);
}

export const HOST_PATH = '/usr/local/bin:/usr/bin:/bin';

// Unlike fs.rm, these cope with locked folders and with trees deeper than a path can name. Neither follows links.
const removal = (folders: Iterable<string>) => [
  '-c',
  'rm -rf -- "$@" || { chmod -R u+rwX -- "$@"; rm -rf -- "$@"; }',
  'sh',
  ...folders,
];
const env = { PATH: HOST_PATH };
const live = new Set<string>();
const removeAll = () => void spawnSync('/bin/sh', removal(live), { env });

/** A private folder, which is removed at exit if not before. */
export function makeFolder(): string {
  const folder = mkdtempSync(join(realpathSync(tmpdir()), 'temperkit-sandbox-'));
  if (live.size === 0) process.on('exit', removeAll);
  live.add(folder);
  return folder;
}

export async function removeFolder(folder: string): Promise<void> {
  await promisify(execFile)('/bin/sh', removal([folder]), { env });
  if (live.delete(folder) && live.size === 0) process.off('exit', removeAll);
}

const isPublic = (path: string): boolean =>
  path === '/' || ((statSync(path).mode & 1) === 1 && isPublic(dirname(path)));

let nodePath: string | undefined;

/** This process's `node`, or a copy where the jail's user cannot reach it, as under root's home. */
export function reachableNode(): string {
  nodePath ??= realpathSync(process.execPath);
  if (jailUser() && !isPublic(nodePath)) {
    const copy = join(makeFolder(), 'node');
    copyFileSync(nodePath, copy);
    for (const path of [copy, dirname(copy)]) chmodSync(path, 0o755);
    nodePath = copy;
  }
  return nodePath;
}
