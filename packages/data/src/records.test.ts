import { readFile } from 'node:fs/promises';
import { gzipSync } from 'node:zlib';
import { startMockHub } from '@temperkit/hub/testing';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { readConversations, readRows, readTasks } from './read.ts';

const hub = await startMockHub();
beforeAll(() => {
  for (const [name, value] of Object.entries(hub.env)) vi.stubEnv(name, value);
});
afterAll(() => {
  vi.unstubAllEnvs();
  return hub.close();
});

let sets = 0;
function published(files) {
  hub.publish(`datasets/acme/set${++sets}`, files);
  return `hf://datasets/acme/set${sets}`;
}

it('reads the rows of any shards in order, each with a line of its own', async () => {
  const shard = fc.record({ rows: fc.array(fc.nat(), { maxLength: 3 }), kind: fc.constantFrom('csv', 'csv.gz') });
  await fc.assert(
    fc.asyncProperty(fc.array(shard, { maxLength: 5 }), fc.boolean(), async (drawn, isJson) => {
      const shards = [...drawn, { rows: [7], kind: 'csv' }];
      const files = shards.map(({ rows, kind }, index) => {
        const lines = rows.map((answer) => (isJson ? JSON.stringify({ question: 'Q', answer }) : `Q,${answer}`));
        const text = [...(isJson ? [] : ['question,answer']), ...lines, ''].join('\n');
        return [
          `train-${index}.${isJson ? kind.replace('csv', 'jsonl') : kind}`,
          kind === 'csv' ? text : gzipSync(text),
        ];
      });
      const { rows, skipped } = await readRows(published(Object.fromEntries(files.reverse())));
      expect([rows.map(({ answer }) => Number(answer)), skipped]).toEqual([shards.flatMap(({ rows }) => rows), []]);
      expect(rows.every(({ line }, index) => line > (rows[index - 1]?.line ?? 0))).toBe(true);
    }),
    { seed: 1, numRuns: 8 },
  );
});

it("reads class labels as their names, from a Parquet file's metadata, and skips a row that has none", async () => {
  const parquet = await readFile(new URL('../fixtures/classes.parquet', import.meta.url));
  const { tasks, skipped } = await readTasks(published({ 'train.parquet': parquet }));
  expect(tasks.map(({ answer, metadata }) => [answer, metadata.topics])).toEqual([
    ['yes', ['sky', 'sea']],
    ['no', ['sea']],
  ]);
  expect(skipped).toEqual([{ line: 3, reason: expect.stringContaining('"answer" is empty') }]);
});

it("reads class labels as the card names them, and says where a shard's bad row is", async () => {
  const names = Array.from({ length: 11 }, (_, index) => `          '${index}': class ${index}\n`).join('');
  const card = `---\ndataset_info:\n  features:\n  - name: label\n    dtype:\n      class_label:\n        names:\n${names}---\n`;
  const files = { 'README.md': card, 'a.csv': 'text,label\nA,10\nB,2\n', 'b.csv': 'text,label\nC,class 0\nD,11\n' };
  const read = (address) => readConversations(address, { map: 'prompt=text,completion=label' });
  const address = published(files);
  const { conversations, skipped } = await read(address);
  expect(conversations.map(({ messages }) => messages[1].content)).toEqual(['class 10', 'class 2', 'class 0']);
  expect(skipped).toEqual([{ line: 6, reason: '(b.csv line 3) "label" is "11", which is none of its 11 classes.' }]);
  expect((await read(`${address}/a.csv`)).conversations[0].messages[1].content).toBe('class 10');
});
