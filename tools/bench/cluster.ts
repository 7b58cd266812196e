/** The real command line with four workers against one, on an environment that mostly waits. */
import type { ChildProcess } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { type RecipeInput, readMetrics } from '@temperkit/pipeline';
import { createWorkspace, type Outcome, type Workspace } from '../../apps/cli/src/testing/workspace.ts';
import { lacksQueueServer, startQueueServer } from '../../packages/cluster/src/testing/server.ts';
import { type BenchContext, type Comparison, median, type Result } from './comparison.ts';

const [GROUPS, GROUP_SIZE, LATENCY_MS] = [32, 4, 1000];
const ENVIRONMENT = `export default {
  async grade(_, attempts) {
    await new Promise((resolve) => setTimeout(resolve, ${LATENCY_MS}));
    return attempts.map(({ spans }) => (spans[0].tokens.at(-1) % 5) / 4);
  },
};`;

function startWorker({ cli }: Workspace, flags: string): Promise<() => Promise<Outcome>> {
  return new Promise((resolve, reject) => {
    const onLine = (line: string, child: ChildProcess): void => {
      const stop = (): Promise<Outcome> => {
        child.kill();
        return ended;
      };
      if (line.startsWith('Working')) resolve(stop);
    };
    const ended = cli(`worker slow.json ${flags}`, { onLine });
    ended.then(({ stderr }) => reject(new Error(`A worker ended: ${stderr}`)), reject);
  });
}

/** Of whole steps, with the update and the sending of weights. The first warms up. */
async function rolloutsPerSecond(workspace: Workspace, url: string, workers: number): Promise<number> {
  const [flags, out] = [`--cluster ${url}`, `on-${workers}`];
  const stops = await Promise.all(Array.from({ length: workers }, () => startWorker(workspace, flags)));
  await workspace.json(`run slow.json --out ${out} ${flags}`).finally(() => Promise.all(stops.map((stop) => stop())));
  const seconds = (await readMetrics(workspace.path(out))).slice(1).map(({ values }) => Number(values.seconds));
  return (GROUPS * GROUP_SIZE) / median(seconds);
}

async function run({ repeats }: BenchContext): Promise<Result[]> {
  if (lacksQueueServer) {
    console.error('cluster is left out: install valkey-server or redis-server.');
    return [];
  }
  const recipe: RecipeInput = {
    model: './base',
    runtime: { threads: 1 },
    domains: { slow: { train: 'train.jsonl', environment: './slow.mjs' } },
    rollouts: { groups: GROUPS, groupSize: GROUP_SIZE, maxTokens: 6 },
    rl: { steps: 1 + repeats },
    eval: { split: 'none' },
    export: false,
  };
  const [server, workspace] = await Promise.all([startQueueServer(), createWorkspace()]);
  try {
    await writeFile(workspace.path('slow.mjs'), ENVIRONMENT);
    await writeFile(workspace.path('slow.json'), JSON.stringify(recipe));
    const peer = await rolloutsPerSecond(workspace, server.url, 1);
    const ours = await rolloutsPerSecond(workspace, server.url, 4);
    return [{ name: 'cluster', ours, peer, peerName: 'one worker', unit: 'rollouts/s', ratio: ours / peer }];
  } finally {
    await Promise.all([server.stop(), workspace.remove()]);
  }
}

export const cluster: Comparison = { name: 'cluster', run };
