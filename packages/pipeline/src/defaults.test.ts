/** What a recipe gets when it says nothing. */

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readWarnings } from '@temperkit/trainer';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { readRun } from './index.ts';
import { afterStep, trial } from './testing/runs.ts';
import { scratchFolder } from './testing/scratch.ts';
import { scriptedReplies } from './testing/scripted-replies.ts';
import { createWorld, linesOf, type World, writeLines, writeModel } from './testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
  await writeLines(world.path('one.jsonl'), [{ prompt: 'dog?', answer: '1' }]);
});

const lowEffort = (groupSize, ...set) => [
  'sft=',
  'mopd=',
  `domains.zoo={train: ${world.path('one.jsonl')}, verifier: number}`,
  `rollouts={groups: 1, groupSize: ${groupSize}}`,
  'rl={steps: 1, efforts: {low: {multiplier: 0.8}}}',
  ...set,
];

async function advantagesUnder(script, groupSize, ...set) {
  const { out, steps } = await trial(world, lowEffort(groupSize, ...set), {
    runtime: await scriptedReplies(world, script),
  });
  const [{ attempts }] = await linesOf(join(out, 'trajectories', 'rl-zoo-low.jsonl'));
  return { advantages: attempts.map(({ advantage }) => advantage), metrics: steps[0].metrics };
}

const padded = (length) => `${' hm'.repeat(length)} 1`;

describe('a budget', () => {
  it('is not escaped by working after the thinking', async () => {
    const moved = ({ count, training }) => (!training ? [20, '1'] : count % 2 ? [3, padded(30)] : [10, '1']);
    const { advantages, metrics } = await advantagesUnder(moved, 2);
    expect(advantages).toEqual([1, -1]);
    expect(metrics.sampledTokens).toBeGreaterThan(20);
  });

  it('holds a model whose template switches thinking off', async () => {
    const plain = ({ count, training }) => [0, padded(training && count % 2 === 0 ? 5 : 20)];
    const turns = '{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{% endfor %}';
    const opening = '{% if add_generation_prompt %}<|im_start|>assistant\n<think></think>{% endif %}';
    await writeFile(world.path('off.jinja'), turns + opening);
    expect((await advantagesUnder(plain, 2, `model.template=${world.path('off.jinja')}`)).advantages).toEqual([1, -1]);
  });

  it('does not teach a short wrong answer where every right one is too long', async () => {
    const hasty = ({ count, training }) => (training && count % 4 === 0 ? [3, '7'] : [20, '1']);
    const { advantages, metrics } = await advantagesUnder(hasty, 4);
    expect(advantages).toEqual([-0.75, 0.25, 0.25, 0.25]);
    expect(metrics).toMatchObject({ overBudgetShare: 0.75, penalizedShare: 0 });
  });
});

describe('the cap on a reply', () => {
  const SFT_ALONE = ['rl=', 'mopd=', 'rollouts=', 'sft.epochs=1', 'eval={split: test, base: false, tasks: 2}'];

  it('fits the longest demonstration', async () => {
    await writeModel(world.path('roomy'), { contextLength: 8192 });
    await writeLines(world.path('long.jsonl'), [{ prompt: 'cat?', completion: padded(1200) }]);
    const set = [...SFT_ALONE, `model.base=${world.path('roomy')}`, `sft.data=${world.path('long.jsonl')}`];
    const { out, summary } = await trial(world, set, {
      runtime: await scriptedReplies(world, () => [0, padded(1500)]),
    });
    expect((await readRun(out)).recipe.rollouts.maxTokens).toBe(2406);
    expect(summary.evals).toMatchObject(Array(2).fill({ sampledTokens: 1503, truncatedShare: 0 }));
  });

  it('is reported with each score that it lowers', async () => {
    const runtime = await scriptedReplies(world, ({ count }) => [count % 2 ? 30 : 8, '1']);
    const set = [...SFT_ALONE, 'eval.maxTokens=20', 'domains.zoo.budgeted=thinking'];
    const { summary } = await trial(world, set, { runtime });
    expect(summary.evals[0]).toMatchObject({ tokens: 14, sampledTokens: 15, truncatedShare: 0.5 });
    expect(summary.warnings).toContainEqual(expect.stringMatching(/50% of the attempts were cut off, at 20 tokens/));
  });
});

describe('the sampler against the trainer', () => {
  const RL = () => lowEffort(2, 'rl.efforts=');

  it('counts the tokens that were compared', async () => {
    const compared = async (script) =>
      (await trial(world, RL(), { runtime: await scriptedReplies(world, script) })).summary.comparedTokens;
    expect([await compared(({ count }) => [4, String(count % 2)]), await compared(() => [4, '1'])]).toEqual([12, 0]);
  });

  it.for([Number.NaN, Number.NEGATIVE_INFINITY])('stops at a log-probability of %d', async (value) => {
    const honest = await scriptedReplies(world, ({ count }) => [4, String(count % 2)]);
    const open = async (options) => {
      const model = await honest.open(options);
      const { sample } = model;
      model.sample = async (request) => {
        const result = await sample(request);
        return { ...result, logprobs: result.logprobs.with(0, value) };
      };
      return model;
    };
    await expect(trial(world, RL(), { runtime: { ...honest, open } })).rejects.toThrow(`log-probability ${value}`);
  });
});

describe('learning rates', () => {
  const DEFAULT_RATES = ['sft', 'rl', 'mopd', 'mopd.sft'].map((section) => `${section}.learningRate=`);
  const ratesOf = ({ sft, rl, mopd }) => [sft, rl, mopd, mopd.sft].map(({ learningRate }) => learningRate);

  it('are higher for adapters, unless they are set', () => {
    expect(ratesOf(world.recipe(...DEFAULT_RATES))).toEqual([5e-5, 1e-5, 1e-5, 5e-5]);
    const adapted = world.recipe(...DEFAULT_RATES, 'model.lora={rank: 2}', 'mopd.learningRate=1e-5');
    expect(ratesOf(adapted)).toEqual([1e-3, 1e-4, 1e-5, 5e-4]);
  });

  it('stay as a run began, whatever the default has become', async () => {
    const set = [...DEFAULT_RATES.slice(0, 1), 'model.lora={rank: 2}', 'rl=', 'mopd=', 'sft.schedule=constant'];
    const out = world.path('begun');
    const begin = trial(world, [...set, 'sft.learningRate=5e-5', 'sft.warmupSteps=0'], {
      out,
      abortAt: afterStep('sft', 2),
    });
    await expect(begin).rejects.toThrow('stopped by the test');
    expect((await trial(world, set, { out })).steps[0]).toMatchObject({ step: 3, metrics: { learningRate: 5e-5 } });
    expect((await trial(world, set, { out, redo: 'sft' })).steps[0].metrics.learningRate).toBe(1e-3 / 9);
  });
});

it("keeps a stage's warnings across resumes, and forgets them with the stage", async () => {
  const set = lowEffort(2, 'rl.efforts=');
  const { out } = await trial(world, set, { runtime: await scriptedReplies(world, () => [4, '1']) });
  const idle = expect.stringMatching(/trained on nothing/);
  expect((await trial(world, set, { out })).summary.warnings).toContainEqual(idle);
  expect(await readWarnings(out)).toContainEqual(idle);
  const runtime = await scriptedReplies(world, ({ count }) => [4, String(count % 2)]);
  expect((await trial(world, set, { out, runtime, redo: 'rl-zoo' })).summary.warnings).not.toContainEqual(idle);
});
