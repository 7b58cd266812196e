import { mean } from '@temperkit/core';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeGain, gainsOf } from '../../results/gains.ts';
import { readReplies } from '../../results/replies.ts';
import { evaluate } from '../../run/evaluate.ts';
import { trial } from '../../testing/runs.ts';
import { scratchFolder } from '../../testing/scratch.ts';
import { createTableRuntime } from '../../testing/table-runtime.ts';
import { createWorld, type World } from '../../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
});

it('scores greedily alone and by a column, and hands over the attempts behind each score', async () => {
  const { out, summary } = await trial(world, [
    `sft.data=${world.path('train.jsonl')}`,
    'eval={greedy: only, by: answer, experts: false, base: false}',
  ]);
  expect(summary.evals.map(({ model, decoding }) => `${model} ${decoding}`)).toEqual(
    ['cold-start', 'student', 'student'].map((model) => `${model} greedy`),
  );
  const transcripts = [];
  const [result] = await evaluate({
    ...{ runtime: createTableRuntime(), base: `${out}/model`, domains: world.recipe().domains },
    ...{ greedy: 'only', by: 'answer', efforts: ['max'], maxTokens: 24 },
    onTranscript: (transcript) => void transcripts.push(transcript),
  });
  expect(result.by).toEqual(summary.evals[1].by);
  expect(result.by.map(({ value, n }) => [value, n])).toEqual([...'0123'].map((value) => [value, 6]));
  for (const { value, score } of result.by) {
    const right = transcripts.filter(({ answer, messages }) => answer === value && messages[1].content === value);
    expect(right.length / 6).toBeCloseTo(score);
  }
  expect(result.score).toBeGreaterThan(0);
});

it('refuses a column that no task has, before training', async () => {
  await expect(trial(world, ['eval={by: stroy}'])).rejects.toThrow(/"stroy".*found: story, answer/);
});

it('scores the export itself where writing it rounds the weights', async () => {
  const opened = [];
  const runtime = createTableRuntime({ onOpen: ({ base }) => opened.push(base) });
  const { out } = await trial(world, ['rl=', 'mopd=', 'eval={base: false}', 'export=bf16'], { runtime });
  expect(opened.at(-1)).toBe(`${out}/model`);
});

it('keeps the replies behind the scores of the base, the cold start and the final model, and states the gain', async () => {
  const { out, summary } = await trial(world, ['eval={base: true}']);
  const [{ columns, tasks, decoding }] = (await readReplies(out)).tables;
  expect(columns.map(Object.values).join(' ')).toBe('base, cold-start, student,max student,low');
  for (const [index, { model, effort }] of columns.entries()) {
    const { score } = summary.evals.find(
      (row) => row.model === model && row.effort === effort && row.decoding === decoding,
    );
    expect(mean(tasks.map(({ replies }) => replies[index].reward))).toBeCloseTo(score);
  }
  const [gain] = gainsOf(summary);
  expect(gain).toMatchObject({
    before: { model: 'base' },
    after: { model: 'student', effort: 'max', decoding: 'greedy' },
  });
  expect(gain.difference).toBeCloseTo(gain.after.score - gain.before.score);
  expect(summary.overBase).toContainEqual(
    expect.objectContaining({ effort: 'max', decoding: 'greedy', ci95: gain.ci95 }),
  );
});

it('states a gain that format 1 did not pair, and calls none clear whose interval holds 0', () => {
  const row = (model, score, ci95) => ({
    model,
    score,
    ci95,
    domain: 'zoo',
    effort: null,
    decoding: 'sampled',
    split: 'test',
    n: 9,
    tokens: 4,
  });
  const sentence = (after) =>
    gainsOf({ evals: [row('base', 0.4, [0.36, 0.43]), after], model: { name: 'cold-start' } }).map(describeGain)[0];
  expect(sentence(row('cold-start', 0.5, [0.46, 0.53]))).toContain(
    '50.0% and the base 40.0%: a gain, +10.0 points (95% interval +5.0 to +15.0)',
  );
  expect(sentence(row('cold-start', 0.42, [0.38, 0.45]))).toContain(
    'no clear gain, +2.0 points (95% interval −3.0 to +7.0)',
  );
});

it('samples a few replies before and after in a run with no tasks, once, on held-out rows if it has any', async () => {
  const set = ['domains=', 'rl=', 'mopd=', 'eval.base=true'];
  let samples = 0;
  const runtime = createTableRuntime({ onSample: () => samples++ });
  const { out } = await trial(world, [...set, 'sft.validation=0.2'], { runtime });
  await trial(world, [...set, 'sft.validation=0.2'], { runtime, out });
  const [table] = (await readReplies(out)).tables;
  expect(table).toMatchObject({ source: 'sft.validation', columns: [{ model: 'base' }, { model: 'cold-start' }] });
  expect([table.tasks.length, samples]).toEqual([8, 16]);
  expect((await readReplies((await trial(world, set)).out)).tables[0].split).toBe('train');
});
