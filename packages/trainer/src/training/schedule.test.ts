import { expect, it } from 'vitest';
import { learningRateAt } from './schedule.ts';

it.each([
  ['constant', [4, 8, 8, 8, 8]],
  ['linear', [4, 8, 6, 4, 2]],
  ['cosine', [4, 8, 4 + 2 * Math.SQRT2, 4, 4 - 2 * Math.SQRT2]],
] as const)('a %s schedule warms up, and wastes no step at rate 0', (schedule, expected) => {
  const rates = expected.map((_, step) => learningRateAt({ learningRate: 8, schedule, warmupSteps: 1 }, step, 5));
  expect(rates).toEqual(expected.map((rate) => expect.closeTo(rate, 10)));
});
