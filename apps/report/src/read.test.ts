import { mkdir, mkdtemp, open, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { clip } from './clip.ts';
import { stagesInFormat1, stagesOf, thin } from './curves.ts';
import { piecesOf } from './pieces.ts';
import { withScorepads } from './scorepads.ts';
import { spreadLines } from './spread-lines.ts';

const directory = await mkdtemp(join(tmpdir(), 'temperkit-report-'));
afterAll(() => rm(directory, { recursive: true }));

it('takes whole lines from a log, in order, with its first and its last', async () => {
  const path = join(directory, 'log');
  const lengths = fc.array(fc.constantFrom(0, 1, 40, 32_767, 32_768, 70_000), { maxLength: 8 });
  const check = fc.asyncProperty(
    lengths,
    fc.constantFrom('', '{"torn'),
    fc.integer({ min: 2, max: 9 }),
    async (lengths, torn, count) => {
      const lines = lengths.map((length, index) => index + 'é'.repeat(length));
      await writeFile(path, lines.map((line) => `${line}\n`).join('') + torn);
      const file = await open(path);
      const taken = (await spreadLines(file, count).finally(() => file.close())).map((line) => lines.indexOf(line));
      expect(taken).toEqual([...lines.keys()].filter((index) => taken.includes(index)));
      expect(taken.length).toBeLessThanOrEqual(count);
      if (lines.length > 0) expect([taken[0], taken.at(-1)]).toEqual([0, lines.length - 1]);
    },
  );
  await fc.assert(check, { seed: 1, numRuns: 60 });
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
  const stagesUnder = (rl) => stagesOf(lines, stagesInFormat1(lines, { domains: { sums: {}, 'sums-low': {} }, rl }));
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
  expect(clip('😀'.repeat(3000))).toBe('😀'.repeat(3000));
  expect(clip(`a${'😀'.repeat(4999)}`)).toMatch(/^a😀{1499}\n\[… 2,000 more characters in the log …\]\n😀{1500}$/u);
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
    return { stage: 'rl-x', domain: 'x', task: 'a "task"', size: 2, attempts };
  };
  const [first, unheard] = await withScorepads(directory, [group('a', 'b'), group('e', 'f')]);
  expect(first.scorepad.candidates).toEqual([
    { text: 'a', winRate: 1, tooLong: false, scores: [8], total: 8 },
    { text: 'b', winRate: 0, tooLong: false, scores: [3], total: 3 },
  ]);
  expect(unheard.scorepad).toBeUndefined();
});
