import { createRandom, EFFORTS } from '@temperkit/core';
import { expect, it } from 'vitest';
import { drawEffort, routeTeacher, type Specialty } from './routing.ts';

const teachers: (Specialty & { name: string })[] = [
  { name: 'general' },
  { name: 'brief', effort: 'low' },
  { name: 'sums', domain: 'sums', effort: null },
  { name: 'careful sums', domain: 'sums', effort: 'max' },
];

it.each([
  ['sums', 'max', 'careful sums'],
  ['sums', 'low', 'sums'],
  ['code', 'low', 'brief'],
  ['code', null, 'general'],
] as const)('routes %s at %s effort to "%s", in any order', (domain, effort, name) => {
  expect(routeTeacher(teachers, { domain, effort }).name).toBe(name);
  expect(routeTeacher(teachers.toReversed(), { domain, effort }).name).toBe(name);
});

it('refuses a gap and a tie', () => {
  const wanted = { domain: 'code', effort: 'high' } as const;
  expect(() => routeTeacher(teachers.slice(1), wanted)).toThrow('No teacher covers domain "code" at high effort');
  expect(() => routeTeacher([...teachers, { name: 'twin' }], wanted)).toThrow('Two teachers');
});

it('draws efforts uniformly', () => {
  const random = createRandom(1);
  const draws = Array.from({ length: 6000 }, () => drawEffort(EFFORTS, random));
  for (const effort of EFFORTS) expect(draws.filter((drawn) => drawn === effort).length / 6000).toBeCloseTo(1 / 3, 1);
  expect(() => drawEffort([], random)).toThrow('no effort');
});
