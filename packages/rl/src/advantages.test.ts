import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { groupAdvantages } from './advantages.ts';

const reward = fc.double({ min: -100, max: 100, noNaN: true });

describe('groupAdvantages', () => {
  it('leaves an ungraded attempt out of the mean', () => {
    expect(groupAdvantages([1, null, 0.5])).toEqual([0.25, null, -0.25]);
    expect(groupAdvantages([null, null])).toEqual([null, null]);
    expect(groupAdvantages([])).toEqual([]);
  });

  it('returns exactly 0 for equal rewards, and for a group of one', () => {
    expect(groupAdvantages([0.1, 0.1, 0.1])).toEqual([0, 0, 0]);
    const property = fc.property(reward, fc.integer({ min: 1, max: 64 }), (value, size) => {
      expect(groupAdvantages(new Array(size).fill(value))).toEqual(new Array(size).fill(0));
    });
    fc.assert(property, { seed: 1 });
  });

  it('subtracts the mean, and does not divide by the deviation', () => {
    const property = fc.property(fc.array(reward, { minLength: 1 }), (rewards) => {
      const mean = rewards.reduce((a, b) => a + b) / rewards.length;
      expect(groupAdvantages(rewards)).toEqual(rewards.map((value) => expect.closeTo(value - mean, 9)));
    });
    fc.assert(property, { seed: 2 });
  });

  it.each([Number.NaN, Number.POSITIVE_INFINITY])('names a reward of %d', (bad) => {
    expect(() => groupAdvantages([1, bad])).toThrow(`reward 1 is ${bad}`);
  });
});
