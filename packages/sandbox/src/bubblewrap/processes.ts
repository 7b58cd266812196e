/** A jail's processes, as the host's /proc shows them. All descend from its init, which adopts every orphan. */
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

const STOP_ROUNDS = 500;

/** A process can end at any moment. */
function readProc(pid: number | string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {}
}

export function familyOf(init: number): { pid: number; state: string }[] {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      // The process chooses its name, which may hold brackets and spaces.
      const stat = readProc(pid, 'stat');
      const [state = '', parent] = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 2);
      return { pid: Number(pid), state, parent: Number(parent) };
    });
  const family = all.filter(({ pid }) => pid === init);
  for (const member of family) family.push(...all.filter(({ parent }) => parent === member.pid));
  return family;
}

/** Stopping the outer process would stop nothing else. A child may be born between two signals, so this repeats. */
export async function stopFamily(init: number): Promise<void> {
  for (let round = 0, quietRounds = 0; round < STOP_ROUNDS && quietRounds < 2; round++) {
    const awake = familyOf(init).filter(({ state }) => !'TtZX'.includes(state));
    for (const { pid } of awake) signal(pid, 'SIGSTOP');
    // One in an uninterruptible wait, as after vfork, stops as soon as it leaves it.
    quietRounds = awake.every(({ state }) => state === 'D') ? quietRounds + 1 : 0;
    await setTimeout(1);
  }
}

export function continueFamily(init: number): void {
  for (const { pid } of familyOf(init)) signal(pid, 'SIGCONT');
}

/** Resident memory that no file backs. */
export function memoryOfFamily(init: number): number {
  const sizes = familyOf(init).flatMap(({ pid }) => [
    ...readProc(pid, 'status').matchAll(/^Rss(?:Anon|Shmem):\s+(\d+)/gm),
  ]);
  return sizes.reduce((sum, [, kib]) => sum + Number(kib) * 1024, 0);
}
