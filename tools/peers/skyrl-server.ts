/** A real SkyRL server on loopback, with its JAX backend on the CPU. skyrl.sh installs it. */
import { join } from 'node:path';
import { freePort } from '../../packages/cluster/src/testing/server.ts';
import { type Peer, startPeer } from './server.ts';

/** JAX compiles for each shape of batch, so fixed sizes save most of the time. */
const BACKEND = { max_lora_adapters: 6, max_lora_rank: 8, train_micro_batch_size: 16, sample_max_num_sequences: 16 };

export async function startSkyRl(base: string, scratch: string): Promise<Peer & { url: string; checkpoints: string }> {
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
  const command = ['uv', 'run', '--no-project', '--offline', '-m', 'skyrl.tinker.api'];
  const args = Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value]);
  const [url, env] = [`http://127.0.0.1:${port}`, { ...process.env, HF_HUB_OFFLINE: '1', JAX_PLATFORMS: 'cpu' }];
  return {
    url,
    checkpoints,
    ...(await startPeer([...command, ...args], `${url}/api/v1/healthz`, { cwd: scratch, env })),
  };
}
