import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFile, cp, readdir, readFile, rename, rm, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createRandom, InputError, randomInt } from '@temperkit/core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { RunEvent } from './results/events.ts';
import { afterStep, outcomeOf, trial } from './testing/runs.ts';
import { scratchFolder } from './testing/scratch.ts';
import { createTableRuntime, TABLE_FILE } from './testing/table-runtime.ts';
import { createWorld, linesOf, type World, writeLines, writeModel } from './testing/world.ts';

const scratch = scratchFolder(afterAll);
const WITH_EVAL = ['eval={split: test, base: false, greedy: false, tasks: 6}'];
const STOPPED = 'stopped by the test';
let world: World;
let unbroken: Awaited<ReturnType<typeof outcomeOf>>;
beforeAll(async () => {
  world = await createWorld(scratch);
  unbroken = await outcomeOf((await trial(world, WITH_EVAL)).out);
});

describe('a resumed run equals an unbroken one', () => {
  it('after an abort at every step, and in the middle of every measurement', async () => {
    const out = world.path('aborted');
    const interrupted = new Set<string>();
    let stage = '';
    const abortAt = (event: RunEvent): boolean => {
      if (event.type === 'stage') stage = event.stage;
      if (event.type !== 'step' && !(event.type === 'progress' && event.done === 3)) return false;
      const moment = `${stage} ${event.type === 'step' ? event.step : `${event.activity} ${event.label}`}`;
      const isNew = !interrupted.has(moment);
      interrupted.add(moment);
      return isNew;
    };
    let aborts = 0;
    for (let done = false; !done; aborts++) {
      done = await trial(world, WITH_EVAL, { out, abortAt }).then(
        () => true,
        (error: Error) => (error.message === STOPPED ? false : Promise.reject(error)),
      );
    }
    expect(aborts).toBeGreaterThan(40);
    expect(await outcomeOf(out)).toEqual(unbroken);
  });

  it('after SIGKILL at seeded moments', async () => {
    const out = world.path('killed');
    const script = fileURLToPath(new URL('testing/doomed-run.ts', import.meta.url));
    const random = createRandom(0);
    let kills = 0;
    for (; kills < 6; kills++) {
      const args = [script, world.directory, out, String(randomInt(random, 20, 45)), ...WITH_EVAL];
      const child = spawn(process.execPath, ['--conditions=@temperkit/source', '--import=tsx', ...args], {
        stdio: 'inherit',
      });
      const [code, signal] = await once(child, 'exit');
      if (code === 0) break;
      expect(signal).toBe('SIGKILL');
      expect(await readdir(out)).toContainEqual(expect.stringMatching(/^\.lock/));
    }
    expect(kills).toBeGreaterThan(2);
    await trial(world, WITH_EVAL, { out });
    expect(await outcomeOf(out)).toEqual(unbroken);
  });

  it('after a full disk in every other save, with a torn line left in each log', async () => {
    const out = world.path('full');
    const failed = new Set<string>();
    let saves = 0;
    const onSave = (directory: string): void => {
      if (saves++ % 2 || failed.has(directory)) return;
      failed.add(directory);
      throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    };
    const attempt = () => trial(world, WITH_EVAL, { out, runtime: createTableRuntime({ onSave }) });
    for (let error = await attempt().catch(String); typeof error === 'string'; error = await attempt().catch(String)) {
      expect(error).toMatch(/The disk is full .* run again to resume/);
      const logs = (await readdir(out, { recursive: true })).filter((name) => name.endsWith('.jsonl'));
      for (const name of logs.filter((name) => /^(metrics|trajectories)/.test(name)))
        await appendFile(join(out, name), '{"torn');
    }
    expect(failed.size).toBeGreaterThan(5);
    expect(await outcomeOf(out)).toEqual(unbroken);
  });

  it('when its folder and its inputs have moved', async () => {
    const [first, second] = [await createWorld(scratch), await createWorld(scratch)];
    await expect(trial(first, [], { out: first.path('out'), abortAt: afterStep('rl-zoo-low', 3) })).rejects.toThrow(
      STOPPED,
    );
    await rename(first.path('out'), second.path('moved'));
    await rm(first.directory, { recursive: true });
    expect(await outcomeOf((await trial(second, WITH_EVAL, { out: second.path('moved') })).out)).toEqual(unbroken);
  });

  it('when stages and the evaluation are added one by one, and time adds up', async () => {
    const { out } = await trial(world, ['rl=', 'mopd=']);
    await trial(world, ['rl.efforts.low=', 'mopd=', 'checkpoints.everySteps=1'], { out });
    const trained = await trial(world, ['runtime.threads=3'], { out });
    expect(trained.summary.evals).toEqual([]);
    const evaluated = await trial(world, WITH_EVAL, { out });
    expect(evaluated.steps).toEqual([]);
    expect(evaluated.summary.trainSeconds).toBeGreaterThanOrEqual(trained.summary.trainSeconds);
    expect(await outcomeOf(out)).toEqual(unbroken);

    const [file = ''] = (await readdir(join(out, 'evals'))).filter((name) => name.startsWith('student'));
    await truncate(join(out, 'evals', file), (await readFile(join(out, 'evals', file))).length - 5);
    let samples = 0;
    await trial(world, WITH_EVAL, { out, runtime: createTableRuntime({ onSample: () => samples++ }) });
    expect(samples).toBe(2);
    expect(await outcomeOf(out)).toEqual(unbroken);
  });

  it('when the steps of a constant schedule are raised or lowered', async () => {
    for (const steps of [3, 9]) {
      const out = world.path(`steps-${steps}`);
      await expect(trial(world, [`rl.steps=${steps}`], { out, abortAt: afterStep('rl-zoo-max', 2) })).rejects.toThrow(
        STOPPED,
      );
      const { weights, metrics } = await outcomeOf((await trial(world, [], { out })).out);
      expect({ weights, metrics }).toEqual({ weights: unbroken.weights, metrics: unbroken.metrics });
    }
  });

  it('with 6 rows, batch 2 and 2 epochs, stopped after step 3', async () => {
    await writeLines(world.path('six.jsonl'), (await linesOf(world.path('sft.jsonl'))).slice(0, 6));
    const set = ['rl=', 'mopd=', `sft={data: ${world.path('six.jsonl')}, batchSize: 2, epochs: 2}`, 'checkpoints={}'];
    const out = world.path('six');
    await expect(trial(world, set, { out, abortAt: afterStep('sft', 3) })).rejects.toThrow(STOPPED);
    expect((await trial(world, set, { out })).steps.map(({ step }) => step)).toEqual([4, 5, 6]);
    expect(await outcomeOf(out)).toEqual(await outcomeOf((await trial(world, set)).out));
  });
});

