import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { readRows } from '../index.ts';

const fixture = (name: string) => fileURLToPath(new URL(`../../fixtures/${name}.parquet`, import.meta.url));

it.each(['snappy', 'zstd', 'gzip'])("reads pyarrow's values as written, across row groups, under %s", async (codec) => {
  expect(await readRows(fixture(`sums.${codec}`))).toEqual({
    rows: [
      {
        messages: [{ role: 'user', content: 'Zoë has 3 and buys 4?' }],
        answer: '7',
        line: 1,
        metadata: { serial: 1, price: 0.3, day: '2024-02-29T00:00:00.000Z' },
      },
      {
        messages: [{ role: 'user', content: '1 ÷ 10?' }],
        answer: '0.1',
        line: 2,
        metadata: { serial: '9223372036854775807', price: 1.15, day: null },
      },
    ],
    skipped: [{ line: 3, reason: expect.stringContaining('no prompt') }],
    unused: ['serial', 'price', 'day'],
  });
});

it('reads nested messages, in which every absent field is null', async () => {
  const { rows } = await readRows(fixture('chat'), { map: 'answer=reward_model.ground_truth' });
  const call = { id: 'c1', type: 'function', function: { name: 'add', arguments: '{"a": 1}' } };
  expect(rows[0]?.answer).toBe('1');
  expect(rows[0]?.messages).toEqual([
    { role: 'user', content: 'Add.' },
    { role: 'assistant', content: '', tool_calls: [call] },
    { role: 'tool', content: '1', tool_call_id: 'c1' },
    { role: 'assistant', content: '1' },
  ]);
});
