import { existsSync } from 'node:fs';
import { appendFile, mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { InputError, type Row } from '@temperkit/core';
import { afterAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { planRun } from './run/plan.ts';
import { runRecipe } from './run/run.ts';
import { trial } from './testing/runs.ts';
import { scratchFolder } from './testing/scratch.ts';
import { createTableRuntime } from './testing/table-runtime.ts';
import { createWorld, linesOf, type World, writeLines } from './testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeEach(async () => {
  world = await createWorld(scratch);
});

const SFT_ALONE = ['rl=', 'mopd='];

async function ownReward(source: string): Promise<string[]> {
  await writeFile(world.path('reward.ts'), source);
  return ['domains.zoo.verifier=', `domains.zoo.reward=${world.path('reward.ts')}`];
}

describe('before any training', () => {
  async function expectRefusal(set: string[], message: RegExp, runtime = createTableRuntime()): Promise<void> {
    const out = world.path('out');
    const error = await trial(world, set, { out, runtime }).catch((thrown: unknown) => thrown);
    expect(error).toSatisfy(InputError.is);
    expect(String(error)).toMatch(message);
    expect(runtime.peak).toEqual({ trainable: 0, frozen: 0 });
    expect(existsSync(out)).toBe(false);
  }

  it('drops, counts and names over-long and ungradable rows', async () => {
    const long = 'x'.repeat(99);
    await appendFile(world.path('sft.jsonl'), `{"prompt": "a", "completion": "${long}"}\n{"prompt": \n`);
    await appendFile(
      world.path('train.jsonl'),
      `{"prompt": "${long}", "answer": "1"}\n{"prompt": "b", "answer": "many"}\n`,
    );
    const set = ['sft.maxTokens=64', 'rollouts.maxPromptTokens=64'];
    const plan = await planRun({ recipe: world.recipe(...set), runtime: createTableRuntime() });
    expect(plan.data.slice(0, 2)).toMatchObject([
      { rows: 64, overLong: [65], skipped: [{ line: 66 }] },
      { rows: 24, overLong: [25], skipped: [{ line: 26, reason: expect.stringContaining('many') }] },
    ]);
    const { summary, warnings } = await trial(world, set);
    expect(summary.data[1]).toMatchObject({ key: 'domains.zoo.train', rows: 24, overLong: 1, skipped: 1 });
    expect(warnings).toContainEqual(expect.stringMatching(/train\.jsonl line 26 is skipped/));
    expect(warnings).toContainEqual(expect.stringMatching(/sft\.jsonl: .*over 64 tokens: 1 \(line 65\)/));
  });

  it('names the limit when no row is left', async () => {
    await expectRefusal(['sft.maxTokens=8'], /limit of 8 tokens set by sft\.maxTokens/);
    await expectRefusal(['rollouts.maxPromptTokens=8'], /limit of 8 tokens set by rollouts\.maxPromptTokens/);
  });

  it('reads the test file, though it is needed last', async () => {
    await writeLines(world.path('test.jsonl'), [{ prompt: 'a', story: 1 }]);
    await expectRefusal(['eval.split=test'], /test\.jsonl line 1: .*no answer/);
  });

  it('names a missing cluster column', () =>
    expectRefusal(['domains.zoo.cluster=tale'], /validation\.jsonl line 1: no value in the "tale" column.*story/));

  it('names a reward file with no function', async () =>
    expectRefusal(await ownReward('export const x = 1;'), /reward\.ts exports no reward function/));

  it('checks that the runtime can export', () =>
    expectRefusal([], /cannot export/, { ...createTableRuntime(), export: undefined }));

  it('warns when there is nothing to evaluate, unless that was asked for', async () => {
    const warningsOf = async (...set: string[]) =>
      (await planRun({ recipe: world.recipe(...set), runtime: createTableRuntime() })).warnings;
    expect(await warningsOf('domains.zoo.test=')).toEqual([
      expect.stringMatching(/nothing to evaluate in domains\.zoo.*holdOut/),
    ]);
    expect(await warningsOf(...SFT_ALONE, 'domains=')).toEqual([expect.stringMatching(/nothing to evaluate/)]);
    expect(await warningsOf('domains.zoo.test=', 'eval.split=none')).toEqual([]);
  });

  it("leaves someone else's folder as it is", async () => {
    const out = world.path('mine');
    await mkdir(join(out, 'checkpoints', 'precious'), { recursive: true });
    await expect(trial(world, [], { out })).rejects.toThrow(/holds other files .* is not a run/);
    await writeFile(join(out, 'state.json'), '{"other": "tool"}');
    await expect(trial(world, [], { out })).rejects.toThrow(/state\.json is damaged, or was not written by/);
    expect((await readdir(out, { recursive: true })).length).toBe(3);
    await expect(trial(world, [], { out: world.path('sft.jsonl') })).rejects.toThrow(/is not a folder/);
  });
});

