import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import {
  agentRecipe,
  createAgentWorld,
  groupsOf,
  scriptedRuntime,
  vaultPolicy,
  watchVault,
} from '../testing/agents.ts';
import { afterStep, trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createTableRuntime } from '../testing/table-runtime.ts';
import { createWorld, type World } from '../testing/world.ts';

const scratch = scratchFolder(afterAll);
let agents: World;
let plain: World;
beforeAll(async () => {
  [agents, plain] = [await createAgentWorld(scratch), await createWorld(scratch)];
});

const vaultRecipe = () => [
  ...agentRecipe({ environment: agents.path('vault.ts'), generate: { train: 30 }, harness: { from: ['minimal'] } }),
  'rollouts.lambda=0.5',
  'rl.steps=4',
  'checkpoints=',
  'rl.dropFlatGroups=false',
];

/** The run's first `peek` answers only once it is released. */
function slowVault() {
  const watch = watchVault();
  let release = (): void => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  let peeks = 0;
  watch.onPeek = () => (peeks++ === 0 ? held : undefined);
  return { watch, release, peeks: () => peeks };
}

it('trains on while an attempt waits on its tool, and trains that attempt later, having run the tool once', async () => {
  const { watch, release, peeks } = slowVault();
  const onEvent = (event) => afterStep('rl-zoo', 2)(event) && release();
  const set = [...vaultRecipe(), 'rollouts.maxRounds=3'];
  const { out, steps, summary } = await trial(agents, set, { runtime: scriptedRuntime(vaultPolicy), onEvent });
  const groups = await groupsOf(out);
  expect(groups.find(({ index }) => index === 0)).toMatchObject({ step: 3, attempts: { length: 2 } });
  expect(steps[0].metrics.pausedAttempts).toBeGreaterThan(0);
  expect(steps.map(({ metrics }) => metrics.maxStaleness).slice(0, 3)).toEqual([0, expect.any(Number), 2]);
  const trained = groups.flatMap(({ attempts }) => attempts).length;
  expect(peeks()).toBeLessThanOrEqual(trained + steps[3].metrics.pausedAttempts + 1);
  expect([summary.maxLogprobGap, watch.open]).toEqual([0, 0]);
});

it('ends a stage whose straggler is still in a tool, and closes its world', async () => {
  const { watch } = slowVault();
  const { out } = await trial(agents, vaultRecipe(), { runtime: scriptedRuntime(vaultPolicy) });
  expect([(await groupsOf(out)).some(({ index }) => index === 0), watch.open]).toEqual([false, 0]);
});

it("waits for a running tool before a checkpoint, which then holds the tool's result", async () => {
  const { release } = slowVault();
  const out = agents.path('settled');
  const onEvent = (event) => afterStep('rl-zoo', 1)(event) && setTimeout(release, 20);
  const options = { out, runtime: scriptedRuntime(vaultPolicy), onEvent, abortAt: ({ type }) => type === 'checkpoint' };
  await expect(trial(agents, [...vaultRecipe(), 'checkpoints.everySteps=1'], options)).rejects.toThrow('stopped');
  const { groups } = JSON.parse(await readFile(join(out, 'state.json'), 'utf8')).stages['rl-zoo'].source.pool;
  const { recorder, agent } = groups[0].attempts[0].state;
  expect([recorder.turns.length, agent.harness.transcript.at(-1).content]).toEqual([1, expect.stringMatching(/^§/)]);
  expect(agent.world.snapshot).toMatchObject({ entered: '' });
});

it('saves no tool as interrupted when the run is stopped, and calls it anew on resuming', async () => {
  slowVault();
  const options = { out: agents.path('stopped'), runtime: scriptedRuntime(vaultPolicy) };
  const set = [...vaultRecipe(), 'checkpoints.everySteps=1'];
  await expect(trial(agents, set, { ...options, abortAt: afterStep('rl-zoo', 1) })).rejects.toThrow('stopped');
  const groups = await groupsOf((await trial(agents, set, options)).out);
  expect(groups.map(({ index }) => index)).toContain(0);
  expect(JSON.stringify(groups)).not.toContain('interrupted');
});

