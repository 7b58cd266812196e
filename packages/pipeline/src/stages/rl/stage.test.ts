import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Row, Runtime } from '@temperkit/core';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { findCheckpoint } from '../../results/checkpoints.ts';
import { trial } from '../../testing/runs.ts';
import { scratchFolder } from '../../testing/scratch.ts';
import { type Script, scriptedReplies } from '../../testing/scripted-replies.ts';
import type { Hooks } from '../../testing/table-runtime.ts';
import { createWorld, linesOf, type World, writeLines } from '../../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
  await writeLines(world.path('one.jsonl'), [{ prompt: 'dog?', answer: '1' }]);
  await writeLines(world.path('other.jsonl'), [{ prompt: 'a dog?', answer: '1' }]);
});

const scripted = (script: Script, hooks?: Hooks) => scriptedReplies(world, script, hooks);

const rlAlone = (...set: string[]): string[] => [
  'sft=',
  'mopd=',
  `domains.zoo={train: ${world.path('one.jsonl')}, verifier: number}`,
  'rollouts={groups: 1, groupSize: 2}',
  'rl={steps: 1, efforts: {low: {multiplier: 1.5}}}',
  ...set,
];

/** A digit and the end of the turn. */
const ANSWER_TOKENS = 2;

const advantagesOf = (rows: readonly Row[]) =>
  rows.map(({ objective }) => (objective.kind === 'policy' ? objective.advantages[0] : undefined));

it('pays 1 for 15 tokens and -1 for 16, at budget 10 and multiplier 1.5', async () => {
  const rows: Row[] = [];
  const script: Script = ({ count, training }) => [(training ? 15 + (count % 2) : 10) - ANSWER_TOKENS, '1'];
  const { out, steps } = await trial(world, rlAlone(), {
    runtime: await scripted(script, { onRows: (r) => void rows.push(...r) }),
  });
  expect(await linesOf(join(out, 'trajectories', 'rl-zoo-low.jsonl'))).toMatchObject([
    {
      budget: 10,
      multiplier: 1.5,
      attempts: [
        { used: 15, reward: 1 },
        { used: 16, reward: 1 },
      ],
    },
  ]);
  expect(steps[0]?.metrics).toMatchObject({ reward: 1, budgetedReward: 0, overBudgetShare: 0.5 });
  expect(advantagesOf(rows)).toEqual([1, -1]);
});

it('logs groups that are wholly over budget, holds the multiplier, and sends them only if asked', async () => {
  const script: Script = ({ training }) => [training ? 40 : 10, '1'];
  const set = ['rl.steps=3', 'rl.efforts.low.startMultiplier=3'];
  const dropped = await trial(world, rlAlone(...set), { runtime: await scripted(script) });
  const stuck = { flatGroupShare: 1, overBudgetGroupShare: 1, multiplier: 3 };
  expect(dropped.steps).toMatchObject(Array(3).fill({ skipped: 'empty', metrics: { ...stuck, rows: 0 } }));
  expect(dropped.warnings).toContainEqual(expect.stringMatching(/trained on nothing/));
  const kept = await trial(world, rlAlone(...set, 'rl.dropFlatGroups=false'), { runtime: await scripted(script) });
  expect(kept.steps).toMatchObject(Array(3).fill({ metrics: { ...stuck, rows: 2 } }));
});

it('warns at the third step if every group so far was flat', async () => {
  const momentsFor = async (script: Script): Promise<number[]> => {
    const moments: number[] = [];
    let step = 1;
    await trial(world, rlAlone('rl.efforts=', 'rl.steps=5'), {
      runtime: await scripted(script),
      onEvent(event) {
        if (event.type === 'step') step++;
        if (event.type === 'warning' && event.message.includes('nothing is being learned')) moments.push(step);
      },
    });
    return moments;
  };
  expect(await momentsFor(() => [4, '7'])).toEqual([3]);
  expect(await momentsFor(({ count }) => [4, count === 0 ? '1' : '7'])).toEqual([]);
});

