import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { at } from '@temperkit/core';
import { afterAll, describe, expect, it } from 'vitest';
import { buildDataset } from './dataset.ts';
import { writeDrills } from './drills.ts';
import { parseEquation } from './equation.ts';
import { splitStories } from './split.ts';
import { groupStories } from './stories.ts';
import { joinPrompt, readSvamp } from './svamp.ts';
import { STYLES, writeThinking } from './thinking.ts';

const SVAMP = `${process.env.TEMPERKIT_DATA}/svamp/svamp.jsonl`;
const directory = await mkdtemp(join(tmpdir(), 'word-problems-'));
afterAll(() => rm(directory, { recursive: true }));

async function read(text: string): ReturnType<typeof readSvamp> {
  await writeFile(join(directory, 'rows'), text);
  return readSvamp(join(directory, 'rows'));
}

describe('readSvamp', () => {
  const good = { ID: 'a', Body: 'A jar has 7 figs', Question: 'How many?', Equation: '( 7.0 - 2.0 )', Answer: 5 };
  const rows = [good, { ...good, ID: 'b', Answer: 9 }];

  it('reads JSON and JSONL alike, and drops an answer that its equation contradicts', async () => {
    const result = await read(`\uFEFF${JSON.stringify(rows, null, 4)}`);
    expect([result.problems.map(({ id }) => id), result.dropped.map(({ id }) => id)]).toEqual([['a'], ['b']]);
    expect(await read(rows.map((row) => `${JSON.stringify(row)}\r\n`).join(''))).toEqual(result);
  });

  it('names the place of a bad row', async () => {
    await expect(read(`${JSON.stringify(good)}\n\n{"ID": "c"}`)).rejects.toThrow(/line 3: .*Body/);
    await expect(read(JSON.stringify([good, { ...good, Equation: '7 - 2' }]))).rejects.toThrow(/row 2: .*"7 - 2"/);
  });
});

it.each([
  ['A jar has 7 figs.', 'A jar has 7 figs. How many?'],
  ['A jar has 7 figs', 'A jar has 7 figs. How many?'],
  ['Figs cost $ 2. If 3 are sold', 'Figs cost $2. If 3 are sold, how many?'],
  ['If so, good. Then 3 are sold', 'If so, good. Then 3 are sold. How many?'],
])('joins "%s" to its question', (body, prompt) => {
  expect(joinPrompt(body, 'How many?')).toBe(prompt);
});

it('joins a chain of similar bodies into one story', () => {
  const bodies = ['red figs jar', 'The 4 trains left', 'shelf cellar plums', 'figs jar shelf cellar', 'trains left 9'];
  const stories = groupStories(bodies.map((body, id) => ({ body, id })));
  expect(stories.map((story) => story.map(({ id }) => id).join())).toEqual(['0,2,3', '1,4']);
});

it('holds out the smallest stories, and refuses too few', () => {
  const stories = [9, 1, 2, 8, 2, 1].map((size, story) => Array.from({ length: size }, () => story));
  const { train, validation, test } = splitStories(stories, { test: 3, validation: 3 });
  expect(train.map(({ length }) => length)).toEqual([8, 9]);
  expect(test.flat().length).toBeGreaterThanOrEqual(3);
  expect([...test, ...validation].flat().sort()).toEqual([1, 2, 2, 4, 4, 5]);
  expect(() => splitStories(stories, { test: 20, validation: 3 })).toThrow(/too few/);
});

it('writes thinking in three lengths', () => {
  const prompt = 'A jar has 12 dried figs in it. It gets 3 more figs, and all sell for $2 each. What do they fetch?';
  const problem = { prompt, equation: parseEquation('( ( 12.0 + 3.0 ) * 2.0 )') };
  const steps = 'Add 12 and 3: 12 + 3 = 15. Multiply 15 by 2: 15 * 2 = 30. So the result is 30.';
  expect(STYLES.map((style) => writeThinking(problem, style))).toEqual([
    '(12 + 3) * 2 = 30',
    steps,
    `The problem gives 12 dried figs, 3 more figs and $2. ${steps} Check: 30 / 2 = 15, which fits.`,
  ]);
});

it('splits SVAMP by story, and demonstrates only training problems', async ({ skip }) => {
  skip(!existsSync(SVAMP), 'SVAMP is not in TEMPERKIT_DATA');
  const { problems, dropped } = await readSvamp(SVAMP);
  expect(dropped.map(({ id }) => id)).toEqual(['chal-680']);

  const { sft, drills: _, ...split } = buildDataset(problems);
  const parts = [split.train, split.validation, split.test];
  const storyCounts = [...parts, parts.flat()].map((rows) => new Set(rows.map(({ story }) => story)).size);
  // Published scores refer to this split, so a change to it must be deliberate.
  expect(parts.map(({ length }) => length)).toEqual([679, 116, 204]);
  expect(storyCounts).toEqual([42, 19, 31, 92]);

  expect(sft.map(({ id }) => id)).toEqual(split.train.flatMap(({ id }) => STYLES.map((style) => `${id}-${style}`)));
  expect(JSON.stringify(sft)).not.toMatch(/\d\.0\b/);
  const sums = [...JSON.stringify(sft).matchAll(/: ([\d.]+) ([-+*/]) ([\d.]+) = (\d+(?:\.\d+)?)/g)];
  expect(sums.length).toBeGreaterThan(sft.length);
  for (const sum of sums) {
    const [a, b] = [Number(sum[1]), Number(sum[3])];
    expect({ '+': a + b, '-': a - b, '*': a * b, '/': a / b }[at(sum, 2)], sum[0]).toBe(Number(sum[4]));
  }
});

it('drills the operations that it is given, with new numbers and right, whole results', () => {
  const drills = writeDrills(['( ( 40.0 - 7.0 ) / 3.0 )', '( 5.0 * 120.0 )'].map(parseEquation));
  const sums = [...JSON.stringify(drills).matchAll(/(\d+) ([-+*/]) (\d+) = ([-\d.]*\d)/g)];
  expect(new Set(sums.map((sum) => sum[2]))).toEqual(new Set(['-', '/', '*']));
  expect(new Set(sums.map((sum) => sum[0])).size).toBeGreaterThan(1000);
  const results = sums.map(([, a, operator, b]) => ({ '-': a - b, '*': a * b, '/': a / b })[operator]);
  expect(sums.map((sum) => Number(sum[4]))).toEqual(results);
  expect(results.every((result) => Number.isInteger(result) && result >= 0)).toBe(true);
});
