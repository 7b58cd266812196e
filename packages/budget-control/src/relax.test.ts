import fc from 'fast-check';
import { expect, it } from 'vitest';
import { applyBudget, isOverBudget, relaxBudgets } from './index.ts';

const attempt = (used, correct, budget = 10, multiplier = 1) => ({
  used,
  correct,
  reward: Number(correct),
  budget,
  multiplier,
});
const rewardsOf = (...groups) => relaxBudgets(groups).map((group) => group.map(applyBudget));

it('leaves a budget alone where it favours the shorter of the right answers', () => {
  expect(rewardsOf([attempt(10, true), attempt(11, true), attempt(30, false)])).toEqual([[1, -1, -1]]);
  expect(rewardsOf([attempt(5, false), attempt(11, false)])).toEqual([[0, -1]]);
});

it('does not let a short wrong answer beat every right one', () => {
  expect(rewardsOf([attempt(2, false), attempt(20, true), attempt(20, true)])).toEqual([[0, 1, 1]]);
  expect(rewardsOf([attempt(2, false), attempt(20, true), attempt(21, true)])).toEqual([[0, 1, -1]]);
  expect(rewardsOf([attempt(0, false, 0), attempt(3, true, 0)])).toEqual([[0, 1]]);
});

it('penalizes at most half of the right answers, never to the gain of a wrong one, and only ever loosens', () => {
  const group = fc
    .tuple(fc.integer({ min: 1, max: 30 }), fc.array(fc.tuple(fc.nat(60), fc.boolean()), { maxLength: 8 }))
    .map(([budget, attempts]) => attempts.map(([used, correct]) => attempt(used, correct, budget, 0.7)));
  const property = fc.property(fc.array(group, { maxLength: 6 }), (groups) => {
    const relaxed = relaxBudgets(groups);
    const correct = relaxed.flat().filter(({ correct }) => correct);
    expect(correct.filter(isOverBudget).length).toBeLessThanOrEqual(correct.length / 2);
    for (const own of relaxed) {
      expect(own.every(({ multiplier }) => multiplier >= 0.7)).toBe(true);
      if (!own.some((each) => each.correct && isOverBudget(each))) continue;
      const total = own.reduce((sum, each) => sum + applyBudget(each), 0);
      expect(own.filter((each) => !each.correct && applyBudget(each) > total / own.length)).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
