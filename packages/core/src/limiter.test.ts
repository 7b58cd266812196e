import { expect, it } from 'vitest';
import { createLimiter } from './limiter.ts';

it('drops waiting work at its abort, and gives its place to the next', async () => {
  const [limit, leaving, started] = [createLimiter(1), new AbortController(), []];
  const start = (name, signal) => limit(async () => started.push(name), signal).catch((reason) => reason);
  const all = [start('a', leaving.signal), start('b', leaving.signal), start('c')];
  leaving.abort('gone');
  expect(await Promise.all([...all, start('d', leaving.signal), start('e')])).toEqual([1, 'gone', 2, 'gone', 3]);
  expect(started).toEqual(['a', 'c', 'e']);
});
