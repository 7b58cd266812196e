import { expect, it } from 'vitest';
import { scoreOf, widenedWithin } from './intervals.ts';

const scored = (values, clusterOf = String) =>
  scoreOf(
    values.map((value, i) => ({ cluster: clusterOf(i), value })),
    0,
  ).ci95;
const near = (...ends) => ends.map((end) => expect.closeTo(end, 4));

it('gives the exact binomial interval when all tasks pass, or all fail', () => {
  expect(scored(Array(10).fill(1))).toEqual(near(0.6915, 1));
  expect(scored(Array(100).fill(0))).toEqual(near(0, 0.0362));
  expect(scored(Array(100).fill(1), (i) => String(i % 10))).toEqual(near(0.6915, 1));
});

it('leaves a difference of 0 on every task open in both directions', () => {
  expect(widenedWithin([-1, 1], { mean: 0, ci95: [0, 0], n: 10, clusters: 10 }).ci95).toEqual(near(-0.3085, 0.3085));
});

it('leaves other scores to the bootstrap', () => {
  expect(scored([0, 1])).toEqual([0, 1]);
  expect(scored([5, 5])).toEqual([5, 5]);
});
