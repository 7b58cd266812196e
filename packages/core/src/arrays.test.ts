import { expect, it } from 'vitest';
import { at, commonPrefixLength, maskedPositions, sharedLength } from './arrays.ts';

it('at gives falsy values, and throws outside the array', () => {
  expect([at([0], 0), at([null], 0), at(Float32Array.of(1, 2), 1)]).toEqual([0, null, 2]);
  for (const index of [-1, 0.5, 2]) expect(() => at([1, 2], index)).toThrow(RangeError);
});

it('maskedPositions lists the set indices', () => {
  expect(maskedPositions(Uint8Array.of(0, 1, 1, 0, 1))).toEqual([1, 2, 4]);
});

it('commonPrefixLength stops at a difference or at the shorter end', () => {
  const others = [[], [2], [1, 2], [1, 2, 4], [1, 2, 3, 4]];
  expect(others.map((other) => commonPrefixLength(Int32Array.of(1, 2, 3), other))).toEqual([0, 0, 2, 2, 3]);
});

it('sharedLength names every array when they differ', () => {
  expect(sharedLength('f', { a: [1, 2], b: new Float32Array(2) })).toBe(2);
  expect(() => sharedLength('f', { a: [1, 2], b: [1] })).toThrow(/^f: .*a has 2, b has 1/);
});