it('carries paused attempts across a resume below λ = 1, and trains each task once', async () => {
  const set = ['mopd=', 'rl.efforts=', 'rl.steps=6', 'rl.dropFlatGroups=false', 'rollouts.lambda=0.5'];
  const out = world.path('partial');
  await expect(trial(world, set, { out, abortAt: afterStep('rl-zoo', 4) })).rejects.toThrow(STOPPED);
  expect(await readFile(join(out, 'state.json'), 'utf8')).toContain('"paused"');
  expect((await trial(world, set, { out })).summary.maxLogprobGap).toBe(0);
  type Group = { task: string; attempts: { trajectory: { spans: { versions: number[] }[] } }[] };
  const groups = await linesOf<Group>(join(out, 'trajectories', 'rl-zoo.jsonl'));
  expect(new Set(groups.map(({ task }) => task)).size).toBe(groups.length);
  const spans = groups.flatMap(({ attempts }) => attempts.flatMap(({ trajectory }) => trajectory.spans));
  expect(spans.some(({ versions }) => new Set(versions).size > 1)).toBe(true);
});

it('keeps the multiplier that a saved stage started from, where the recipe leaves it to the default', async () => {
  const set = ['mopd=', 'rl.efforts.max.multiplier=null'];
  const first = [...set, 'rl.efforts.low.startMultiplier=0.7'];
  const out = world.path('start');
  await expect(trial(world, first, { out, abortAt: afterStep('rl-zoo-low', 1) })).rejects.toThrow(STOPPED);
  expect((await trial(world, set, { out })).steps.map(({ metrics }) => metrics.multiplier)).toEqual([0.7, 0.7, 0.7]);
});

