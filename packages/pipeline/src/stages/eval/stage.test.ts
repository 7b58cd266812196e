import { afterAll, beforeAll, expect, it } from 'vitest';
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
