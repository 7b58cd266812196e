import { randomUUID } from 'node:crypto';
import { sum } from '@temperkit/core';
import { readMetrics, readState } from '@temperkit/trainer';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { afterStep, outcomeOf, trial } from '../../testing/runs.ts';
import { scratchFolder } from '../../testing/scratch.ts';
import { createTableRuntime } from '../../testing/table-runtime.ts';
import { createWorld, type World, writeLines } from '../../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
});

const ANIMALS = ['cat', 'dog', 'owl', 'fox'];
const pairOf = (prefix, i) => ({
  prompt: `${prefix}${i} ${ANIMALS[i % 4]}?`,
  chosen: `${i % 4}`,
  rejected: `${(i + 1) % 4}`,
});
const pairs = Array.from({ length: 24 }, (_, i) => pairOf('p', i));

async function dpoOn(rows, more = '') {
  const file = world.path(`${randomUUID()}.jsonl`);
  await writeLines(file, rows);
  return `dpo={data: ${file}, learningRate: 0.3, beta: 1, batchSize: 6, epochs: 2${more}}`;
}
const ALONE = ['sft=', 'rl=', 'mopd='];

it('starts at a loss of ln 2 from the cold start, and learns to prefer held-out chosen replies', async () => {
  const { out, summary } = await trial(world, [
    'rl=',
    'mopd=',
    'eval.split=test',
    await dpoOn(pairs, ', validation: 0.25'),
  ]);
  const lines = (await readMetrics(out)).filter(({ stage }) => stage === 'dpo');
  const [steps, validations] = ['step', 'validation'].map((type) =>
    lines.filter((line) => line.type === type).map(({ values }) => values),
  );
  expect(steps[0].loss).toBeCloseTo(Math.LN2, 6);
  expect([steps.length, validations[0].accuracy, validations.at(-1).accuracy]).toEqual([6, 0, 1]);
  expect(summary.model.name).toBe('dpo');
  expect(summary.comparisons).toContainEqual(expect.objectContaining({ model: 'dpo', against: 'cold-start' }));
  expect(summary.data.filter(({ key }) => key.startsWith('dpo')).map(({ rows }) => rows)).toEqual([18, 6]);
});

it('trains the same weights from strings or messages, with the prompt apart or inside both, and through a resume', async () => {
  const [user, assistant] = ['user', 'assistant'].map((role) => (content) => ({ role, content }));
  const apart = pairs.map(({ prompt, chosen, rejected }) => ({
    prompt: [user(prompt)],
    chosen: [assistant(chosen)],
    rejected: [assistant(rejected)],
  }));
  const inside = apart.map(({ prompt, chosen, rejected }) => ({
    chosen: [...prompt, ...chosen],
    rejected: [...prompt, ...rejected],
  }));
  const weights = [];
  for (const rows of [pairs, apart, inside]) {
    const [set, out] = [[...ALONE, await dpoOn(rows)], world.path(randomUUID())];
    if (rows === inside)
      await expect(trial(world, set, { out, abortAt: afterStep('dpo', 5) })).rejects.toThrow('stopped');
    weights.push((await outcomeOf((await trial(world, set, { out })).out)).weights);
  }
  expect(new Set(weights).size).toBe(1);
});

it('compares only what follows the prompt', async () => {
  const prompt = [
    { role: 'user', content: 'hi' },
    { role: 'assistant', content: 'hello' },
    { role: 'user', content: 'cat?' },
  ];
  const trained = [];
  const runtime = createTableRuntime({
    onRows: (rows) => void trained.push(...rows.map(({ mask }) => sum([...mask]))),
  });
  await trial(world, [...ALONE, await dpoOn([{ prompt, chosen: '0', rejected: '1' }])], { runtime });
  expect(new Set(trained)).toEqual(new Set([2]));
});

it('leaves out pairs that ask a test task', async () => {
  const { summary } = await trial(world, [...ALONE, await dpoOn([...pairs, pairOf('c', 3)])]);
  expect(summary.data).toContainEqual(expect.objectContaining({ key: 'dpo.data', rows: 24, heldOut: 1 }));
});

it('is what RL starts from, so it cannot be added under finished experts, and they are redone with it', async () => {
  const { out } = await trial(world, ['mopd=']);
  const set = ['mopd=', await dpoOn(pairs)];
  await expect(trial(world, set, { out })).rejects.toThrow(
    /starts from was not set and is now "dpo".*--redo rl-zoo-max/,
  );
  await trial(world, set, { out, redo: 'rl-zoo-max' });
  expect((await readState(out)).stages['rl-zoo-max'].from).toBe('dpo');
  const { steps } = await trial(world, set, { out, redo: 'dpo' });
  expect([...new Set(steps.map(({ stage }) => stage))]).toEqual(['dpo', 'rl-zoo-max', 'rl-zoo-low']);
});
