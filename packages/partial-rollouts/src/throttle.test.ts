import { createLimiter } from '@temperkit/core';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { createRolloutPool } from './pool.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const shape = { tasks: [...Array(25).keys()], groups: 25, groupSize: 8, lambda: 1 };

/** Runs 200 attempts of 100 ms on a server, and returns its peaks and the time taken. */
async function serve({ slots = 1000, cacheEach = 0, toolMs = 0, throttled = true }) {
  const inSlot = createLimiter(slots);
  const now = { queued: 0, running: 0 };
  const most = { queued: 0, running: 0 };
  const start = Date.now();
  async function run() {
    now.queued++;
    await inSlot(async () => {
      now.queued--;
      now.running++;
      for (const key of ['queued', 'running']) most[key] = Math.max(most[key], now[key]);
      await sleep(100);
      now.running--;
    });
    if (toolMs) await sleep(toolMs);
    return { done: true, result: 1 };
  }
  const load = () => ({ queued: now.queued, cacheUse: now.running * cacheEach });
  const pool = createRolloutPool({ ...shape, run, throttle: throttled ? { load, maxQueued: 4 } : undefined });
  const [groups] = await Promise.all([pool.next(), vi.runAllTimersAsync()]);
  expect(groups.flatMap(({ results }) => results)).toHaveLength(200);
  return { ...most, ms: Date.now() - start };
}

it("keeps the server's queue short, and its slots full", async () => {
  const [free, throttled] = [await serve({ slots: 10, throttled: false }), await serve({ slots: 10 })];
  expect(free.queued).toBeGreaterThan(150);
  expect(throttled.queued).toBeLessThanOrEqual(4);
  expect(throttled.ms).toBeLessThan(1.02 * free.ms);
});

it('starts as many attempts as fit the cache, and no more', async () => {
  expect((await serve({ cacheEach: 1 / 32 })).running).toBe(25);
});

it('starts others while attempts wait on their tools', async () => {
  expect((await serve({ slots: 10, toolMs: 5000 })).ms).toBeLessThan(1.02 * (20 * 100 + 5000));
});

it.each([
  [() => Promise.resolve({ queued: 0, cacheUse: 0 }), 'throttle.load returned'],
  [() => ({ queued: Number.NaN, cacheUse: 0 }), 'throttle.load returned'],
  [() => JSON.parse('{'), 'JSON'],
])('rejects the round if the load cannot be read, and loses no attempt', async (broken, message) => {
  const load = vi.fn(() => ({ queued: 0, cacheUse: 0 }));
  load.mockImplementationOnce(load.getMockImplementation()).mockImplementationOnce(broken);
  const run = async ({ signal }) => sleep(20).then(() => (signal.aborted ? { done: false } : { done: true }));
  const pool = createRolloutPool({ ...shape, run, throttle: { load } });
  await Promise.all([expect(pool.next()).rejects.toThrow(message), vi.runAllTimersAsync()]);
  expect(pool.status()).toEqual({ unstarted: 168, running: 0, paused: 32, ended: 0 });
  expect((await Promise.all([pool.next(), vi.runAllTimersAsync()]))[0]).toHaveLength(25);
});
