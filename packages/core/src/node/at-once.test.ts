import { setImmediate as tick } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { forEachAtOnce } from './at-once.ts';

it('starts nothing after a failure, and throws it once the rest have stopped', async () => {
  const ended: [number, boolean][] = [];
  const work = async (item: number, signal: AbortSignal): Promise<void> => {
    if (item === 2) throw new Error('second');
    await tick();
    ended.push([item, signal.aborted]);
  };
  await expect(forEachAtOnce([1, 2, 3], 2, undefined, work)).rejects.toThrow('second');
  expect(ended).toEqual([[1, true]]);
});
