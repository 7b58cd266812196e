import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { agentRecipe, calling, createAgentWorld, groupsOf, type Policy, scriptedRuntime } from '../testing/agents.ts';
import { trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { type World, writeLines } from '../testing/world.ts';

const sandboxes = vi.hoisted(() => ({ opened: 0, live: new Set() }));
vi.mock('@temperkit/sandbox', async (original) => {
  const real = await original();
  async function createSandbox(options) {
    const sandbox = await real.createSandbox(options);
    const close = sandbox.close.bind(sandbox);
    sandboxes.opened++;
    sandboxes.live.add(sandbox);
    return Object.assign(sandbox, { close: () => close().then(() => sandboxes.live.delete(sandbox)) });
  }
  return { ...real, createSandbox };
});

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createAgentWorld(scratch);
  await writeLines(world.path('twos.jsonl'), [{ prompt: 'Count.', answer: '2' }]);
});
afterEach(() => {
  expect(sandboxes.opened).toBeGreaterThan(0);
  expect(sandboxes.live.size).toBe(0);
  sandboxes.opened = 0;
});

/** Runs these commands in turn, and replies with the last one's output. */
const running =
  (...commands: string[]): Policy =>
  ({ results }) =>
    results.length < commands.length ? calling('bash', { command: commands[results.length] }) : String(results.at(-1));

async function attemptsUnder(policy: Policy, set: string[] = [], controller?: AbortController) {
  const domain = { train: world.path('twos.jsonl'), verifier: 'number', sandbox: 'virtual', harness: 'minimal' };
  const recipe = [...agentRecipe(domain), 'rl.steps=1', 'rollouts.groups=1', ...set];
  const { out } = await trial(world, recipe, { runtime: scriptedRuntime(policy), controller });
  return (await groupsOf(out)).flatMap(({ attempts }) => attempts);
}

it("keeps an attempt's files between its turns and over a pause, and shares them with no other", async () => {
  const policy = running('echo x >> log', 'echo x >> log; wc -l < log');
  const attempts = await attemptsUnder(policy, ['rollouts.groups=3', 'rollouts.lambda=0.3', 'rl.steps=3']);
  expect(new Set(attempts.map(({ reward }) => reward))).toEqual(new Set([1]));
  // One is the rehearsal's. More than one an attempt means that some were restored.
  expect(sandboxes.opened).toBeGreaterThan(attempts.length + 1);
});

it('goes on after a command that never ends, and one that floods', async () => {
  const policy = running('sleep 600', 'seq 1 9000', 'echo 2');
  const attempts = await attemptsUnder(policy, [
    'domains.zoo.sandbox={limits: {timeoutMs: 1500, outputBytes: 100}}',
    'rollouts.groupSize=2',
  ]);
  expect(attempts).toHaveLength(2);
  for (const { reward, trajectory } of attempts) {
    const results = trajectory.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
    expect(results).toEqual([expect.stringContaining('[timed out]'), expect.stringContaining('[output cut off]'), '2']);
    expect(reward).toBe(1);
  }
});

it('runs a coding environment in the sandbox that the recipe names, and pays for hidden tests', async () => {
  const test = (cases: string) => `console.assert(${cases})`;
  const task = {
    prompt: 'const twice = (n) => {\n',
    example_test: test('twice(1) === 2'),
    test: test('twice(4) === 8'),
  };
  await writeLines(world.path('functions.jsonl'), [task]);
  const policy: Policy = ({ results, luck }) => {
    const command = `echo 'const twice = (n) => ${luck < 0.5 ? '2 * n' : 'n + 1'};' > solution.js`;
    return [calling('bash', { command }), calling('submit', {})][results.length] ?? 'Done.';
  };
  const keys = [`train=${world.path('functions.jsonl')}`, 'verifier=', 'environment=function'];
  const attempts = await attemptsUnder(policy, [...keys.map((key) => `domains.zoo.${key}`), 'rollouts.groupSize=4']);
  const isRight = attempts.map(({ trajectory }) => JSON.stringify(trajectory.messages).includes('2 * n'));
  expect(new Set(isRight).size).toBe(2);
  expect(attempts.map(({ reward }) => reward)).toEqual(isRight.map(Number));
});

it('ends a running command when the run is stopped', async () => {
  const controller = new AbortController();
  const policy: Policy = (turn) => {
    setTimeout(() => controller.abort(new Error('stopped')), 50);
    return running('sleep 600')(turn);
  };
  await expect(
    attemptsUnder(policy, ['domains.zoo.sandbox={limits: {timeoutMs: 600000}}'], controller),
  ).rejects.toThrow('stopped');
});
