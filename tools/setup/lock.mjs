import { mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const HEARTBEAT_MS = 2000;
const STALE_MS = 60_000;

/** The heartbeat tells a live holder from an unrelated process that was given a dead holder's id. */
function isLive(directory, pid) {
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if (error.code !== 'EPERM') return false;
  }
  const claim = statSync(join(directory, pid), { throwIfNoEntry: false });
  return claim !== undefined && Date.now() - claim.mtimeMs < STALE_MS;
}

/**
 * Runs `work` in one process at a time. Each contender writes its claim and then looks for others, so two can never
 * both find themselves alone, and a killed holder blocks nobody.
 */
export async function exclusively(directory, onWait, work) {
  mkdirSync(directory, { recursive: true });
  const own = String(process.pid);
  const claim = join(directory, own);
  for (let attempt = 0; ; attempt++) {
    writeFileSync(claim, '');
    if (!readdirSync(directory).some((pid) => pid !== own && isLive(directory, pid))) break;
    rmSync(claim);
    if (attempt === 2) onWait();
    await sleep(100 + Math.random() * 300);
  }
  const heartbeat = setInterval(() => utimesSync(claim, new Date(), new Date()), HEARTBEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    rmSync(claim, { force: true });
  }
}