/** The table, with a cache that is off by 0.25 once it has been kept across an update, and a status that counts. */
function keepingRuntime() {
  const runtime = createTableRuntime();
  const seen = { mostRunning: 0, newOnOldCache: 0, askedToKeep: false };
  const open = async (options) => {
    const model = await runtime.open(options);
    const { sample } = model;
    const status = { running: 0, queued: 0, cacheUse: 0, promptTokens: 0, reusedTokens: 0, keptTokens: 0 };
    const paused = new Set<number>();
    return Object.assign(model, {
      status: () => ({ ...status, cacheUse: status.running / 50, hostTokens: 0, diskTokens: 0, diskFailures: 0 }),
      async sample(request) {
        seen.askedToKeep ||= request.keepCacheSince !== undefined;
        const isKept = request.keepCacheSince < model.version;
        if (isKept && !paused.has(request.seed)) seen.newOnOldCache++;
        seen.mostRunning = Math.max(seen.mostRunning, ++status.running);
        const result = await sample(request);
        paused.add(request.seed);
        status.running--;
        status.promptTokens += 4;
        status.reusedTokens += 3;
        status.keptTokens += Number(isKept);
        return { ...result, logprobs: result.logprobs.map((logprob) => logprob - (isKept ? 0.25 : 0)) };
      },
    });
  };
  return { runtime: { ...runtime, open }, seen };
}

it("reports a kept cache's mismatch apart from the exact tokens', in RL and in distillation", async () => {
  const { runtime, seen } = keepingRuntime();
  const set = ['rl.efforts=', 'rl.steps=6', 'rl.dropFlatGroups=false', 'mopd.steps=6', 'rollouts.lambda=0.3'];
  const { steps, summary } = await trial(plain, set, { runtime });
  for (const id of ['rl-zoo', 'mopd']) {
    const metrics = steps.filter(({ stage }) => stage === id).map((step) => step.metrics);
    expect(metrics.find(({ keptCacheGap }) => keptCacheGap)?.keptCacheGap, id).toBeCloseTo(0.25, 5);
    expect(metrics.some(({ keptHitShare, staleShare }) => keptHitShare > 0 && staleShare > 0)).toBe(true);
    expect(metrics[0]).toMatchObject({ cacheHitShare: 0.75, staleness: 0, idleSeconds: expect.any(Number) });
  }
  expect([summary.maxLogprobGap, seen.newOnOldCache]).toEqual([0, 0]);
});

it.each([
  ['whole rounds', 'rollouts.lambda=1'],
  ['recompute', 'rollouts.cache=recompute'],
])('asks to keep no cache under %s', async (_, setting) => {
  const { runtime, seen } = keepingRuntime();
  await trial(plain, ['mopd=', 'rl.efforts=', 'rl.steps=3', 'rollouts.lambda=0.3', setting], { runtime });
  expect([seen.mostRunning > 0, seen.askedToKeep]).toEqual([true, false]);
});

it('goes on recomputing in a run that began so', async () => {
  const [{ runtime, seen }, out] = [keepingRuntime(), plain.path('begun-recomputing')];
  const set = ['mopd=', 'rl.efforts=', 'rl.steps=4', 'rollouts.lambda=0.3', 'rl.dropFlatGroups=false'];
  const begin = trial(plain, [...set, 'rollouts.cache=recompute'], { runtime, out, abortAt: afterStep('rl-zoo', 2) });
  await expect(begin).rejects.toThrow('stopped');
  await trial(plain, set, { runtime, out });
  expect(seen.askedToKeep).toBe(false);
});

it("starts no more attempts than the sampler's cache holds", async () => {
  const { runtime, seen } = keepingRuntime();
  const set = [
    'mopd=',
    'rl.efforts=',
    'rl.steps=1',
    'domains.zoo.validation=',
    'rollouts.groups=16',
    'rollouts.groupSize=8',
  ];
  const { steps } = await trial(plain, set, { runtime });
  expect(steps.at(-1).metrics.groups).toBe(16);
  expect(seen.mostRunning).toBeLessThanOrEqual(50);
});
