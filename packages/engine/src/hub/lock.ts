import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '@temperkit/core';

const HEARTBEAT_MS = 2000;
const STALE_MS = 60_000;
const HOST = Buffer.from(hostname()).toString('hex');

/** A cache may be shared between machines. On this one a dead holder shows at once; elsewhere, by its silence. */
async function isLive(directory: string, claim: string): Promise<boolean> {
  const [host, pid] = claim.split('.');
  try {
    if (host === HOST) process.kill(Number(pid), 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return false;
  }
  const stats = await stat(join(directory, claim)).catch(() => undefined);
  return stats !== undefined && Date.now() - stats.mtimeMs < STALE_MS;
}

/** Waits its turn, then runs `work`. Contenders claim first and look second, so two never both find themselves alone. */
export async function withLock<T>(directory: string, signal: AbortSignal | undefined, work: () => Promise<T>) {
  await mkdir(directory, { recursive: true });
  const own = `${HOST}.${process.pid}.${randomUUID()}`;
  const file = join(directory, own);
  for (;;) {
    await writeFile(file, '');
    const others = (await readdir(directory)).filter((claim) => claim !== own);
    if (!(await Promise.all(others.map((claim) => isLive(directory, claim)))).includes(true)) break;
    await rm(file);
    await sleep(50 + Math.random() * 250, undefined, { signal });
  }
  const heartbeat = setInterval(() => utimes(file, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    await rm(file, { force: true });
  }
}
