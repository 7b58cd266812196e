/** A recipe with an agent that is another program. `npm run test:codex` has a real one. */
import { chmod, readFile, writeFile } from 'node:fs/promises';
import { bubblewrapProblem } from '@temperkit/sandbox';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createWorkspace, type Workspace } from './testing/workspace.ts';

/** It asks twice, and rewrites its history between. It fails if anything but its own attempt answers it. */
const AGENT = `import { text } from 'node:stream/consumers';
const { TEMPERKIT_URL: url, TEMPERKIT_KEY: key } = process.env;
const ask = (base, content) => fetch(base + '/v1/chat/completions', {
  method: 'POST',
  headers: { authorization: 'Bearer ' + key, 'content-type': 'application/json' },
  body: JSON.stringify({ model: 'any', messages: [{ role: 'user', content }] }),
});
const task = await text(process.stdin);
if ((await ask(new URL(url).origin, task)).status !== 401) process.exit(1);
for (const content of [task, 'Again: ' + task]) await (await ask(url, content)).json();`;

let workspace: Workspace;
async function run(out: string, own: object, sandbox = 'bubblewrap') {
  const recipe = JSON.parse(await readFile(workspace.path('recipe.json'), 'utf8'));
  const external = { own: { command: 'node /opt/agent.mjs', mounts: { '/opt/agent.mjs': 'agent.mjs' }, ...own } };
  const sums = {
    train: 'train.jsonl',
    reward: 'reward.ts',
    sandbox,
    harness: { from: ['minimal'], external, limits: { turns: 2 } },
  };
  const rollouts = { groups: 4, groupSize: 2, maxTokens: 4, lambda: 0.5 };
  const changed = { model: recipe.model, domains: { sums }, rollouts, rl: { steps: 4 }, eval: { split: 'none' } };
  await writeFile(workspace.path(`${out}.json`), JSON.stringify(changed));
  return workspace.cli(`run ${out}.json --out ${out}`);
}

describe.skipIf((await bubblewrapProblem()) && !process.env.TEMPERKIT_REQUIRE_TOOLS)('an external agent', () => {
  beforeAll(async () => {
    workspace = await createWorkspace();
    const config = JSON.parse(await readFile(workspace.path('base/config.json'), 'utf8'));
    await writeFile(workspace.path('base/config.json'), JSON.stringify({ ...config, max_position_embeddings: 4096 }));
    await writeFile(workspace.path('agent.mjs'), AGENT);
    await chmod(workspace.path(), 0o755);
  });
  afterAll(() => workspace.remove());

  test('is one more harness in the draw, and each of its histories is a span', async () => {
    const { code, stderr } = await run('mixed', { share: 0.7 });
    expect(code, stderr).toBe(0);
    const groups = (await readFile(workspace.path('mixed/trajectories/rl-sums.jsonl'), 'utf8'))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const theirs = groups.filter(({ harness }) => harness.external === 'own');
    expect([theirs.length > 0, theirs.length < groups.length]).toEqual([true, true]);
    for (const { attempts } of theirs)
      expect(attempts.map(({ trajectory }) => trajectory.spans.length)).toEqual([2, 2]);
    expect(JSON.parse(await readFile(workspace.path('mixed/summary.json'), 'utf8')).maxLogprobGap).toBe(0);
  });

  test('that cannot start is an outage, with what it said', async () => {
    expect((await run('broken', { share: 1, command: 'codex' })).stderr).toMatch(
      /harness.external.own ended with 127.*not found/,
    );
  });

  test('needs a sandbox of real processes', async () => {
    expect(await run('virtual', {}, 'virtual')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Set sandbox: bubblewrap'),
    });
  });
});
