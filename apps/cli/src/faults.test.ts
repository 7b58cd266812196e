/** What only a real process shows: an empty event loop, an unhandled rejection, and signals. */
import { readFile, writeFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createWorkspace, type Workspace } from './testing/workspace.ts';

/** Its 20th call is in the third step. */
const REWARD = `let calls = 0;
export default async ({ task, trajectory }) => {
  const fault = ++calls === 20 && process.env.FAULT;
  if (fault) console.log('fault at ' + task.id);
  if (fault === 'never') await new Promise(() => {});
  if (fault === 'alive') await new Promise(() => setInterval(() => {}, 1000));
  if (fault === 'stray') Promise.reject(new Error('the log is down'));
  return (trajectory.spans[0].tokens.at(-1) % 5) / 4;
};`;
const RECIPE = {
  model: './base',
  runtime: { threads: 1 },
  domains: { sums: { train: 'train.jsonl', reward: 'faulty.ts' } },
  rollouts: { groups: 2, groupSize: 4, maxTokens: 6 },
  rl: { steps: 4, learningRate: 1e-3 },
  eval: { split: 'none' },
};

let workspace: Workspace;
beforeAll(async () => {
  workspace = await createWorkspace();
  await writeFile(workspace.path('faulty.ts'), REWARD);
  await writeFile(workspace.path('rl.json'), JSON.stringify(RECIPE));
  await workspace.json('run rl.json --out unbroken');
});
afterAll(() => workspace.remove());

test.each([
  ['waits for a promise that nothing can settle', 'never', '', 'can never settle'],
  ['keeps Node alive past its deadline', 'alive', '--set domains.sums.timeoutMs=1000', 'did not return within 1 s'],
  ['forgets an await', 'stray', '', 'the log is down'],
  ['keeps Node alive when SIGTERM comes', 'alive', '', undefined],
])('a run whose reward %s ends, keeps its steps and resumes', async (name, FAULT, flags, cause) => {
  const out = name.replaceAll(' ', '-');
  const { code, stderr } = await workspace.cli(`run rl.json --out ${out} ${flags}`, {
    env: { FAULT },
    onLine: (line, child) => !cause && line.startsWith('fault at') && child.kill('SIGTERM'),
  });
  expect(code, stderr).toBe(cause ? 1 : 143);
  if (cause) expect(stderr).toMatch(new RegExp(`error: .*task "${/fault at (\w+)/.exec(stderr)?.[1]}".*${cause}`));
  const { stages } = JSON.parse(await readFile(workspace.path(out, 'state.json'), 'utf8'));
  expect(stages['rl-sums'].step).toBeGreaterThanOrEqual(2);
  await workspace.json(`run rl.json --out ${out}`);
  expect(await workspace.weightsOf(`${out}/model`)).toBe(await workspace.weightsOf('unbroken/model'));
});

test('a reward file that never finishes loading is reported, or ends at SIGTERM', async () => {
  const flags = 'run rl.json --out unloaded --set domains.sums.reward=stuck.ts';
  await writeFile(workspace.path('stuck.ts'), 'await new Promise(() => {}); export default () => 1;');
  expect(await workspace.cli(flags)).toMatchObject({ code: 1, stderr: expect.stringContaining('can never settle') });
  const alive = `console.log('loading'); await new Promise(() => setInterval(() => {}, 1000)); export default () => 1;`;
  await writeFile(workspace.path('stuck.ts'), alive);
  const { code } = await workspace.cli(flags, { onLine: (line, child) => line === 'loading' && child.kill('SIGTERM') });
  expect(code).toBe(143);
});