it('keeps the best sound checkpoint, not a collapse whose budgeted reward is higher', async () => {
  // Right but long, then right and sometimes short, then always short and wrong.
  const script: Script = ({ count, version }) =>
    version === 0 ? [20, '1'] : version === 1 ? [count % 4 ? 20 : 5, '1'] : [3, '7'];
  const set = ['rl.steps=3', 'rl.efforts.low.multiplier=0.5', 'rl.dropFlatGroups=false', 'rl.validateEvery=1'];
  const validation = [`domains.zoo.validation=${world.path('other.jsonl')}`, 'rl.validationSamples=4'];
  const { out, summary } = await trial(world, rlAlone(...set, ...validation), { runtime: await scripted(script) });
  const lines = (await linesOf(join(out, 'metrics.jsonl'))).filter(({ type }) => type === 'validation');
  expect(lines.map(({ budgetedReward }) => budgetedReward)).toEqual([-1, -0.5, 0, 0]);
  expect(summary.experts[0]?.validation).toMatchObject({ step: 1, score: 1 });
  expect((await findCheckpoint(out)).checkpoint?.version).toBe(1);
});

it('does not keep a checkpoint that fits its budget more often by being wrong', async () => {
  // Right, and long two times in four. Then long once, and wrong twice.
  const script: Script = ({ count, version }) =>
    version === 0 ? [20, '1'] : version === 1 ? [count % 2 ? 20 : 5, '1'] : [count % 4 ? 5 : 20, count % 2 ? '7' : '1'];
  const set = ['rl.steps=2', 'rl.efforts.low.multiplier=0.5', 'rl.dropFlatGroups=false', 'rl.validateEvery=1'];
  const validation = [`domains.zoo.validation=${world.path('other.jsonl')}`, 'rl.validationSamples=4'];
  const run = await trial(world, rlAlone(...set, ...validation, 'rl.maxScoreDrop=1'), {
    runtime: await scripted(script),
  });
  expect(run.summary.experts[0]?.validation).toMatchObject({ step: 1, score: 1, budgetedReward: 0 });
});

it("leaves an ungraded attempt out of the user's group", async () => {
  const source = 'export default async ({ reply }: { reply: string }) => ({ a: 1, b: null, c: 0.5 })[reply];';
  await writeFile(world.path('letters.ts'), source);
  const rows: Row[] = [];
  const runtime = await scripted(({ count }) => [2, 'abc'.charAt(count)], { onRows: (r) => void rows.push(...r) });
  const reward = ['domains.zoo.verifier=', `domains.zoo.reward=${world.path('letters.ts')}`];
  await trial(world, rlAlone(...reward, 'rl.efforts=', 'rollouts.groupSize=3'), { runtime });
  expect(advantagesOf(rows)).toEqual([0.25, -0.25]);
});

it('reports a gap between sampler and trainer, but not on tokens from older weights', async () => {
  const gapWhen = async (age: number): Promise<number> => {
    const honest = await scripted(({ count }) => [4, String(count % 2)]);
    const open: Runtime['open'] = async (options) => {
      const model = await honest.open(options);
      const { sample } = model;
      model.sample = async (request) => {
        const { logprobs, versions, ...rest } = await sample(request);
        return { ...rest, logprobs: logprobs.map((value) => value - 0.25), versions: versions.map((v) => v - age) };
      };
      return model;
    };
    return (await trial(world, rlAlone('rl.efforts='), { runtime: { ...honest, open } })).summary.maxLogprobGap;
  };
  expect([await gapWhen(0), await gapWhen(1)]).toEqual([0.25, 0]);
});

it("measures a task's budget once for the whole chain", async () => {
  let measured = 0;
  const script: Script = ({ count, training }) => {
    if (!training) measured++;
    return [5, String(count % 2)];
  };
  const set = ['rl.steps=3', 'rl.budgetSamples=5', 'rl.efforts.max.multiplier=3'];
  await trial(world, rlAlone(...set), { runtime: await scripted(script) });
  expect(measured).toBe(5);
});

it('takes the greedy attempt for the budget when no samples are asked for', async () => {
  const script: Script = ({ temperature }) => [(temperature === 0 ? 7 : 12) - ANSWER_TOKENS, '1'];
  const { out } = await trial(world, rlAlone('rl.budgetSamples=0'), { runtime: await scripted(script) });
  expect(await linesOf(join(out, 'trajectories/rl-zoo-low.jsonl'))).toMatchObject([{ budget: 7 }]);
});
