import { randomUUID } from 'node:crypto';
import { appendFile, writeFile } from 'node:fs/promises';
import { readState } from '@temperkit/trainer';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { findCheckpoint } from '../../results/checkpoints.ts';
import { planRun } from '../../run/plan.ts';
import { trial } from '../../testing/runs.ts';
import { scratchFolder } from '../../testing/scratch.ts';
import { createTableRuntime } from '../../testing/table-runtime.ts';
import { createWorld, type World } from '../../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
});

const stageSource = (
  id,
  from,
) => `trainingStage({ id: '${id}', from: ${from}, steps: 2, optimizer: { learningRate: 0.1 },
  rows: () => ({ next: async () => ({ rows: [sftRow({ tokens: [1, 2], mask: [0, 1] })], metrics: { own: 7 } }) }) })`;

async function using(exported, more = '', file = world.path(`${randomUUID()}.ts`)) {
  const imports = "import { trainingStage } from '@temperkit/trainer'; import { sftRow } from '@temperkit/rl';";
  await writeFile(file, `${imports}\nexport default ${exported};`);
  return `stages=[{use: ${file}${more}}]`;
}
const FOLLOWING = `({ previous }) => ${stageSource('mine', 'previous')}`;

it("runs after the recipe's stages, is evaluated at each effort, and is what the run exports", async () => {
  const { out, summary, steps } = await trial(world, [await using(FOLLOWING), 'eval.split=test', 'eval.greedy=false']);
  expect(steps.at(-1)).toMatchObject({ stage: 'mine', metrics: { own: 7 } });
  expect(summary.model).toEqual({ name: 'mine', directory: 'model' });
  expect(summary.evals.filter(({ model }) => model === 'mine').map(({ effort }) => effort)).toEqual(['max', 'low']);
  expect(await findCheckpoint(out)).toMatchObject({ name: 'mine', efforts: ['max', 'low'] });
});

it('starts from the chosen expert where there is no student', async () => {
  const { out, summary } = await trial(world, [await using(FOLLOWING), 'mopd=']);
  const { stages } = await readState(out);
  expect(stages[stages.mine.from].name).toBe(summary.experts.find(({ chosen }) => chosen).name);
});

it('comes before RL if asked, which is then redone when its file changes', async () => {
  const file = world.path('first.ts');
  const set = [await using(stageSource('mine', "'sft'"), ', before: rl', file), 'mopd='];
  const { out, summary } = await trial(world, set);
  expect(summary.stages.map(({ id }) => id)).toEqual(['sft', 'mine', 'rl-zoo-max', 'rl-zoo-low']);
  await appendFile(file, '// edited');
  await expect(trial(world, set, { out })).rejects.toThrow(
    /its file has changed.*--redo mine to discard the training of mine, rl-zoo-max, rl-zoo-low/,
  );
});

it('may be all that a recipe has, and is named in a plan', async () => {
  const set = ['sft=', 'rl=', 'mopd=', await using(stageSource('mine', 'null'))];
  expect((await trial(world, set)).summary.model.name).toBe('mine');
  const { warnings } = await planRun({ recipe: world.recipe(...set), runtime: createTableRuntime() });
  expect(warnings).toContain('Stage mine is your own, so its work is in no estimate.');
});

it.each([
  ['{}', '', 'exports no stage'],
  [stageSource('sft', 'null'), '', 'Two stages have the id sft'],
  [stageSource('mine', "'stf'"), '', 'Stage mine needs stf'],
  [stageSource('mine', 'null'), ', options: {a: 1}', 'cannot read its options'],
  [FOLLOWING, ', befor: rl', 'Did you mean "before"?'],
])('refuses a stage that cannot run (%#)', async (exported, more, message) => {
  await expect(trial(world, [await using(exported, more)])).rejects.toThrow(message);
});
