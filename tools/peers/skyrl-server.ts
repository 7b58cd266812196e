/** A real SkyRL server on loopback, with its JAX backend on the CPU. skyrl.sh installs it. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../packages/cluster/src/testing/server.ts';

/** JAX compiles for each shape of batch, so fixed sizes save most of the time. */
const BACKEND = { max_lora_adapters: 6, max_lora_rank: 8, train_micro_batch_size: 16, sample_max_num_sequences: 16 };

export async function startSkyRl(base: string, scratch: string) {
  const [port, checkpoints] = [await freePort(), join(scratch, 'checkpoints')];
  const flags = {
    host: '127.0.0.1',
    port: `${port}`,
    'base-model': base,
    'backend-config': JSON.stringify(BACKEND),
    'checkpoints-base': checkpoints,
    'database-url': `sqlite:///${join(scratch, 'skyrl.db')}`,
  };
  // It starts its engine with the flags that `uv run` was given, so it cannot be started any other way.
  const command = ['run', '--no-project', '--offline', '-m', 'skyrl.tinker.api'];
  const child = spawn('uv', [...command, ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value])], {
    cwd: scratch,
    detached: true,
    env: { ...process.env, HF_HUB_OFFLINE: '1', JAX_PLATFORMS: 'cpu' },
  });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      log = `${log}${text}`.slice(-20_000);
    });
  }
  const [url, ended] = [`http://127.0.0.1:${port}`, once(child, 'exit')];
  while (!(await fetch(`${url}/api/v1/healthz`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error(`SkyRL did not start:\n${log}`);
    await sleep(500);
  }
  return {
    url,
    checkpoints,
    log: (): string => log,
    async stop(): Promise<void> {
      if (child.pid && child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
      await ended;
    },
  };
}
