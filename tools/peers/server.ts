import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Peer {
  /** The end of what it has printed. */
  log(): string;
  stop(): Promise<void>;
}

/** Starts a server in a process group of its own, and waits until `health` answers. */
export async function startPeer(
  [program = '', ...args]: string[],
  health: string,
  options: SpawnOptions,
): Promise<Peer> {
  const child = spawn(program, args, { ...options, detached: true });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on('data', (text) => {
      log = `${log}${text}`.slice(-20_000);
    });
  }
  const ended = once(child, 'exit');
  const isRunning = (): boolean => child.exitCode === null && child.signalCode === null;
  while (!(await fetch(health).catch(() => undefined))?.ok) {
    if (!isRunning()) throw new Error(`${program} did not start:\n${log}`);
    await sleep(200);
  }
  return {
    log: () => log,
    async stop() {
      if (child.pid && isRunning()) process.kill(-child.pid, 'SIGKILL');
      await ended;
    },
  };
}
