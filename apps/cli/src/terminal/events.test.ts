import { afterEach, expect, it, vi } from 'vitest';
import { showEvents } from './events.ts';
import { createProgress } from './progress.ts';

afterEach(() => void vi.useRealTimers());

/** The lines that a log gets, each with its second, while a file of this size is tokenized at 1,000 rows per second. */
function logOf(bytes: number, rows: number): [number, string][] {
  vi.useFakeTimers({ toFake: ['performance'] });
  const lines = [];
  const show = showEvents(createProgress({ write: (line) => lines.push([performance.now() / 1000, line.trim()]) }));
  const file = '/data/sft.jsonl';
  for (const done of [0, bytes]) show({ type: 'loading', activity: 'reading', file, done, total: bytes });
  for (let done = 0; done <= rows; done += 100) {
    show({ type: 'loading', activity: 'tokenizing', file, done, total: rows });
    vi.advanceTimersByTime(100);
  }
  return lines;
}

it('shows a large file loading at once, and then less and less often', () => {
  const lines = logOf(3e7, 100_000);
  expect(lines.slice(0, 2)).toEqual([
    [0, 'Loading sft.jsonl (30 MB)'],
    [1.6, 'tokenizing sft.jsonl 1,600/100,000  1 min 38 s left'],
  ]);
  expect(lines.length).toBeLessThan(20);
  expect(lines.at(-1)[0]).toBeGreaterThan(70);
});

it('says nothing of a small file', () => expect(logOf(1e4, 200)).toEqual([]));
