import { fileURLToPath } from 'node:url';
import { call, play } from '@temperkit/environments/testing';
import { PRESETS } from '@temperkit/harness';
import { loadRecipe } from '@temperkit/pipeline';
import { expect, test } from 'vitest';
import environment, { generate } from './environment.ts';

const tasks = generate({ count: 5, seed: 1 });

function* solver({ messages }) {
  const goal = Number(/Leave (\d+)/.exec(messages.at(-1).content)[1]);
  let litres = JSON.parse(yield call('pour', { from: 'tap', to: 'large' }));
  while (litres.large > goal) {
    yield call('pour', { from: 'large', to: 'small' });
    litres = JSON.parse(yield call('pour', { from: 'small', to: 'drain' }));
  }
  return 'Done.';
}

/** Passes the goal on its way. */
function* overshooter(request) {
  yield* solver(request);
  yield call('pour', { from: 'large', to: 'drain' });
}

test.each(Object.keys(PRESETS))('a solver earns 1 under %s', async (config) => {
  for (const task of tasks) expect((await play(environment, task, solver, { config })).reward).toBe(1);
});

test.each([
  ['idling', ''],
  ['a claim', 'The large jug now holds the right amount.'],
  ['going too far', overshooter],
])('%s earns 0', async (_, script) => {
  for (const task of tasks) expect((await play(environment, task, script)).reward).toBe(0);
});

test('the recipe names this environment', async () => {
  const recipe = await loadRecipe(fileURLToPath(new URL('recipe.yaml', import.meta.url)));
  expect(recipe.domains.jugs.environment).toBe(fileURLToPath(new URL('environment.ts', import.meta.url)));
});
