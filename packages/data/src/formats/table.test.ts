import { expect, it } from 'vitest';
import { readTasks } from '../index.ts';
import { save } from '../testing/scratch.ts';

async function read(name: string, content: string) {
  const { tasks, skipped } = await readTasks(save(name, content));
  return { prompts: tasks.map(({ messages }) => messages[0]?.content), skipped };
}

it.each([
  ['question,answer\na,1\nb,2\nTotal,3\n', [4]],
  ['question,answer\na,x\nb,y\n\nGRAND TOTAL:,2\n', [5]],
  ['id;question;answer\n1;a;1,5\n2;b;2\n;Summe;3,5\n;Average;1,75\nExported today\n', [4, 5, 6]],
  ['question,answer\na,1\nSubtotal,1\nb,2\nSubtotal,2\nTotal (2 rows),=SUM(B2:B5)\n', [3, 5, 6]],
  ['prompt\na\nb\nTotal\n', [4]],
])('makes no task of the totals in %j', async (content, lines) => {
  const { prompts, skipped } = await read('a.csv', content);
  expect(prompts).toEqual(['a', 'b']);
  expect(skipped.map(({ line }) => line)).toEqual(lines);
  expect(skipped[0]?.reason).toContain('a row of totals');
});

it('keeps a prompt that only looks like a total', async () => {
  const { prompts } = await read('a.csv', 'question,answer\nred,3\ntotal,5\nTotal of 2 and 2?,4\ntotal,Summe\n');
  expect(prompts).toEqual(['red', 'total', 'Total of 2 and 2?', 'total']);
});

it.each([
  ['a.tsv', 'question\tanswer\n"Go, she said\tx\nb\ty\n12"\tz\nd\t4\n', 4],
  ['a.tsv', 'question\tanswer\na\t"1\nb\t2"\nd\t4\n', 3],
  ['a.csv', 'question,answer\n"Go, she said,x\nb,y\n12",z\nd,4\n', 4],
  ['a.csv', 'question;answer\n"Go;1\n12 wide";2\nd;4\n', 3],
])('does not let two stray quotes join the rows of %s %j', async (name, content, last) => {
  const skipped = [{ line: 2, reason: expect.stringContaining(`runs on to line ${last}`) }];
  expect(await read(name, content)).toEqual({ prompts: ['d'], skipped });
});

it.each([
  ['\t', 'def f():\n\treturn 1'],
  [',', 'Roses are red,\nviolets, they say, blue,\nand so on'],
  [',', 'It costs 1,250\nor 2,500\nWhich?'],
  [',', 'name,age\nAnn,4\nBo,5'],
])('keeps a cell of several lines that holds the delimiter %j: %j', async (delimiter, prompt) => {
  expect((await read('a.csv', `question${delimiter}answer\n"${prompt}"${delimiter}1\n`)).prompts).toEqual([prompt]);
});
