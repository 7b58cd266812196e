import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { applyBudget, estimateBudget, isOverBudget, tokensUsed } from './budget.ts';

describe('applyBudget', () => {
  it.each([
    [1, 15, 1],
    [1, 16, -1],
    [null, 15, null],
    [null, 16, -1],
  ])('turns %s at %d tokens of 1.5 × 10 into %s', (reward, used, expected) => {
    expect(applyBudget({ reward, used, budget: 10, multiplier: 1.5 })).toBe(expected);
  });

  it('puts the edge where exact arithmetic does', () => {
    expect(isOverBudget({ used: 115, budget: 100, multiplier: 1.15 })).toBe(false);
    const property = fc.property(fc.nat(1000), fc.nat(2000), (percent, hundreds) => {
      const limit = { budget: hundreds * 100, multiplier: percent / 100 };
      expect(isOverBudget({ ...limit, used: percent * hundreds })).toBe(false);
      expect(isOverBudget({ ...limit, used: percent * hundreds + 1 })).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it('lifts the limit at an infinite multiplier, even for a budget of 0', () => {
    expect(applyBudget({ reward: 1, used: 99, budget: 0, multiplier: Number.POSITIVE_INFINITY })).toBe(1);
  });

  it('refuses a budget that would let everything through', () => {
    expect(() => applyBudget({ reward: 1, used: 9, budget: Number.NaN, multiplier: 1 })).toThrow('budget NaN');
  });
});

it('counts thinking alone, or all output', () => {
  const counts = { thinking: 1, response: 20, toolArguments: 300 };
  expect([tokensUsed(counts, 'thinking'), tokensUsed(counts, 'output')]).toEqual([1, 321]);
});

it('estimates the median of correct samples, or of all when none is correct', () => {
  const samples = (correct: boolean, ...lengths: number[]) => lengths.map((used) => ({ used, correct }));
  expect(estimateBudget([...samples(true, 100, 9, 20), ...samples(false, 1, 2)])).toBe(20);
  expect(estimateBudget(samples(false, 100, 9, 20, 11))).toBe(15.5);
  expect(() => estimateBudget([])).toThrow('no samples');
});
