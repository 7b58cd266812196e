import { expect, it } from 'vitest';
import { retry, retryAfterMs } from './retry.ts';

const failing = (times: number) => async (): Promise<string> => {
  if (times-- > 0) throw new Error(`${times} left`);
  return 'done';
};

it('waits as it is told between tries, and throws the last error when told to give up', async () => {
  const waits: number[] = [];
  const options = {
    waitMs: (_: unknown, retries: number) => [0, 20][retries],
    sleep: async (ms: number) => void waits.push(ms),
  };
  expect(await retry(failing(2), options)).toBe('done');
  expect(waits).toEqual([0, 20]);
  await expect(retry(failing(5), options)).rejects.toThrow('2 left');
});

it('stops waiting on abort', async () => {
  await expect(retry(failing(1), { waitMs: () => 1e6, signal: AbortSignal.timeout(1) })).rejects.toThrow(/aborted/);
});

it('reads Retry-After in seconds or as a date', () => {
  const date = (ms: number) => new Date(ms).toUTCString();
  expect([' 2', '0.5', date(8000)].map((header) => retryAfterMs(header, 5000))).toEqual([2000, 500, 3000]);
  for (const header of [null, '', '0', '-1', 'soon', date(0)]) expect(retryAfterMs(header, 5000)).toBeUndefined();
});
