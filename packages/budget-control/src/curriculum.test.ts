import fc from 'fast-check';
import { expect, it } from 'vitest';
import { advanceCurriculum, overBudgetShare, startCurriculum } from './curriculum.ts';

const options = { start: 4, target: 1, steps: 2 };

function multipliers(shares: number[], settings = options): number[] {
  let curriculum = startCurriculum(settings);
  return shares.map((share) => {
    curriculum = advanceCurriculum(curriculum, share);
    return curriculum.multiplier;
  });
}

it('anneals by equal factors and stays at the target', () => {
  expect(startCurriculum(options).multiplier).toBe(4);
  expect(multipliers([0, 0.5, 0])).toEqual([2, 1, 1]);
  expect(startCurriculum({ ...options, steps: 0 }).multiplier).toBe(1);
});

it('waits while too many groups are wholly over budget', () => {
  expect(multipliers([0, 0.75, 0.6, 0.25])).toEqual([2, 2, 2, 1]);
});

it('goes back while no group can learn, but never past the start', () => {
  expect(multipliers([0, 0, 1, 1, 1, 0])).toEqual([2, 1, 2, 4, 4, 2]);
});

it('does not wait to loosen a budget', () => {
  expect(multipliers([1, 1], { start: 1, target: 4, steps: 2 })).toEqual([2, 4]);
});

it('goes on from JSON as if it had never stopped', () => {
  const property = fc.property(fc.array(fc.constantFrom(0, 0.25, 0.75, 1), { maxLength: 30 }), (shares) => {
    const start = startCurriculum({ start: 3, target: 0.4, steps: 7 });
    const resumed = shares.reduce((state, share) => advanceCurriculum(JSON.parse(JSON.stringify(state)), share), start);
    expect(resumed).toEqual(shares.reduce((state, share) => advanceCurriculum(state, share), start));
  });
  fc.assert(property, { seed: 1 });
});

it('counts a group only when every attempt is over', () => {
  const group = (...lengths: number[]) => lengths.map((used) => ({ used, budget: 10, multiplier: 1 }));
  expect(overBudgetShare([group(11, 12), group(10, 50), group()])).toBe(0.5);
  expect(overBudgetShare([])).toBe(0);
});

it('refuses senseless settings', () => {
  expect(() => startCurriculum({ ...options, target: 0 })).toThrow('above 0');
  expect(() => startCurriculum({ ...options, steps: 1.5 })).toThrow('steps is 1.5');
  expect(() => startCurriculum({ ...options, maxOverBudgetShare: 50 })).toThrow('from 0 to 1');
  expect(() => advanceCurriculum(startCurriculum(options), Number.NaN)).toThrow('share is NaN');
});
