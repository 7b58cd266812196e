import { writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { createLimiter } from '@temperkit/core';
import { afterAll, expect, it } from 'vitest';
import { agentRecipe, createAgentWorld, scriptedRuntime, vaultPolicy, watchVault } from '../testing/agents.ts';
import { ALL_STEPS, atStep, createFaults, never, SHORT_DEADLINE } from '../testing/faults.ts';
import { trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createTableRuntime } from '../testing/table-runtime.ts';

const scratch = scratchFolder(afterAll);

it.each([
  ['hangs', never, 'did not return within 0.2 s'],
  ['never leaves a regular expression', () => /^(a+)+$/.test(`${'a'.repeat(50)}!`), 'did not return'],
  ['rejects in the background', () => void Promise.reject(new Error('no logs')), 'left a rejected promise'],
])(
  'names the task of a grader that %s, and resumes with every step under another deadline',
  async (_, fault, cause) => {
    const { run, runInto, withWorlds } = await createFaults(scratch);
    const { error, task, steps } = await runInto('grade', fault, atStep(2), withWorlds(SHORT_DEADLINE));
    expect(error.message).toContain(`domains.zoo: the grading of task "${task}" ${cause}`);
    expect([...steps, ...(await run(withWorlds())).steps]).toEqual(ALL_STEPS);
  },
);

it('does not count the time that a call spends in a queue', async () => {
  const { hooks, run, withWorlds } = await createFaults(scratch);
  const inTurn = createLimiter(1);
  hooks.grade = () => inTurn(() => sleep(50));
  expect((await run(withWorlds('rl.steps=1', 'rollouts.groups=10', SHORT_DEADLINE))).error).toBeUndefined();
});

it('does not count the time that a world waits for another to close', async () => {
  const { hooks, run, withWorlds } = await createFaults(scratch);
  const inTurn = createLimiter(1);
  hooks.open = () => new Promise((enter) => inTurn(() => new Promise((leave) => enter({ leave }))));
  hooks.close = (_, { leave }) => leave();
  const table = createTableRuntime();
  const open = async (options) => {
    const model = await table.open(options);
    const { sample } = model;
    return Object.assign(model, { sample: (request) => sleep(400).then(() => sample(request)) });
  };
  const set = withWorlds('rl.steps=1', 'rollouts.groups=1', SHORT_DEADLINE);
  expect((await run(set, { runtime: { ...table, open } })).error).toBeUndefined();
});

it('names a world that is still opening when the run is stopped, and closes it if it comes', async () => {
  const { hooks, runInto, withWorlds } = await createFaults(scratch);
  const arrivals = [];
  const slow = (controller) => controller.abort(new Error('SIGTERM')) ?? new Promise((arrive) => arrivals.push(arrive));
  const { error, task, warnings } = await runInto('open', slow, atStep(1), withWorlds(SHORT_DEADLINE));
  expect(error.message).toBe('SIGTERM');
  expect(warnings).toContain(`domains.zoo: opening a world of task "${task}" has not returned.`);
  await new Promise((resolve) => {
    hooks.close = (_, own) => own === 'late' && resolve();
    arrivals[0]('late');
  });
});

it("does not count the time that a group waits for the recipe's judge, or behind a group that does", async () => {
  const world = await createAgentWorld(scratch);
  const environment = `let last;
    export default ({ judge }) => ({
      grade(task, attempts, context) {
        const ask = () => judge({ ...context, task, criterion: 'Good.', candidates: attempts.map((_, i) => 'c' + i) });
        return (last = Promise.resolve(last).then(ask));
      },
    });`;
  const slowJudge = `export default {
    async complete({ messages }) {
      await new Promise((resolve) => setTimeout(resolve, 300));
      const isScoring = /^Response A/m.test(messages[1].content);
      const reply = isScoring ? { scores: [{ criterion: 1, A: 1, B: 1 }] } : { criteria: [{ text: 'Good.' }] };
      const message = { role: 'assistant', content: JSON.stringify(reply) };
      return { message, finishReason: 'stop', usage: { inputTokens: 1, outputTokens: 1 } };
    },
  };`;
  await writeFile(world.path('own.js'), environment);
  await writeFile(world.path('judge.js'), slowJudge);
  const judge = { file: world.path('judge.js'), sigma: null };
  const domain = { environment: world.path('own.js'), train: world.path('train.jsonl'), judge, timeoutMs: 200 };
  const set = [...agentRecipe(domain), 'rl.steps=1', 'rollouts.groups=2'];
  const { steps } = await trial(world, set, { runtime: scriptedRuntime(() => 'Done.') });
  expect(steps[0].metrics).toMatchObject({ groups: 2, ungradedShare: 0 });
});

it('names a tool that hangs, and goes on', async () => {
  const world = await createAgentWorld(scratch);
  watchVault().onPeek = never;
  const harness = { from: ['minimal'], limits: { toolTimeoutMs: 50 } };
  const set = agentRecipe({ environment: world.path('vault.ts'), generate: { train: 1 }, harness });
  const runtime = scriptedRuntime(vaultPolicy);
  const { warnings } = await trial(world, [...set, 'rl.steps=1', 'rollouts.groups=1'], { runtime });
  expect(warnings).toContainEqual(expect.stringContaining('the tool peek of task "v0" did not return'));
});
