import { createRandom } from '@temperkit/core';
import { misfit } from '@temperkit/core/testing';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isAccepted, residual } from './accept.ts';
import { acceptanceRate, sampleFrom, samplingDistribution, verifyDraft, verifyRound } from './index.ts';

const p = [0.5, 0.3, 0.2];
const q = [0.2, 0.2, 0.6];
const script =
  (...draws: number[]) =>
  () =>
    draws.shift();
const row = fc
  .array(fc.nat(5), { minLength: 4, maxLength: 4 })
  .filter((weights) => weights.some(Boolean))
  .map((weights) => weights.map((weight) => weight / weights.reduce((a, b) => a + b)));

describe('verifyDraft', () => {
  it('accepts 0.6 of a draft, and emits the distribution of the target', () => {
    expect(acceptanceRate(p, q)).toBeCloseTo(0.6, 12);
    const random = createRandom(1);
    const rounds = Array.from({ length: 10_000 }, () =>
      verifyDraft({ tokens: [sampleFrom(q, random())], draft: [q], target: [p, p], random }),
    );
    expect(rounds.filter((tokens) => tokens.length === 2).length / rounds.length).toBeCloseTo(0.6, 1.5);
    const firsts = rounds.map(([first]) => `${first}`);
    expect(misfit(firsts, new Map(p.map((mass, id) => [`${id}`, mass])))).toBeLessThan(1);
  });

  it('yields exactly the target, summed over every draft and draw', () => {
    const property = fc.property(row, row, (p, q) => {
      const left = Array.from(residual(p, q));
      const total = left.reduce((a, b) => a + b);
      const draws = Array.from({ length: 2000 }, (_, i) => (i + 0.5) / 2000);
      const kept = q.map((mass, id) => (mass * draws.filter((draw) => isAccepted(id, p, q, draw)).length) / 2000);
      const rejected = 1 - acceptanceRate(p, q);
      return p.every((mass, id) => Math.abs(kept[id] + (rejected * left[id]) / total - mass) < 1e-3);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it('drops all after the first rejection, and adds a token when there is none', () => {
    const input = { tokens: [0, 2, 1], draft: [q, q, q], target: [p, p, p, [0, 0, 1]] };
    expect(verifyDraft({ ...input, random: script(0.99, 0.34, 0.74) })).toEqual([0, 0]);
    expect(verifyDraft({ ...input, random: script(0.99, 0.34, 0.76) })).toEqual([0, 1]);
    expect(verifyDraft({ ...input, random: script(0.99, 0.33, 0.99, 0) })).toEqual([0, 2, 1, 2]);
    expect(verifyDraft({ tokens: [], draft: [], target: [p], random: script(0.6) })).toEqual([1]);
  });

  it.each([0, 1 - 2 ** -53])('never emits an impossible token, even at a draw of %d', (draw) => {
    const target = [Float32Array.of(0, 1, 0), p];
    expect(verifyDraft({ tokens: Int32Array.of(0), draft: [q], target, random: () => draw })).toEqual([1]);
  });

  it('draws from the target when rounding leaves no residual', () => {
    const target = [
      [0.5, 0.4999],
      [1, 0],
    ];
    expect(verifyDraft({ tokens: [1], draft: [[0.5, 0.5]], target, random: script(0.99999, 0.7) })).toEqual([1]);
  });

  it.each([
    [{ target: [p] }, 'need 1 draft rows and 2 target rows, but there are 1 and 1'],
    [{ tokens: [3] }, 'tokens[0] is 3'],
    [{ draft: [[0.5, 0.5]] }, 'draft[0] has 2 values, but the vocabulary has 3'],
    [{ draft: [[0, 0.5, 0.5]] }, 'gives its token, 0, probability 0'],
    [{ target: [p, p.map(Math.log)] }, 'Give probabilities, not logits'],
    [{ target: [[1, 2, 3], p] }, 'target[0] sums to 6'],
    [{ draft: [[Number.NaN, 0, 1]] }, 'draft[0] holds NaN'],
  ])('refuses %j', (change, message) => {
    expect(() => verifyDraft({ tokens: [0], draft: [q], target: [p, p], random: () => 0, ...change })).toThrow(message);
  });
});

describe('samplingDistribution', () => {
  const close = (values: number[]) => values.map((value) => expect.closeTo(value, 12));

  it('applies the temperature, then top-p', () => {
    expect([...samplingDistribution([0, Math.log(3)], { temperature: 0.5 })]).toEqual(close([0.1, 0.9]));
    const logits = [0.15, 0.5, 0.05, 0.3].map(Math.log);
    expect([...samplingDistribution(logits, { topP: 0.75 })]).toEqual(close([0, 0.625, 0, 0.375]));
    expect([...samplingDistribution(logits, { topP: 0.65, temperature: 0.5 })]).toEqual([0, 1, 0, 0]);
  });

  it('gives ties to the lower id, and survives extremes', () => {
    expect([...samplingDistribution([1, 2, 2], { temperature: 0 })]).toEqual([0, 1, 0]);
    expect([...samplingDistribution([2, 2, 2], { topP: 1e-20 })]).toEqual([1, 0, 0]);
    expect([...samplingDistribution([-Infinity, 1e30, 0], { temperature: 1e-300 })]).toEqual([0, 1, 0]);
  });

  it('refuses logits that are no numbers', () => {
    expect(() => samplingDistribution([0, Number.NaN], { temperature: 0 })).toThrow('token 1 is NaN');
    expect(() => samplingDistribution([-Infinity])).toThrow('no token can be drawn');
  });
});

describe('verifyRound', () => {
  const logits = [
    [0, Math.log(3)],
    [9, 0],
    [0, 9],
  ];

  it("reports the target's log-probability at the temperature, whatever top-p is", () => {
    const round = verifyRound({
      proposal: { tokens: [1, 1] },
      logits,
      temperature: 0.5,
      topP: 0.5,
      seed: 1,
      position: 1,
    });
    expect(round).toEqual({ tokens: [1, 0], logprobs: [expect.closeTo(-0.10536, 5), expect.closeTo(0, 5)] });
  });

  it('refuses too few rows', () => {
    expect(() => verifyRound({ proposal: { tokens: [1, 1, 1] }, logits, seed: 1, position: 1 })).toThrow('need 4 rows');
  });
});
