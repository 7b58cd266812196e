/**
 * One holder per folder.
 *
 * A process announces itself with an empty file of its own, then looks for others. Whoever comes second must see the
 * first, so there is no race to take over a dead lock: it is simply ignored. Everything is in the file's name, which
 * cannot be torn and needs no free disk space.
 */

import { randomUUID } from 'node:crypto';
import { readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { codeOf, InputError } from '../errors.ts';
import { digest } from './digest.ts';
import { ifMissing } from './files.ts';
import { retry } from './retry.ts';

const LOCK_NAME = /^\.lock-(\w+)-(\d+)-(\d*)-\w+$/;
const HEARTBEAT_MS = 5_000;
/** A process on another host cannot be looked up, so it counts as alive until its file has been still for this long. */
const SILENCE_MS = 30_000;

export const isLockFile = (name: string): boolean => LOCK_NAME.test(name);

/** Who made this lock file, if they are still alive. */
async function holderOf(directory: string, name: string): Promise<string | undefined> {
  const [, host, pid, started = ''] = LOCK_NAME.exec(name) ?? [];
  if (host === digest([hostname()])) return (await isRunning(Number(pid), started)) ? `process ${pid}` : undefined;
  const isAlive = await isFresh(join(directory, name));
  return isAlive ? `process ${pid} on another host in the last ${SILENCE_MS / 1000} seconds` : undefined;
}

/** Whether a living process holds the folder. It takes no lock. */
export async function isLocked(directory: string): Promise<boolean> {
  const locks = (await readdir(directory)).filter(isLockFile);
  return (await Promise.all(locks.map((name) => holderOf(directory, name)))).some(Boolean);
}

/** Takes the folder, and returns the function that releases it. An `InputError` says who has it already. */
export async function lockFolder(directory: string): Promise<() => Promise<void>> {
  const host = digest([hostname()]);
  const own = `.lock-${host}-${process.pid}-${(await statusOf(process.pid))?.started ?? ''}-${randomUUID().slice(0, 8)}`;
  const file = join(directory, own);
  await writeFile(file, '', { flag: 'wx' });
  const heartbeat = setInterval(
    () => utimes(file, new Date(), new Date()).catch(() => undefined),
    HEARTBEAT_MS,
  ).unref();
  const release = (): Promise<void> => {
    clearInterval(heartbeat);
    return rm(file, { force: true });
  };

  try {
    for (const name of await readdir(directory)) {
      if (name === own || !isLockFile(name)) continue;
      const holder = await holderOf(directory, name);
      if (holder) {
        throw new InputError(
          `${directory} is in use by another run (${holder}). Stop that run, or use another folder.`,
        );
      }
      // In a shared folder it may be another user's to remove.
      await rm(join(directory, name)).catch(() => undefined);
    }
  } catch (error) {
    await release();
    throw error;
  }
  return release;
}

/** `lockFolder`, but it waits its turn. Contenders wait for random times, so that one comes first. */
export const waitForLock = (directory: string, signal?: AbortSignal): Promise<() => Promise<void>> =>
  retry(() => lockFolder(directory), {
    waitMs: (error) => (InputError.is(error) ? 50 + Math.random() * 250 : undefined),
    signal,
  });

async function isFresh(file: string): Promise<boolean> {
  const status = await stat(file).catch(ifMissing);
  return status !== undefined && Date.now() - status.mtimeMs < SILENCE_MS;
}

async function isRunning(pid: number, started: string): Promise<boolean> {
  const status = await statusOf(pid);
  if (status) return status.started === started && !status.ended;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** On Linux, what tells a process from a later one with the same id, and from its own unreaped remains. */
async function statusOf(pid: number): Promise<{ started: string | undefined; ended: boolean } | undefined> {
  const line = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => undefined);
  // The fields after the command's name, which may itself hold spaces and brackets.
  const fields = line?.slice(line.lastIndexOf(')') + 2).split(' ');
  return fields && { started: fields[19], ended: fields[0] === 'Z' || fields[0] === 'X' };
}