it('takes a new cap for the stages that have not begun, and validates their start under it', async () => {
  const { out } = await trial(world, ['mopd=', 'rl.efforts.low=']);
  const { steps } = await trial(world, ['mopd=', 'rollouts.maxTokens=3', 'rollouts.maxPromptTokens=200'], { out });
  expect(new Set(steps.map(({ stage }) => stage))).toEqual(new Set(['rl-zoo-low']));
  const lines = (await linesOf(join(out, 'metrics.jsonl'))).filter(({ stage }) => stage === 'rl-zoo-low');
  expect(lines[0]).toMatchObject({ type: 'validation', step: 0 });
  expect(Math.max(...lines.map(({ tokens }) => Number(tokens)))).toBeLessThanOrEqual(3);
});

describe('a resume is refused', () => {
  const REWARD = 'export default ({ task, reply }) => Number(reply === task.answer);';
  const reward = (name: string) => [
    'domains.zoo.verifier=',
    `domains.zoo.reward=${world.path(name)}`,
    'rl.schedule=linear',
  ];
  let out: string;
  beforeAll(async () => {
    out = world.path('halfway');
    await writeFile(world.path('reward.ts'), REWARD);
    await writeFile(world.path('edited.ts'), REWARD.replace('===', '!=='));
    await writeModel(world.path('other-model'), { contextLength: 300 });
    await writeFile(world.path('other-tasks.jsonl'), '{"prompt": "d0 cat?", "answer": "0"}');
    await expect(trial(world, reward('reward.ts'), { out, abortAt: afterStep('rl-zoo-low', 3) })).rejects.toThrow(
      STOPPED,
    );
  });

  it.each([
    ['seed=1', /seed was 0 and is now 1/],
    ['sft.learningRate=0.3', /sft\.learningRate was 0\.4 and is now 0\.3/],
    ['sft.epochs=6', /sft\.epochs now gives 24 steps in place of 20, though the stage has finished/],
    ['sft=', /Stage sft .* no longer has it/],
    ['model.lora.rank=2', /model\.lora was not set/],
    ['model.base=@other-model', /the content of model\.base has changed/],
    ['domains.zoo.train=@other-tasks.jsonl', /the content of domains\.zoo\.train has changed/],
    ['domains.zoo.reward=@edited.ts', /the content of domains\.zoo\.reward has changed/],
    ['sft.maxTokens=36', /the content of sft\.data has changed/],
    ['rollouts.maxTokens=20', /Stage rl-zoo-low .* rollouts\.maxTokens was 24/],
    ['rollouts.groupSize=2', /rollouts\.groupSize was 4/],
    ['rl.efforts.low.multiplier=0.5', /rl\.efforts\.low\.multiplier was 0\.7/],
    ['rl.efforts.high.multiplier=3', /rl\.efforts before low/],
    ['rl.efforts.low.steps=2', /fewer than it has taken/],
    ['rl.efforts.low.steps=8', /linear schedule changes the rates already used/],
  ])('for %s, and nothing is touched', async (change, message) => {
    const files = () =>
      Promise.all(['state.json', 'recipe.json', 'metrics.jsonl'].map((name) => readFile(join(out, name), 'utf8')));
    const before = await files();
    const error = await trial(world, [...reward('reward.ts'), change.replace('@', `${world.directory}/`)], {
      out,
    }).catch((e) => e);
    expect(error).toSatisfy(InputError.is);
    expect(String(error)).toMatch(message);
    expect(await files()).toEqual(before);
  });

  it('for a damaged checkpoint, even one that is needed only later', async () => {
    const copy = world.path('damaged');
    await cp(out, copy, { recursive: true });
    await truncate(join(copy, 'checkpoints', 'sft-20-weights', TABLE_FILE), 100);
    const runtime = createTableRuntime();
    await expect(trial(world, reward('reward.ts'), { out: copy, runtime })).rejects.toThrow(
      /sft-20-weights: .*cut short/,
    );
    expect(runtime.peak.trainable).toBe(0);
  });
});
