import { readFile, writeFile } from 'node:fs/promises';
import { createRandom, randomInt } from '@temperkit/core';
import type { Summary } from '@temperkit/pipeline';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createWorkspace, type Outcome, type Workspace } from './testing/workspace.ts';

const STEP_LINE = /^\[\d+\/\d+\] /;
const AT_GATE = 'at the gate';

let workspace: Workspace;
let unbroken: { summary: Summary; weights: string };

beforeAll(async () => {
  workspace = await createWorkspace();
  const summary = await workspace.json('run recipe.json --out unbroken --threads 1');
  unbroken = { summary, weights: await workspace.weightsOf('unbroken/model') };
});
afterAll(() => workspace.remove());

async function stepsLogged(out: string): Promise<string[]> {
  const lines = (await readFile(workspace.path(out, 'metrics.jsonl'), 'utf8')).trim().split('\n');
  return lines.map((line) => JSON.parse(line)).map(({ stage, step, gradNorm }) => `${stage} ${step} ${gradNorm}`);
}

async function expectSameAsUnbroken(out: string): Promise<void> {
  const summary: Summary = await workspace.json(`run recipe.json --out ${out} --threads 2`);
  expect(await workspace.weightsOf(`${out}/model`)).toBe(unbroken.weights);
  expect(summary.evals).toEqual(unbroken.summary.evals);
  expect(await stepsLogged(out)).toEqual(await stepsLogged('unbroken'));
}

/** Sends `signal` as the run reports its `count`th step or, if it has fewer left, as it reaches the gate. */
function interruptAt(out: string, count: number, signal: NodeJS.Signals, threads = 1): Promise<Outcome> {
  let steps = 0;
  return workspace.cli(`run recipe.json --out ${out} --threads ${threads}`, {
    gate: true,
    onLine(line, child) {
      const isDue = line === AT_GATE || (STEP_LINE.test(line) && ++steps === count);
      if (isDue && !child.killed) child.kill(signal);
    },
  });
}

test('every stage trains, and the sampler agrees with the trainer bit for bit', async () => {
  expect(unbroken.summary.stages.map(({ trainedTokens }) => trainedTokens > 0)).toEqual([true, true, true, true, true]);
  expect(unbroken.summary.maxLogprobGap).toBe(0);
  expect(unbroken.weights).not.toBe(await workspace.weightsOf('base'));
});

test('a run killed again and again ends as an unbroken one does, whatever the threads', async () => {
  const random = createRandom(1);
  for (let kills = 0; kills < 6; kills++) {
    const outcome = await interruptAt('killed', randomInt(random, 1, 6), 'SIGKILL', randomInt(random, 1, 3));
    expect(outcome.signal, outcome.stderr).toBe('SIGKILL');
  }
  await expectSameAsUnbroken('killed');
});

test('Ctrl-C stops cleanly, and the run resumes', async () => {
  const { code, stdout, stderr } = await interruptAt('stopped', 7, 'SIGINT');
  expect({ code, stdout }).toEqual({ code: 130, stdout: '' });
  expect(stderr).toContain('again to resume');
  await expectSameAsUnbroken('stopped');
});

test('a second process is refused, and one Ctrl-C stops a run whose reward is stuck', async () => {
  const command = 'run recipe.json --out shared';
  let second: Promise<Outcome> | undefined;
  const first = await workspace.cli(command, {
    gate: true,
    onLine(line, child) {
      if (line === AT_GATE) second ??= workspace.cli(command).finally(() => child.kill('SIGINT'));
    },
  });
  expect(await second).toMatchObject({ code: 2, stderr: expect.stringContaining('in use by another run') });
  expect(first.code).toBe(130);
});

test('one Ctrl-C ends a recipe that is stuck, and a second does not wait for a world that is', async () => {
  const stuck = `new Promise(() => setInterval(() => console.log('tick'), 100))`;
  const onLine = (line, child) => line === 'tick' && child.kill('SIGINT');
  await writeFile(workspace.path('stuck.ts'), `export default () => ${stuck};`);
  const once = (line, child) => child.killed || onLine(line, child);
  expect((await workspace.cli('run stuck.ts --out stuck', { onLine: once })).code).toBe(130);

  const world = '{ tools: [], snapshot: async () => null, close: async () => {} }';
  const environment = `let opened = 0; export default { grade() {}, open: () => (opened++ ? ${stuck} : ${world}) };`;
  await writeFile(workspace.path('stuck.ts'), environment);
  const set = ['domains.sums.reward=', 'domains.sums.environment=stuck.ts', 'domains.sums.harness=minimal'];
  const { signal } = await workspace.cli(`run recipe.json --out stuck --set ${set.join(' --set ')}`, { onLine });
  expect(signal).toBe('SIGINT');
});

test('a change to what was trained is refused, and the run is left as it was', async () => {
  const { code, stderr } = await workspace.cli('run recipe.json --out unbroken --set sft.learningRate=0.001');
  expect(code).toBe(2);
  expect(stderr).toMatch(/sft\.learningRate.*--redo sft/);
  expect(await workspace.weightsOf('unbroken/model')).toBe(unbroken.weights);
});

test('a whole run passes on the reference operations, and starts out as the native one does', async () => {
  const summary: Summary = await workspace.json('run recipe.json --out wasm --backend wasm');
  expect(summary.stages.map(({ id }) => id)).toEqual(unbroken.summary.stages.map(({ id }) => id));
  expect(summary.maxLogprobGap).toBeLessThan(1e-3);
  const score = (out: string) =>
    workspace.json(`score --model ${out} --checkpoint cold-start --tokens 257,260,51,43,52`);
  const [native, wasm] = await Promise.all([score('unbroken'), score('wasm')]);
  expect(wasm.logprobs).toEqual(native.logprobs.map((value: number) => expect.closeTo(value, 2)));
});
