import fc from 'fast-check';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { createRolloutPool } from './pool.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Kimi K3's rule, worked out by sorting: when each round ends, and which tasks it hands over. */
function roundsByRule(durations, groups, lambda) {
  const waiting = durations.map((ends, task) => ({ task, ends }));
  const rounds = [];
  let [pool, now] = [[], 0];
  while (pool.length + waiting.length > 0) {
    pool.push(
      ...waiting.splice(0, groups - pool.length).map(({ task, ends }) => ({ task, ends: ends.map((ms) => now + ms) })),
    );
    const all = pool.flatMap(({ ends }) => ends).sort((a, b) => a - b);
    const firstWhole = Math.min(...pool.map(({ ends }) => Math.max(...ends)));
    now = Math.max(now, firstWhole, all[Math.ceil(lambda * all.length) - 1]);
    const isWhole = ({ ends }) => Math.max(...ends) <= now;
    rounds.push({ now, tasks: pool.filter(isWhole).map(({ task }) => task) });
    pool = pool.filter((group) => !isWhole(group));
  }
  return rounds;
}

function sleeper({ task, attempt, state = task[attempt], signal }) {
  const end = Date.now() + state;
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve({ done: true, result: null }), state);
    signal.addEventListener('abort', () => {
      clearTimeout(timer);
      resolve({ done: false, state: end - Date.now() });
    });
  });
}

it('ends each round when the rule does, with the same groups', async () => {
  const [tasks, groupSize] = [6, 3];
  // No two sums of these are equal, so no attempts end at once.
  const powers = Array.from({ length: tasks * groupSize }, (_, i) => 2 ** i);
  const orders = fc.shuffledSubarray(powers, { minLength: powers.length });
  await fc.assert(
    fc.asyncProperty(
      orders,
      fc.integer({ min: 1, max: 4 }),
      fc.constantFrom(0.25, 0.5, 0.75, 1),
      async (order, groups, lambda) => {
        const durations = Array.from({ length: tasks }, (_, task) =>
          order.slice(task * groupSize, (task + 1) * groupSize),
        );
        const pool = createRolloutPool({ tasks: durations, groups, groupSize, lambda, run: sleeper });
        const [start, rounds] = [Date.now(), []];
        const drain = async () => {
          for (let whole = await pool.next(); whole.length > 0; whole = await pool.next()) {
            rounds.push({ now: Date.now() - start, tasks: whole.map(({ taskIndex }) => taskIndex) });
          }
        };
        await Promise.all([drain(), vi.runAllTimersAsync()]);
        expect(rounds).toEqual(roundsByRule(durations, groups, lambda));
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});
