import { mkdir, mkdtemp, open, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { depthOf } from './chunks.ts';
import { clip } from './clip.ts';
import { boundariesOf, linesOf } from './log-lines.ts';
import { piecesOf } from './pieces.ts';
import { openAudit } from './scorepads.ts';
import { differencesOf } from './settings.ts';
import { linesByStage, stageOf, stagesInFormat1, thin } from './stages.ts';
import { storyOf } from './story.ts';

const directory = await mkdtemp(join(tmpdir(), 'temperkit-report-'));
afterAll(() => rm(directory, { recursive: true }));

it('cuts a log into chunks of whole lines, which stay the same as it grows', async () => {
  const path = join(directory, 'log');
  const lengths = fc.array(fc.constantFrom(0, 1, 40, 8191, 8192, 600_000), { maxLength: 8 });
  const chunksOf = async (text, bytes) => {
    await writeFile(path, text);
    const file = await open(path);
    const [boundaries, chunks] = [await boundariesOf(file, bytes), []];
    for (const [index, end] of boundaries.slice(1).entries()) {
      chunks.push([]);
      for await (const { offset, bytes } of linesOf(file, boundaries[index], end))
        chunks[index].push(`${offset} ${bytes}`);
    }
    await file.close();
    return chunks;
  };
  const check = fc.asyncProperty(
    lengths,
    fc.constantFrom('', '{"torn'),
    fc.constantFrom(50, 20_000),
    async (lengths, torn, bytes) => {
      const lines = lengths.map((length, index) => `${index}${'é'.repeat(length)}\n`);
      const chunks = await chunksOf(lines.join('') + torn, bytes);
      const placed = lines.map((line, index) => `${Buffer.byteLength(lines.slice(0, index).join(''))} ${line.trim()}`);
      expect(chunks.flat()).toEqual(placed);
      const earlier = (await chunksOf(lines.slice(0, -1).join(''), bytes)).slice(0, -1);
      expect(chunks.slice(0, earlier.length)).toEqual(earlier);
    },
  );
  await fc.assert(check, { seed: 1, numRuns: 40 });
});

it('takes the ends of a log first, and then ever finer parts between them', () => {
  expect([...Array(7).keys()].map((index) => depthOf(index, 7))).toEqual([0, 3, 2, 3, 1, 3, 0]);
  expect(depthOf(0, 1)).toBe(0);
});

it('tells why the best score is not the one that was kept', () => {
  const curve = (...validations) => ({
    steps: [],
    validations: validations.map((each, step) => ({ step, ...each })),
    kept: 1,
  });
  const [start, kept] = [0.5, 0.6].map((score) => ({ score, greedyScore: 0.7, budgetedReward: score }));
  expect(storyOf('rl', curve(start, kept, { score: 0.7, budgetedReward: -0.5 }))).toBe(
    'The validation score went from 0.50 to 0.60 at step 1, which is kept. Step 2 scored 0.70, but more of its attempts were over budget.',
  );
  expect(storyOf('rl', curve(start, kept, { score: 0.7, budgetedReward: 0.7, greedyScore: 0.6 }))).toMatch(
    /greedily it had fallen to 0.60\.$/,
  );
  expect(storyOf('rl', curve(start, kept, { score: 0.1 }))).toMatch(/kept\. At step 2 it was 0.10\.$/);
});

it('lists the settings that differ, and no text that may be a secret or a folder', () => {
  const recipe = (n) => ({
    seed: 0,
    sft: { data: [`/home/me/${n}.csv`], epochs: n },
    domains: { a: { judge: { url: `https://me:${n}@x`, sigma: n } } },
  });
  expect(differencesOf({ ...recipe(1), rl: { steps: 1, learningRate: 1 } }, recipe(2)).map(Object.values)).toEqual([
    ['sft.data', '1.csv', '2.csv'],
    ['sft.epochs', '1', '2'],
    ['domains.a.judge.url', '(not shown)', '(not shown)'],
    ['domains.a.judge.sigma', '1', '2'],
    ['rl', 'present', '–'],
  ]);
});

it('thins a curve to means, and ends it at its last step', () => {
  const points = Array.from({ length: 5 }, (_, i) => ({ step: i + 1, loss: i, ...(i === 1 && { rare: 7 }) }));
  expect(thin(points, 2)).toEqual([
    { step: 3, loss: 1, rare: 7 },
    { step: 5, loss: 3.5 },
  ]);
  expect(thin(points, 5)).toEqual(points);
  expect(thin([], 5)).toEqual([]);
});

it('does not take the end of a domain’s name for an effort', () => {
  const line = (stage) => ({ type: 'step', stage, step: 1, values: { trainedTokens: 10, seconds: 2 } });
  const lines = [line('rl-sums-low')];
  const stagesUnder = (rl) =>
    linesByStage(lines, stagesInFormat1(lines, { domains: { sums: {}, 'sums-low': {} }, rl })).map(({ stage }) =>
      stageOf(stage, lines),
    );
  expect(stagesUnder({})).toMatchObject([{ domain: 'sums-low', steps: [{ throughput: 5 }] }]);
  expect(stagesUnder({ efforts: {} })).toMatchObject([{ domain: 'sums', effort: 'low' }]);
});

it('colours sampled tokens alone, and keeps a character of several tokens whole', async () => {
  await writeTinyTokenizer(join(directory, 'model'));
  const { tokenizer } = await loadChatFormat(join(directory, 'model'));
  const tokens = [...tokenizer.encode('Q:aé!b'), 258];
  expect(piecesOf(tokenizer, { tokens, mask: [0, 0, 1, 1, 1, 0, 1, 1] }, [0.5, -1, -2, 3, 0])).toEqual([
    { text: 'Q:' },
    { text: 'a', reward: 0.5 },
    { text: 'é', reward: -1.5 },
    { text: '!' },
    { text: 'b', reward: 3 },
    { text: '<|im_end|>', reward: 0 },
  ]);
});

it('clips between characters, and says how many are missing', () => {
  expect(clip('😀'.repeat(20_000))).toBe('😀'.repeat(20_000));
  expect(clip(`a${'😀'.repeat(21_999)}`)).toMatch(/^a😀{9999}\n\[… 2,000 more characters in the log …\]\n😀{10000}$/u);
});

it('gives a group the judgment of its own replies, or none', async () => {
  const judgment = (label, texts) => ({
    purpose: 'rank',
    label,
    task: 'a "task"',
    candidates: texts.map((text) => ({ text })),
    rewards: [1, 0],
    audit: {
      rubric: [{ text: 'Kind.', weight: 1 }],
      sheets: [
        { candidates: [0, 1], scores: [[9], [2]], totals: [9, 2] },
        { candidates: [1, 0], scores: [[4], [7]], totals: [4, 7] },
      ],
    },
  });
  const lines = [judgment('rl-x', ['a', 'b']), judgment('rl-x', ['c', 'd']), judgment('validation', ['e', 'f'])];
  await mkdir(join(directory, 'judge/x'), { recursive: true });
  await writeFile(
    join(directory, 'judge/x/audit.jsonl'),
    `${lines.map((line) => JSON.stringify(line)).join('\n')}\n{"label":"rl-x","task":"a \\"task\\"",`,
  );
  const group = (...texts) => {
    const attempts = texts.map((content) => ({ turns: [{ role: 'assistant', content }] }));
    return { stage: 'rl-x', domain: 'x', task: 'a "task"', attempts };
  };
  const [first, unheard] = await Promise.all([group('a', 'b'), group('e', 'f')].map(openAudit(directory).scorepadOf));
  expect(first.candidates).toEqual([
    { text: 'a', winRate: 1, tooLong: false, scores: [8], total: 8 },
    { text: 'b', winRate: 0, tooLong: false, scores: [3], total: 3 },
  ]);
  expect(unheard).toBeUndefined();
});
