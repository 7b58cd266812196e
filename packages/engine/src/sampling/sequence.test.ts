/** The scheduler over a decoder that only counts: token n follows token n − 1. */
import { expect, test } from 'vitest';
import { CPU_BATCHES } from '../ops/batch-sizes.ts';
import { Scheduler } from './scheduler.ts';

const upTo = (count: number, first = 0) => Array.from({ length: count }, (_, i) => first + i);

function counting(tokensAStep: number) {
  const fed = [];
  const step = (feeds) =>
    feeds.flatMap(({ caches: [cache], position, tokens, choice, room }) => {
      expect(cache.length).toBe(position);
      fed.push(tokens.length);
      const emitted = choice ? upTo(Math.min(tokensAStep, room), tokens.at(-1) + 1) : [];
      cache.length += tokens.length + emitted.slice(1).length;
      return choice ? [emitted.map((token) => ({ token, logprob: 0 }))] : [];
    });
  const decoder = { version: () => 0, contextLength: 1e5, cacheTokens: 1e6, createCaches: () => [cacheOf(0)], step };
  return {
    fed,
    scheduler: new Scheduler(
      { ...decoder, batches: CPU_BATCHES },
      { hostCacheBytes: 0, diskCacheBytes: 0, cacheDirectory: '' },
    ),
  };
}

const cacheOf = (length: number) => ({
  length,
  footprint: 0,
  reach: (most) => most,
  fork() {
    return cacheOf(this.length);
  },
  truncate(most) {
    this.length = most;
  },
  dispose() {},
});

test('a step may give several tokens, and those past a stop or an abort are rolled back', async () => {
  const { scheduler, fed } = counting(4);
  const sample = (length, rest) => scheduler.sample({ prompt: upTo(length), seed: 0, maxTokens: 50, ...rest });
  expect(await sample(3, { stop: [8] })).toMatchObject({ tokens: upTo(6, 3), stopReason: 'stop' });
  const controller = new AbortController();
  const onToken = (token) => token === 10 && controller.abort();
  expect(await sample(9, { signal: controller.signal, onToken })).toMatchObject({ tokens: [9, 10] });
  expect(await sample(11, { maxTokens: 6 })).toMatchObject({ tokens: upTo(6, 11), stopReason: 'length' });
  expect(fed).toEqual([3, 1, 1, 1, 1]);
});

test('a long prompt is not overtaken by a short one that came after it', async () => {
  const { scheduler } = counting(1);
  const order = [];
  const sample = (prompt) => scheduler.sample({ prompt, seed: 0, maxTokens: 1 }).then(() => order.push(prompt.length));
  await Promise.all([sample(upTo(5000)), sample([7, 8])]);
  expect(order).toEqual([5000, 2]);
});