describe('while training', () => {
  const poisoned = (isBad: (step: number) => boolean) => {
    let step = 0;
    const spoil = (row: Row): Row => ({ ...row, objective: { kind: 'weights', weights: Array(99).fill(Number.NaN) } });
    return createTableRuntime({ onRows: (rows) => (isBad(++step) ? rows.map(spoil) : rows) });
  };

  it('logs and skips a non-finite step, and stops at the third running', async () => {
    const { out, warnings } = await trial(world, SFT_ALONE, { runtime: poisoned((step) => [2, 3, 5].includes(step)) });
    const lines = await linesOf(join(out, 'metrics.jsonl'));
    expect(lines.filter(({ skipped }) => skipped === 'non-finite').map(({ step }) => step)).toEqual([2, 3, 5]);
    expect(warnings).toHaveLength(3);
    await expect(trial(world, SFT_ALONE, { runtime: poisoned((step) => step > 1) })).rejects.toThrow(
      /sft step 4: the gradient was not finite 3 times running/,
    );
  });

  it.each([
    ['measuring budgets', []],
    ['training', ['rl.efforts=', 'domains.zoo.validation=', 'rl.steps=50']],
  ])('stops when most groups go ungraded in %s, and goes on once the reward is fixed', async (_, set) => {
    const out = world.path('out');
    const runtime = createTableRuntime();
    await expect(
      trial(world, [...set, ...(await ownReward('export default () => null;'))], { out, runtime }),
    ).rejects.toThrow(/domains\.zoo: 16 of the last 16 groups went ungraded.*reward\.ts/);
    expect(runtime.stillOpen).toEqual({ trainable: 0, frozen: 0 });
    const fixed = await ownReward('export default ({ task, reply }) => Number(reply === task.answer);');
    expect((await trial(world, [...set, ...fixed], { out })).steps[0]).toMatchObject({
      step: 1,
      stage: expect.stringMatching(/^rl-/),
    });
  });

  it.each([
    ['measuring budgets', []],
    ['training', ['rl.efforts=', 'domains.zoo.validation=']],
  ])('does not wait for a reward that ignores an abort in %s', async (_, set) => {
    const controller = new AbortController();
    vi.stubGlobal('onGrade', () => controller.abort('stop'));
    onTestFinished(() => void vi.unstubAllGlobals());
    const stuck = await ownReward('export default () => new Promise(() => setImmediate(onGrade));');
    const options = { runtime: createTableRuntime(), out: world.path('out'), signal: controller.signal };
    await expect(runRecipe({ ...options, recipe: world.recipe('sft=', ...stuck, ...set) })).rejects.toBe('stop');
  });

  it('warns once of rewards outside [0, 1], and refuses those below -1 under budgets', async () => {
    const set = ['sft=', 'mopd=', 'rl.steps=1', ...(await ownReward('export default () => -2;'))];
    const { warnings } = await trial(world, [...set, 'rl.efforts={max: {multiplier: null}}']);
    expect(warnings.filter((warning) => /reward\.ts returned -2 .* between 0 and 1/.test(warning))).toHaveLength(1);
    await expect(trial(world, set)).rejects.toThrow(/reward\.ts returned -2 .* learn to outrun/);
  });

  it('stops when the runtime fails to sample, rather than training on the rest', async () => {
    let calls = 0;
    const onSample = (): void => {
      if (++calls === 20) throw new Error('out of memory');
    };
    const set = ['rl.efforts=', 'domains.zoo.validation='];
    await expect(trial(world, set, { runtime: createTableRuntime({ onSample }) })).rejects.toThrow(
      /Sampling failed on task \w+ of domains\.zoo: out of memory/,
    );
  });

  it('keeps its memory flat over 1,200 steps', async () => {
    setFlagsFromString('--expose-gc');
    const collect: () => void = runInNewContext('gc');
    const set = [
      'mopd=',
      'rl={steps: 1500, learningRate: 0.001, validateEvery: 100}',
      'rollouts.groups=1',
      'rollouts.groupSize=2',
    ];
    const heap: number[] = [];
    await runRecipe({
      recipe: world.recipe(...set, 'checkpoints.everySteps=200', 'eval.split=none'),
      runtime: createTableRuntime(),
      out: world.path('out'),
      signal: new AbortController().signal,
      onEvent(event) {
        if (event.type !== 'step' || ![300, 1500].includes(event.step)) return;
        collect();
        heap.push(process.memoryUsage().heapUsed);
      },
    });
    const [early = 0, late = Number.NaN] = heap;
    // Keeping one trajectory a step would add more than 2 MB.
    expect(late - early).toBeLessThan(1e6);
  });
});
