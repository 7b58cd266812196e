import { describe, expect, it } from 'vitest';
import { ENVIRONMENTS } from './registry.ts';

describe.each(Object.entries(ENVIRONMENTS))('the built-in environment %s', (_, builtIn) => {
  const context = builtIn.judge === 'required' ? { judge: () => [] } : {};

  it('refuses an unknown option by name', async () => {
    await expect(builtIn.create({ colour: 1 }, context)).rejects.toThrow(/"colour"/);
  });

  it('starts with no options, and accepts the tasks that it generates', async () => {
    const environment = await builtIn.create(undefined, context);
    for (const task of builtIn.generate?.({ count: 2, seed: 1, judged: false }) ?? []) environment.check(task);
    expect(() => environment.check({ id: 'bare', messages: [] })).toThrow(/"bare"/);
  });
});
