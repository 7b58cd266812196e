import { fileURLToPath } from 'node:url';
import { ENVIRONMENTS, readReplayTasks } from '@temperkit/environments';
import { call, play } from '@temperkit/environments/testing';
import { loadRecipe } from '@temperkit/pipeline';
import { expect, test } from 'vitest';

test("under the recipe's options, the log's own turns earn 1, and silence or a stray call earns 0", async () => {
  const { support } = (await loadRecipe(fileURLToPath(new URL('recipe.yaml', import.meta.url)))).domains;
  const environment = await ENVIRONMENTS[support.environment].create(support.options);
  const { tasks, skipped } = await readReplayTasks(support.train);
  expect([tasks.length, skipped]).toEqual([30, []]);
  for (const task of tasks) {
    const { content, tool_calls: calls } = task.metadata.logged;
    const rewardOf = async (move) => {
      const script = function* () {
        yield move;
      };
      return (await play(environment, task, script)).reward;
    };
    expect(await rewardOf(calls.length > 0 ? calls.map((one) => one.function) : content)).toBe(1);
    expect(await rewardOf('')).toBe(0);
    expect(await rewardOf(call('refund', { order_id: 'B-0', cents: 1 }))).toBe(0);
  }
});
