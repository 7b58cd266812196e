import { mean } from '@temperkit/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ADVANTAGE_RULES } from './advantage-rules.ts';

const reward = fc.double({ min: -100, max: 100, noNaN: true });

describe.each(Object.entries(ADVANTAGE_RULES))('%s', (_, rule) => {
  it('returns exactly 0 for equal rewards, and for a group of one', () => {
    expect(rule([null, 0.3])).toEqual([null, 0]);
    const property = fc.property(reward, fc.integer({ min: 0, max: 64 }), (value, size) => {
      expect(rule(new Array(size).fill(value))).toEqual(new Array(size).fill(0));
    });
    fc.assert(property, { seed: 1 });
  });

  it('leaves an ungraded attempt out', () => {
    const property = fc.property(fc.array(reward), fc.nat(10), (rewards: (number | null)[], index) => {
      expect(rule(rewards.toSpliced(index, 0, null))).toEqual(rule(rewards).toSpliced(index, 0, null));
    });
    fc.assert(property, { seed: 2 });
  });
});

it('grpo divides by the sample deviation plus 1e-4', () => {
  expect(ADVANTAGE_RULES.grpo([1, 3, 5])).toEqual([-2 / 2.0001, 0, 2 / 2.0001].map((a) => expect.closeTo(a, 12)));
});

it('rloo subtracts the mean of the others', () => {
  const property = fc.property(fc.array(reward, { minLength: 2 }), (rewards) => {
    const expected = rewards.map((value, i) => expect.closeTo(value - mean(rewards.toSpliced(i, 1)), 9));
    expect(ADVANTAGE_RULES.rloo(rewards)).toEqual(expected);
  });
  fc.assert(property, { seed: 3 });
});
