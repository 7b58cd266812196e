import { createRandom, deriveSeed } from '@temperkit/core';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { sparsePairs } from './bracket.ts';
import { tournament } from './tournament.ts';

const group = (...lengths) => lengths.map((length, index) => ({ text: String(index), length }));
const byText = async (a, b) => (Number(a.text) > Number(b.text) ? 'a' : 'b');
const sum = (values) => values.reduce((total, value) => total + value, 0);

describe('tournament', () => {
  it('plays every pair in both orders', async () => {
    const compare = vi.fn(byText);
    expect(await tournament({ candidates: group(1, 1, 1), compare })).toMatchObject({
      rewards: [0, 0.5, 1],
      flipRate: 0,
    });
    expect(compare.mock.calls.map(([a, b]) => a.text + b.text).sort()).toEqual(['01', '02', '10', '12', '20', '21']);
  });

  it.each([
    ['always picks the first', async () => 'a', 1],
    ['always ties', async () => 'tie', 0],
    ['has a winner in one order only', async (a, b) => (a.text < b.text ? 'a' : 'tie'), 1],
  ])('gives everyone ½ under a judge that %s', async (_, compare, flipRate) => {
    expect(await tournament({ candidates: group(1, 2, 3), compare })).toMatchObject({
      rewards: [0.5, 0.5, 0.5],
      flipRate,
    });
  });

  it('decides by length without a comparison, and of two that are too long prefers the shorter', async () => {
    const compare = vi.fn(byText);
    const { rewards } = await tournament({ candidates: group(115, 116, 200, 200), compare, maxLength: 1.15 * 100 });
    expect(rewards).toEqual([1, 2 / 3, 1 / 6, 1 / 6]);
    expect(compare).not.toHaveBeenCalled();
  });

  it('leaves out a match that fails in either order', async () => {
    const compare = (a, b) => {
      if (a.text === '2') throw new Error('down');
      return byText(a, b);
    };
    const { rewards, matches } = await tournament({ candidates: group(1, 1, 1), compare });
    expect(rewards).toEqual([0, 1, null]);
    expect(matches[1]).toEqual({ a: 0, b: 2, outcome: 'failed', error: 'down' });
  });

  it('counts no verdict that it does not know, and has no reward for a group of one', async () => {
    const { rewards, matches } = await tournament({ candidates: group(1, 1), compare: async () => 'A' });
    expect(rewards).toEqual([null, null]);
    expect(matches[0].error).toBe('compare returned "A", not "a", "b" or "tie".');
    expect(await tournament({ candidates: group(1), compare: byText })).toEqual({
      rewards: [null],
      matches: [],
      flipRate: null,
    });
    expect((await tournament({ candidates: [], compare: byText })).rewards).toEqual([]);
  });

  it('names a bad length, and rejects on abort', async () => {
    await expect(tournament({ candidates: group(1, Number.NaN), compare: byText })).rejects.toThrow(
      'candidates[1].length',
    );
    const signal = AbortSignal.abort(new Error('stop'));
    await expect(tournament({ candidates: group(1, 1), compare: byText, signal })).rejects.toThrow('stop');
  });

  it('averages ½ and ranks all who fit above all who do not, under any judge and either bracket', async () => {
    const lengths = fc.array(fc.nat(20), { minLength: 2, maxLength: 14 });
    const property = fc.asyncProperty(
      lengths,
      fc.constantFrom('full', 'sparse'),
      fc.nat(),
      async (all, bracket, seed) => {
        const compare = async (a, b) => ['a', 'b', 'tie'][deriveSeed(seed, a.text, b.text) % 3];
        const { rewards } = await tournament({ candidates: group(...all), compare, maxLength: 15, bracket, seed });
        expect(sum(rewards) / all.length).toBeCloseTo(0.5, 12);
        const worstWithin = Math.min(...rewards.filter((_, i) => all[i] <= 15));
        expect(worstWithin).toBeGreaterThan(Math.max(...rewards.filter((_, i) => all[i] > 15)));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

describe('the sparse bracket', () => {
  it('has at most K log₂ K matches, none repeated, and as many for each player', () => {
    for (let size = 2; size <= 70; size++) {
      const players = [...Array(size).keys()];
      const pairs = sparsePairs(players, createRandom(size));
      expect(pairs.length).toBeLessThanOrEqual(size * Math.log2(size));
      expect(new Set(pairs.map((pair) => pair.toSorted().join())).size).toBe(pairs.length);
      const played = players.map((player) => pairs.filter((pair) => pair.includes(player)).length);
      expect(new Set(played)).toEqual(new Set([(2 * pairs.length) / size]));
    }
  });

  it("estimates the full bracket's win rates without bias", async () => {
    const candidates = group(...Array(12).fill(1));
    const draws = await Promise.all(
      Array.from({ length: 100 }, (_, seed) => tournament({ candidates, compare: byText, bracket: 'sparse', seed })),
    );
    expect(draws[0].matches).toHaveLength(36);
    for (const player of candidates.keys()) {
      expect(sum(draws.map(({ rewards }) => rewards[player])) / draws.length).toBeCloseTo(player / 11, 1);
    }
  });
});
