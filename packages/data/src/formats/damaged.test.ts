import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { InputError } from '@temperkit/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readRows } from '../index.ts';
import { save } from '../testing/scratch.ts';

const row = '{"question": "q", "answer": 1}';

it.each([
  ['a.jsonl', `{"question": \n${row}`, 1, 'not valid JSON'],
  ['a.jsonl', `${row}\n\n7`, 3, 'single value'],
  ['a.jsonl', `${row}\n{"text": "q"}`, 2, '(found: text)'],
  ['a.jsonl', `${row}\n{"question": "q", "x": ${'['.repeat(200)}${']'.repeat(200)}}`, 2, 'nested'],
  ['a.json', `[\n{question: 1},\n${row}]`, 2, 'not valid JSON'],
  ['a.json', `{"data":\n[${row},\nnull]}`, 3, 'single value'],
  ['a.csv', 'Sums\nquestion,answer\n"q\nq",1\n\nq,1,250', 6, '3 cells, but the header has 2'],
  ['a.csv', 'question,answer\nq,1\n,2', 3, 'no prompt in "question"'],
  ['a.csv', 'question,answer\nq,1\nExported today', 3, '"answer" is empty'],
  ['a.csv', 'question,answer\n"open,1\nq,2\n"q",3\nq,4', 2, 'runs on to line 4'],
  ['a.csv', 'question;answer\nq;1,250\nq;3', 2, 'could be 1250 or 1.25'],
  ['a.tsv', 'question\tanswer\nq\t1.250\nq\t2,5', 2, 'could be 1250 or 1.25'],
])('reports the bad row of %s %j and keeps the good one', async (name, content, line, reason) => {
  const { rows, skipped } = await readRows(save(name, content));
  expect(skipped).toEqual([{ line, reason: expect.stringContaining(reason) }]);
  expect(rows).toHaveLength(1);
});

it.each<[string, string, string | Uint8Array]>([
  ['a.jsonl', ' has no rows', ''],
  ['a.csv', ' has no rows', 'question,answer\n'],
  ['a.csv', ' line 3: no "prompt", "question" or "messages" column (found: Q, A)', 'Sums\nQ;A\nq;1'],
  ['a.csv', ' line 1: two columns are named "answer"', 'question,answer,answer\nq,1,2'],
  ['a.csv', ' line 2: both "question" and "problem"', 'question,problem\nq,p'],
  ['a.csv', ' line 4: this row never ends', 'Sums\nquestion,answer\nq,1\n"open,1\nq,2\nq,3\n'],
  ['a.csv', ' line 4: this row never ends', 'question,answer\nq,1\n\n"open,1\nq,2'],
  ['a.json', ' line 2: a bracket or a quote is never closed', `[${row},\n{"question": "q"`],
  ['a.json', ' line 2: a quote is not closed', `[\n{"question": "q},\n${row}]`],
  ['a.csv', ' line 3: cannot be read as utf-8', Buffer.concat([Buffer.from('prompt\né\n'), Buffer.of(0xe9, 10)])],
  ['a.jsonl.gz', ' is a damaged gzip file', gzipSync(row).subarray(0, 30)],
  ['a.xlsx', ' is a workbook', 'PK\x03\x04'],
  ['a.parquet', ' is a Git LFS pointer', 'version https://git-lfs.github.com/spec/v1'],
  ['a.parquet', ' cannot be read as Parquet', 'PAR1 and no more'],
  ['a.csv', ' is not text', Buffer.alloc(100)],
])('refuses: %s%s', async (name, problem, content) => {
  const refusal = { name: 'InputError', message: expect.stringContaining(name + problem) };
  await expect(readRows(save(name, content))).rejects.toMatchObject(refusal);
});

it('names a path that is no file, and stops when aborted', async () => {
  const file = save('a.jsonl', row);
  await expect(readRows(`${file}x`)).rejects.toThrow('a.jsonlx does not exist');
  await expect(readRows(dirname(file))).rejects.toThrow('is a folder');
  await expect(readRows(file, { signal: AbortSignal.abort('stop') })).rejects.toBe('stop');
});

it('throws only InputError, whatever is done to a file', async () => {
  const clean = fc.constantFrom<[string, string]>(
    ['a.csv', 'question;answer\n"a\n""b""";1,5\nc;2\n'],
    ['a.json', `{"data": [${row}, {"messages": [{"role": "user", "content": "q"}]}]}`],
    ['a.jsonl', `${row}\n{"conversations": [{"from": "human", "value": "q"}]}\n`],
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('"\n,;[]{}\\')))));
  const property = fc.asyncProperty(clean, edits, async ([name, text], changes) => {
    const bytes = Buffer.from(text);
    for (const [place, byte] of changes) bytes[place % bytes.length] = byte;
    const outcome = await readRows(save(name, bytes)).then(
      ({ rows }) => rows.length > 0,
      (error) => InputError.is(error) || error,
    );
    expect(outcome).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
