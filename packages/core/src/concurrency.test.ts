import { getEventListeners } from 'node:events';
import { expect, it } from 'vitest';
import { unlessAborted, untilAborted } from './concurrency.ts';

const never = new Promise<never>(() => {});

it('stops waiting for work that ignores its signal', async () => {
  const controller = new AbortController();
  const [rejecting, resolving] = [untilAborted(never, controller.signal), unlessAborted(never, controller.signal)];
  controller.abort(new Error('stop'));
  await expect(rejecting).rejects.toThrow('stop');
  expect(await resolving).toBeUndefined();
});

it('takes a result that comes within the grace', async () => {
  expect(await untilAborted(Promise.resolve(1), AbortSignal.abort(), 1000)).toBe(1);
});

it("passes on the work's own failure, and leaves no listener", async () => {
  const { signal } = new AbortController();
  await expect(unlessAborted(Promise.reject(new Error('own')), signal)).rejects.toThrow('own');
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});
