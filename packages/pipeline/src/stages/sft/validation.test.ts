import { readMetrics } from '@temperkit/trainer';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { afterStep, loaded, outcomeOf, trial } from '../../testing/runs.ts';
import { scratchFolder } from '../../testing/scratch.ts';
import { createWorld, linesOf, type World, writeLines } from '../../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
});

const ALONE = ['rl=', 'mopd='];
const validationsIn = async (out) => (await readMetrics(out)).filter(({ type }) => type === 'validation');

it('ends in the checkpoint with the lowest loss on a file, which later steps have overfitted', async () => {
  await writeLines(world.path('other.jsonl'), [{ prompt: 'z cat?', completion: '<think> hm</think>seven' }]);
  const set = [...ALONE, 'sft.schedule=constant', `sft.validation=${world.path('other.jsonl')}`, 'sft.validateEvery=1'];
  const { out } = await trial(world, set);
  const lines = await validationsIn(out);
  const best = lines.reduce((a, b) => (b.values.loss <= a.values.loss ? b : a));
  expect([lines.length, best.step > 0, best.step < 20]).toEqual([21, true, true]);
  const short = await trial(world, [...ALONE, 'sft.schedule=constant', `sft.maxSteps=${best.step}`]);
  expect((await outcomeOf(out)).weights).toBe((await outcomeOf(short.out)).weights);
});

it("holds out a share by prompt, whatever the file's order, and trains on none of it", async () => {
  await writeLines(world.path('reversed.jsonl'), (await linesOf(world.path('sft.jsonl'))).reverse());
  const promptsOf = async (file) => {
    const { sft } = await loaded(world.recipe('sft.validation=0.25', `sft.data=${world.path(file)}`));
    return [sft.spans, sft.validation.spans].map(
      (spans) => new Set(spans.map(({ tokens, mask }) => tokens.slice(0, mask.indexOf(1)).join())),
    );
  };
  const [trained, held] = await promptsOf('sft.jsonl');
  expect([trained.size, held.size, [...held].some((prompt) => trained.has(prompt))]).toEqual([12, 4, false]);
  expect((await promptsOf('reversed.jsonl'))[1]).toEqual(held);
});

it('trains on no row that the validation file asks, and validates on no test task', async () => {
  await writeLines(
    world.path('mixed.jsonl'),
    ['A0  cat? ', 'c0 cat?'].map((prompt) => ({ system: 'Be brief.', prompt, completion: '0' })),
  );
  const { summary } = await trial(world, [...ALONE, `sft.validation=${world.path('mixed.jsonl')}`]);
  expect(summary.data.slice(0, 2)).toMatchObject([
    { key: 'sft.data', rows: 60, heldOut: 4 },
    { key: 'sft.validation', rows: 1, heldOut: 1 },
  ]);
});

it('resumes to the same result, and refuses another share', async () => {
  const [set, out] = [[...ALONE, 'sft.validation=0.25'], world.path('stopped')];
  await expect(trial(world, set, { out, abortAt: afterStep('sft', 6) })).rejects.toThrow('stopped');
  await expect(trial(world, [...ALONE, 'sft.validation=0.5'], { out })).rejects.toThrow(
    'the content of sft.validation has changed',
  );
  await trial(world, set, { out });
  expect(await outcomeOf(out)).toEqual(await outcomeOf((await trial(world, set)).out));
});

it('says so where a share would take every row', async () => {
  await writeLines(
    world.path('same.jsonl'),
    ['1', '2'].map((completion) => ({ prompt: 'q', completion })),
  );
  await expect(trial(world, [...ALONE, 'sft.validation=0.1', `sft.data=${world.path('same.jsonl')}`])).rejects.toThrow(
    'sft.validation leaves nothing to train on',
  );
});
