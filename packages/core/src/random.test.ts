import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createRandom, deriveSeed, randomInt, randomNormal, shuffled, uniformAt } from './random.ts';

const DRAWS = 12_000;
const draw = <T>(next: (index: number) => T): T[] => Array.from({ length: DRAWS }, (_, index) => next(index));
const mean = (values: number[]): number => values.reduce((sum, value) => sum + value) / values.length;

/** Pearson's test that six outcomes are equally likely. With five degrees of freedom, 20.5 is the 0.999 quantile. */
function expectFairDie(outcomes: unknown[]): void {
  const counts = [...new Set(outcomes)].map((face) => outcomes.filter((outcome) => outcome === face).length);
  const expected = outcomes.length / 6;
  expect(counts).toHaveLength(6);
  expect(counts.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0)).toBeLessThan(20.5);
}

it('derives different seeds from different parts, orders and types', () => {
  const parts = [
    [],
    [0],
    [0, 0],
    [1, 2],
    [2, 1],
    ['1'],
    [1],
    [-1],
    [1.5],
    [2 ** 32 + 1],
    ['ab', 'c'],
    ['a', 'bc'],
    [''],
  ];
  const seeds = [...parts.map((list) => deriveSeed(...list)), ...draw((i) => deriveSeed('step', i >> 4, i & 15))];
  expect(new Set(seeds).size).toBe(seeds.length);
  expect(seeds.every((seed) => Number.isSafeInteger(seed) && seed >= 0)).toBe(true);
});

it('reaches any position of a stream without drawing those before it', () => {
  const property = fc.property(fc.maxSafeInteger(), fc.nat(50), (seed, position) => {
    const value = Array.from({ length: position + 1 }, createRandom(seed)).at(-1);
    return value === uniformAt(seed, position) && value >= 0 && value < 1;
  });
  fc.assert(property, { seed: 1 });
});

it('is uniform along a stream and across neighbouring seeds', () => {
  const random = createRandom(0);
  const rolls = draw(() => randomInt(random, -2, 3));
  expectFairDie(rolls);
  expect([Math.min(...rolls), Math.max(...rolls)]).toEqual([-2, 3]);
  expectFairDie(draw((seed) => Math.floor(6 * uniformAt(seed, 0))));
});

it('shuffles a copy, into every order equally often', () => {
  const random = createRandom(0);
  const items = Object.freeze(['a', 'b', 'c']);
  expectFairDie(draw(() => shuffled(items, random).join('')));
});

it('draws normals with mean 0 and variance 1', () => {
  const random = createRandom(0);
  const values = draw(() => randomNormal(random));
  expect(mean(values)).toBeCloseTo(0, 1);
  expect(mean(values.map((value) => value ** 2))).toBeCloseTo(1, 1);
});
