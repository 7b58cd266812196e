/** The command line on a real queue server. Each worker has its own copy of the project, in another folder. */
import { readFile, writeFile } from 'node:fs/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createWorkspace } from '../apps/cli/src/testing/workspace.ts';
import { lacksQueueServer, startQueueServer } from '../packages/cluster/src/testing/server.ts';

/** A worker with HANG set stops for good in its third grading, and one with FAULTS misbehaves once in each way. */
const REWARD = `let calls = 0;
export default async ({ trajectory }) => {
  if (process.env.HANG && ++calls === 3) {
    console.log('in a job');
    await new Promise(() => {});
  }
  if (process.env.FAULTS) {
    if (++calls === 20) await new Promise(() => {});
    if (calls === 50) throw new Error('a one-off');
    if (calls === 80) Promise.reject(new Error('the log is down'));
  }
  return (trajectory.spans[0].tokens.at(-1) % 5) / 4;
};`;

const workspaces = [];
async function project() {
  const workspace = await createWorkspace();
  workspaces.push(workspace);
  await writeFile(workspace.path('reward.ts'), REWARD);
  const recipe = JSON.parse(await readFile(workspace.path('recipe.json'), 'utf8'));
  recipe.domains.again = recipe.domains.sums;
  await writeFile(workspace.path('recipe.json'), JSON.stringify({ ...recipe, runtime: { threads: 1 } }));
  return workspace;
}

/** Resolves once it is working. */
async function startWorker(url, { flags = '', env, onLine } = {}) {
  const workspace = await project();
  return new Promise((resolve) => {
    const ended = workspace.cli(`worker recipe.json --cluster ${url} --lease 2 --groups 1 ${flags}`, {
      env: { ...env, TMPDIR: workspace.path() },
      onLine(line, child) {
        onLine?.(line, child);
        if (!line.startsWith('Working')) return;
        onTestFinished(async () => void (child.kill('SIGKILL') && (await ended)));
        resolve({ ended, child });
      },
    });
  });
}

async function outcomeOf(workspace, out) {
  const logs = ['rl-sums-max', 'rl-sums-low', 'rl-again-max', 'rl-again-low', 'mopd'];
  const text = (name) => readFile(workspace.path(out, name), 'utf8');
  return {
    weights: await workspace.weightsOf(`${out}/model`),
    trajectories: await Promise.all(logs.map((log) => text(`trajectories/${log}.jsonl`))),
    steps: (await text('metrics.jsonl'))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .map(({ stage, step, gradNorm }) => `${stage} ${step} ${gradNorm}`)
      .sort(),
    evals: JSON.parse(await text('summary.json')).evals,
  };
}

describe.skipIf(lacksQueueServer)('a run on workers', () => {
  let [server, own, alone] = [];
  beforeAll(async () => {
    [server, own] = await Promise.all([startQueueServer(), project()]);
    await own.json('run recipe.json --out alone');
    alone = await outcomeOf(own, 'alone');
  });
  afterAll(() => Promise.all([server.stop(), ...workspaces.map((workspace) => workspace.remove())]));

  test('ends as one process does, though a worker is killed in a job and the server loses everything', async () => {
    const killOnCue = (line, child) => line === 'in a job' && child.kill('SIGKILL');
    const [doomed] = await Promise.all([
      startWorker(server.url, { env: { HANG: '1' }, onLine: killOnCue }),
      startWorker(server.url),
    ]);
    let restarted: Promise<void> | undefined;
    const { code, stderr } = await own.cli(`run recipe.json --out spread --cluster ${server.url}`, {
      onLine(line) {
        if (line.includes('rl-again-max 2/4')) restarted ??= server.restart();
      },
    });
    await restarted;
    expect(code, stderr).toBe(0);
    expect(stderr).toContain('Lost the queue server');
    expect((await doomed.ended).signal).toBe('SIGKILL');
    expect(await outcomeOf(own, 'spread')).toEqual(alone);
  });

  test('with whole experts on workers, ends the same, and a worker with another seed is turned away', async () => {
    const url = `${server.url} --cluster-name experts`;
    const stranger = await startWorker(url, { flags: '--seed 9' });
    const run = own.cli(`run recipe.json --out chains --spread-experts --cluster ${url}`);
    expect(await stranger.ended).toMatchObject({ code: 2, stderr: expect.stringContaining('has work for project') });
    const [{ child, ended }] = await Promise.all([startWorker(url), startWorker(url)]);
    const { code, stderr } = await run;
    expect(code, stderr).toBe(0);
    expect(await outcomeOf(own, 'chains')).toEqual(alone);
    child.kill('SIGTERM');
    expect((await ended).code).toBe(143);
  });

  test("ends with a worker's hang, throw or stray rejection, and resumes without workers to the same end", async () => {
    const flags = `--set domains.sums.timeoutMs=1000 --set domains.again.timeoutMs=1000`;
    const url = `${server.url} --cluster-name faults`;
    const { child } = await startWorker(url, { env: { FAULTS: '1' }, flags });
    const steps = [];
    // A stage that resumes shows its step once more, without metrics.
    const onLine = (line) => steps.push(...(/^\[\d+\/\d+\] \S+ \d+(?=\/.*(?:loss|reward))/i.exec(line) ?? []));
    for (const cause of ['did not return within 1 s', 'a one-off', 'the log is down']) {
      const { stderr } = await own.cli(`run recipe.json --out faulty --cluster ${url}`, { onLine });
      expect(stderr).toMatch(new RegExp(`error: On a worker: .*task "\\w+".*${cause}`));
    }
    expect(child.exitCode).toBeNull();
    expect((await own.cli('run recipe.json --out faulty', { onLine })).code).toBe(0);
    expect([steps.length > 0, new Set(steps).size]).toEqual([true, steps.length]);
    expect(await outcomeOf(own, 'faulty')).toEqual(alone);
  });

  test("keeps an expert's finished steps when the run gets SIGTERM while a worker trains it", async () => {
    const url = `${server.url} --cluster-name stopped`;
    const command = `run recipe.json --out halted --spread-experts --cluster ${url}`;
    const running = {};
    const flags = '--set rl.steps=100';
    await startWorker(url, { flags });
    const { code } = await own.cli(`${command} ${flags}`, {
      onLine(line, child) {
        running.step = Number(/rl-\w+-max (\d+)\//.exec(line)?.[1] ?? running.step ?? 0);
        if (running.step >= 3 && !child.killed) child.kill('SIGTERM');
      },
    });
    const { stages } = JSON.parse(await readFile(own.path('halted/state.json'), 'utf8'));
    const saved = Object.entries(stages).find(([id]) => id.startsWith('rl-'))?.[1];
    expect([code, saved.done, saved.step >= running.step]).toEqual([143, false, true]);
  });
});
