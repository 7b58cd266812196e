import { describe, expect, it } from 'vitest';
import { browserProblem } from './coding/page/browser.ts';
import { ENVIRONMENTS } from './index.ts';

const lacksBrowser = Boolean(browserProblem()) && process.env.TEMPERKIT_REQUIRE_TOOLS !== '1';

describe.each(Object.entries(ENVIRONMENTS))('the built-in environment %s', (name, builtIn) => {
  const context = builtIn.judge === 'required' ? { judge: () => [] } : {};

  it('refuses an unknown option by name', async () => {
    await expect(builtIn.create({ colour: 1 }, context)).rejects.toThrow(/"colour"/);
  });

  it.skipIf(name === 'page' && lacksBrowser)(
    'starts with no options, and accepts the tasks that it generates',
    async () => {
      const environment = await builtIn.create(undefined, context);
      for (const split of ['train', 'validation', 'test']) {
        for (const task of (await builtIn.generate?.({ count: 2, seed: 1, split, judged: false })) ?? [])
          environment.check(task);
      }
      expect(() => environment.check({ id: 'bare', messages: [] })).toThrow(/"bare"/);
    },
  );
});

it.each([
  ['kernel', 2, ({ metadata }) => metadata.reference],
  ['page', 2, ({ messages }) => messages[0].content],
  ['repository', 4, ({ metadata }) => metadata.files['README.md']],
  ['office', 50, ({ metadata }) => JSON.stringify(metadata.scenario)],
])('generates no %s task for two splits', (name, count, essenceOf) => {
  const splits = ['train', 'validation', 'test'].map((split, index) => {
    const tasks = [1, 2, 3].flatMap((seed) => ENVIRONMENTS[name].generate({ count, seed: 10 * seed + index, split }));
    return [...new Set(tasks.map(essenceOf))];
  });
  expect(new Set(splits.flat()).size).toBe(splits.flat().length);
});
