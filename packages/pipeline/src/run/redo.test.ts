import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { outcomeOf, trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createWorld, type World } from '../testing/world.ts';

const scratch = scratchFolder(afterAll);
const WITH_EVAL = 'eval={split: test, base: false, greedy: false, tasks: 6}';
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
});

const stagesIn = ({ steps }: { steps: { stage: string }[] }): string[] => [...new Set(steps.map(({ stage }) => stage))];

it.each([
  ['sft', 'sft.learningRate=0.3', ['sft', 'rl-zoo-max', 'rl-zoo-low', 'mopd-sft', 'mopd']],
  ['rl-zoo-low', 'rl.efforts.low.steps=6', ['rl-zoo-low', 'mopd-sft', 'mopd']],
  ['mopd', 'mopd.learningRate=0.5', ['mopd']],
])('redoing %s after %s ends as a new run does', async (redo, change, retrained) => {
  const { out } = await trial(world, [WITH_EVAL]);
  const set = [WITH_EVAL, change];
  await expect(trial(world, set, { out })).rejects.toThrow(
    `--redo ${redo} to discard the training of ${retrained.join(', ')}.`,
  );
  expect(stagesIn(await trial(world, set, { out, redo }))).toEqual(retrained);
  expect(await outcomeOf(out)).toEqual(await outcomeOf((await trial(world, set)).out));
});

it('lets a reward file that threw in the middle of a stage be fixed', async () => {
  const file = world.path('reward.ts');
  const reward = (fault: string) =>
    writeFile(file, `let calls = 0; export default () => { calls++; ${fault}; return calls % 2; };`);
  const set = [
    'mopd=',
    'rl.efforts=',
    'domains.zoo.validation=',
    'domains.zoo.verifier=',
    `domains.zoo.reward=${file}`,
  ];
  const out = world.path('thrown');
  await reward('if (calls > 40) throw new Error("oops")');
  await expect(trial(world, set, { out })).rejects.toThrow(/oops/);
  await reward('');
  await expect(trial(world, set, { out })).rejects.toThrow(/reward has changed.*--redo rl-zoo /);
  expect(stagesIn(await trial(world, set, { out, redo: 'rl-zoo' }))).toEqual(['rl-zoo']);
});

it("keeps another domain's experts, and changes nothing unless the run can go on", async () => {
  const set = ['mopd=', 'rl.steps=1', `domains.farm={train: ${world.path('train.jsonl')}, verifier: number}`];
  const { out } = await trial(world, set);
  const state = () => readFile(join(out, 'state.json'), 'utf8');
  const before = await state();
  await expect(trial(world, set, { out, redo: 'rl' })).rejects.toThrow(/no such stage.*sft, rl-zoo-max/);
  await expect(trial(world, [...set, 'rl.learningRate=0.1'], { out, redo: 'rl-zoo-max' })).rejects.toThrow(
    '--redo rl-zoo-max --redo rl-farm-max to',
  );
  expect(await state()).toBe(before);
  expect(stagesIn(await trial(world, set, { out, redo: 'rl-zoo-max' }))).toEqual(['rl-zoo-max', 'rl-zoo-low']);

  const { summary } = await trial(world, [...set, 'domains.farm='], { out, redo: 'rl-farm-max' });
  expect(summary.stages.map(({ id }) => id)).toEqual(['sft', 'rl-zoo-max', 'rl-zoo-low']);
});
