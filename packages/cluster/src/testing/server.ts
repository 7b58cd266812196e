/** A real Valkey or Redis server on loopback, which keeps nothing over a restart. */
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { createInterface } from 'node:readline';

const PROGRAM = ['valkey-server', 'redis-server'].find((name) => spawnSync(name, ['--version']).status === 0);

export const lacksQueueServer = !PROGRAM && !process.env.TEMPERKIT_REQUIRE_TOOLS;

export async function freePort(): Promise<number> {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

export async function startQueueServer(): Promise<{ url: string; restart(): Promise<void>; stop(): Promise<void> }> {
  const port = await freePort();
  let child: ChildProcess;
  async function start(): Promise<void> {
    if (!PROGRAM) throw new Error('Install valkey-server or redis-server.');
    const started = spawn(PROGRAM, ['--bind', '127.0.0.1', '--port', `${port}`, '--save', '']);
    child = started;
    for await (const line of createInterface(started.stdout)) if (line.includes('Ready to accept')) return;
    throw new Error(`${PROGRAM} did not start.`);
  }
  async function stop(): Promise<void> {
    if (child.kill('SIGKILL')) await once(child, 'exit');
  }
  await start();
  return { url: `redis://127.0.0.1:${port}`, stop, restart: () => stop().then(start) };
}
