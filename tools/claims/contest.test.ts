import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { scratchFolder } from '../../packages/pipeline/src/testing/scratch.ts';
import { createTableRuntime } from '../../packages/pipeline/src/testing/table-runtime.ts';
import { createWorld } from '../../packages/pipeline/src/testing/world.ts';
import { runContest } from './contest.ts';
import { pairedInterval } from './result.ts';

const scratch = scratchFolder(afterAll);
const byTask = (...values) => values.map((value, i) => ({ cluster: String(i), value }));

it('pairs tasks, so that their spread cancels', () => {
  expect(pairedInterval(byTask(1, 51, 101), byTask(0, 50, 100).reverse())).toEqual([1, 1]);
  expect(() => pairedInterval(byTask(1, 2), byTask(1))).toThrow('Only one side has a score for task 1');
});

it('chooses each rate on validation before any test, tests it at every seed, and resumes', async () => {
  const world = await createWorld(scratch);
  const { model, sft } = world.recipe();
  const side = {
    rates: [0.1, 1],
    stage: 'sft',
    recipe: (learningRate) => ({ model, sft: { data: sft.data, maxSteps: 1, learningRate } }),
  };
  // The test would choose the other rates.
  const scores = {
    validation: { 'new-0.1-0': 0.2, 'new-1-0': 0.4, 'old-0.1-0': 0.9, 'old-1-0': 0.1 },
    test: { 'new-0.1-0': 1, 'new-1-0': 0.5, 'new-1-1': 1, 'old-0.1-0': 0.25, 'old-0.1-1': 0.25, 'old-1-0': 1 },
  };
  const asked = [];
  const contest = {
    ...{ metric: 'score', sides: { new: side, old: side }, seeds: [0, 1] },
    async score(run, split) {
      expect(existsSync(join(run, 'summary.json'))).toBe(true);
      asked.push(split);
      return byTask(scores[split][basename(run)]);
    },
  };
  const result = await runContest(contest, createTableRuntime(), world.path('claim'));
  expect(result).toMatchObject({ with: 0.75, without: 0.25, ci95: [0.5, 0.5] });
  expect(result.sides).toMatchObject({ new: { learningRate: 1, bySeed: [0.5, 1] }, old: { learningRate: 0.1 } });
  expect(result.sides.new.seconds).toBeGreaterThan(0);
  expect(await runContest(contest, createTableRuntime(), world.path('claim'))).toEqual(result);
  expect(asked).toEqual([...Array(4).fill('validation'), ...Array(4).fill('test')]);

  const loss = { ...contest, metric: 'loss', lowerIsBetter: true, seeds: [0] };
  const { sides } = await runContest(loss, createTableRuntime(), world.path('claim'));
  expect(sides).toMatchObject({ new: { learningRate: 0.1 }, old: { learningRate: 1 } });
});
