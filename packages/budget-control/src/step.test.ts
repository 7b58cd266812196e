import fc from 'fast-check';
import { expect, it } from 'vitest';
import { applyBudgets, isOverBudget } from './index.ts';

const attempt = (used, correct, budget = 10, multiplier = 1) => ({
  used,
  correct,
  reward: Number(correct),
  budget,
  multiplier,
});
const rewardsOf = (...groups) => applyBudgets(groups).map((group) => group.map(({ budgetedReward }) => budgetedReward));

it('leaves a budget alone where it favours the shorter of the right answers', () => {
  expect(rewardsOf([attempt(10, true), attempt(11, true), attempt(30, false)])).toEqual([[1, -1, -1]]);
  expect(rewardsOf([attempt(5, false), attempt(11, false)])).toEqual([[0, -1]]);
});

it('does not let a short wrong answer beat every right one', () => {
  expect(rewardsOf([attempt(2, false), attempt(20, true), attempt(20, true)])).toEqual([[0, 1, 1]]);
  expect(rewardsOf([attempt(2, false), attempt(20, true), attempt(21, true)])).toEqual([[-1, 1, -1]]);
  expect(rewardsOf([attempt(0, false, 0), attempt(3, true, 0)])).toEqual([[0, 1]]);
});

it('does not reward an overrun because the attempts that fit were wrong, and loosens a group in which none fits', () => {
  const easy = [attempt(5, true), attempt(5, true)];
  const [, tried, unmet] = rewardsOf(
    easy,
    [attempt(5, false), attempt(20, true)],
    [attempt(15, false), attempt(20, true)],
  );
  expect(tried).toEqual([-1, -1]);
  expect(unmet).toEqual([-1, 1]);
});

it('makes failing no better than running over in any group of the step, and keeps partial credit in order', () => {
  const partly = { ...attempt(2, false), reward: 0.25 };
  const groups = [
    [attempt(5, true), attempt(20, true)],
    [attempt(5, true), attempt(2, false), partly],
  ];
  expect(rewardsOf(...groups)).toEqual([
    [1, -1],
    [1, -1, -0.75],
  ]);
});

it('penalizes at most half of the right answers, never to below a wrong one, and only ever loosens', () => {
  const group = fc
    .tuple(fc.integer({ min: 1, max: 30 }), fc.array(fc.tuple(fc.nat(60), fc.boolean()), { maxLength: 8 }))
    .map(([budget, attempts]) => attempts.map(([used, correct]) => attempt(used, correct, budget, 0.7)));
  const property = fc.property(fc.array(group, { maxLength: 6 }), (groups) => {
    const relaxed = applyBudgets(groups);
    const correct = relaxed.flat().filter(({ correct }) => correct);
    expect(correct.filter(isOverBudget).length).toBeLessThanOrEqual(correct.length / 2);
    expect(relaxed.flat().every(({ multiplier }) => multiplier >= 0.7)).toBe(true);
    const least = Math.min(...correct.map(({ budgetedReward }) => budgetedReward));
    expect(relaxed.flat().filter((each) => !each.correct && each.budgetedReward > least)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
