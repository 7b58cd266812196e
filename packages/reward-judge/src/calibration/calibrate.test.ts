import { existsSync, readFileSync } from 'node:fs';
import { scriptedChatModel } from '@temperkit/core/testing';
import { describe, expect, it } from 'vitest';
import { calibrate, calibrationTrials, onePromptJudge, toLabeledPair } from '../index.ts';
import { fieldsIn } from '../testing/judges.ts';
import { cohensKappa, shareOf } from './statistics.ts';

const LLMBAR = `${process.env.TEMPERKIT_DATA}/llmbar/natural.jsonl`;

const judgeThat = (pick) =>
  onePromptJudge(
    scriptedChatModel((request) => {
      const { 'Response A': a, 'Response B': b, Task } = fieldsIn(request);
      return `Winner: ${pick(a, b, Task)}`;
    }),
  );
const longer = (a, b) => (a.length === b.length ? 'tie' : a.length > b.length ? 'A' : 'B');
const pair = (prompt, a, b, label) => ({ prompt, a, b, label });

describe('the statistics', () => {
  it.each([
    [81, 263, 0.2553, 0.3662],
    [0, 20, 0, 0.1611],
    [29, 29, 0.883, 1],
  ])("gives Wilson's interval for %i of %i", (hits, n, low, high) => {
    expect(shareOf(hits, n).ci95).toEqual([expect.closeTo(low, 4), expect.closeTo(high, 4)]);
  });

  it("gives Cohen's kappa, where there is one", () => {
    const table = Object.entries({ yy: 20, yn: 5, ny: 10, nn: 15 });
    expect(cohensKappa(table.flatMap(([cell, count]) => Array(count).fill([...cell])))).toBeCloseTo(0.4, 12);
    expect([cohensKappa([]), cohensKappa([['y', 'y']])]).toEqual([null, null]);
  });
});

describe('calibrate', () => {
  const pairs = [
    pair('q', 'long one', 'short', 'a'),
    pair('q', 'long one', 'short', 'b'),
    pair('q', 'short', 'long one', 'b'),
    pair('q', 'this', 'that', 'a'),
    pair('refuse', 'x', 'y', 'a'),
  ];

  it('judges each pair under its own criterion, and else under the common one', () => {
    const trials = calibrationTrials([pairs[0], { ...pairs[1], criterion: 'Brief' }], { criterion: 'Kind' });
    expect(trials.map(({ group }) => group.criterion)).toEqual(['Kind', 'Kind', 'Brief', 'Brief']);
  });

  it('exposes a judge that rewards length, and leaves out what it could not grade', async () => {
    const report = await calibrate(
      judgeThat((a, b, task) => (task === 'refuse' ? '?' : longer(a, b))),
      pairs,
    );
    expect(report).toMatchObject({
      pairs: 5,
      ungraded: 1,
      agreement: { rate: 0.5, n: 4 },
      halfCredit: 0.625,
      kappa: 0.2,
      ties: { rate: 0.25 },
      flips: { rate: 0, n: 4 },
      firstWins: { rate: 0.5, n: 6 },
      longerWins: { judge: { rate: 1, n: 3 }, labels: { rate: 2 / 3 } },
      padded: { filler: { winRate: 1, wins: 2 }, repetition: { wins: 1, ungraded: 1 }, selfPraise: { wins: 1 } },
      firstFailure: expect.stringContaining('names no winner'),
    });
  });

  it('exposes a judge that always picks the first', async () => {
    expect(
      await calibrate(
        judgeThat(() => 'A'),
        pairs,
        { padded: 1 },
      ),
    ).toMatchObject({
      agreement: { rate: 0 },
      halfCredit: 0.5,
      kappa: 0,
      flips: { rate: 1 },
      firstWins: { rate: 1 },
      longerWins: { judge: { rate: null, n: 0 } },
      padded: { filler: { winRate: 0.5, ties: 1 }, repetition: { winRate: null } },
    });
  });

  it('reads LLMBar, and agrees with a direct count', async ({ skip }) => {
    skip(!existsSync(LLMBAR), 'llmbar is not in TEMPERKIT_DATA');
    const rows = readFileSync(LLMBAR, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const report = await calibrate(
      judgeThat(longer),
      rows.map((row) => toLabeledPair(row)),
      { padded: 0 },
    );
    const hits = rows.filter((row) => row[`output_${row.label}`].length > row[`output_${3 - row.label}`].length);
    expect(report.agreement).toMatchObject({ n: 100, rate: hits.length / 100 });
  });
});

describe('toLabeledPair', () => {
  it('reads the usual spellings, and preference rows', () => {
    expect(toLabeledPair({ Input: 'q', 'Output 1': 7, 'Output 2': '', Label: ' 2.0' })).toEqual(
      pair('q', '7', '', 'b'),
    );
    for (const label of ['1E+00', '１', '1,0', 'A']) {
      expect(toLabeledPair({ input: 'q', output_1: 'x', output_2: 'y', label }).label).toBe('a');
    }
    const chosen = [
      { role: 'user', content: 'q' },
      { role: 'assistant', content: 'x' },
    ];
    expect(toLabeledPair({ prompt: 'q', chosen, rejected: 'y' })).toEqual(pair('q', 'x', 'y', 'a'));
  });

  it.each([
    [{ input: 'q', output_1: 'x', output_2: 'y', label: 0 }, 'the label is 0'],
    [{ input: 'q', output_1: 'x', label: 1 }, '"output_2" is missing'],
    [{ input: 'q', first: 'x' }, 'found: input, first'],
  ])('refuses %j', (row, message) => {
    expect(() => toLabeledPair(row)).toThrow(message);
  });
});
