import { recipeSchema } from '@temperkit/pipeline';
import { expect, test } from 'vitest';
import { tasksOf } from './eval-tasks.ts';

const own = { train: 'train.csv', reward: 'reward.ts', map: 'prompt=Q', budgeted: 'output', cluster: 'story' };
const recipeOf = (more: object = {}) => recipeSchema.parse({ model: 'a/b', domains: { own }, ...more });

test("--data is read and graded as the run's only domain is, unless a flag says otherwise", () => {
  const recipe = recipeOf();
  const inherited = { test: 'new.csv', map: recipe.domains.own?.map, budgeted: 'output' };
  expect(tasksOf({ data: 'new.csv' }, recipe).domains).toEqual({ tasks: { ...inherited, reward: 'reward.ts' } });
  expect(tasksOf({ data: 'new.csv', verifier: 'exact' }, recipe).domains).toEqual({
    tasks: { ...inherited, verifier: 'exact' },
  });
  expect(tasksOf({ data: 'new.csv' }).domains).toEqual({ tasks: { test: 'new.csv', verifier: 'number' } });
  expect(() => tasksOf({ data: 'new.csv' }, recipeOf({ domains: { own, other: own } }))).toThrow('several domains');
});

test("--data is set to the run's only agent", () => {
  const recipe = recipeOf({ domains: { own: { train: 'train.csv', environment: 'search', harness: 'codex' } } });
  expect(tasksOf({ data: 'new.csv' }, recipe).domains).toEqual({
    tasks: { test: 'new.csv', environment: 'search', harness: { from: ['codex'] }, budgeted: 'output' },
  });
});

test("the split is the recipe's", () => {
  const tuning = recipeOf({ eval: { split: 'validation' } });
  expect(tasksOf({}, tuning).split).toBe('validation');
  expect(tasksOf({ split: 'test' }, tuning).split).toBe('test');
  expect(tasksOf({}, recipeOf({ eval: { split: 'none' } })).split).toBe('test');
});
