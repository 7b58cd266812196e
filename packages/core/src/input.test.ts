import fc from 'fast-check';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { InputError } from './errors.ts';
import { issuesOf, parseInput } from './input.ts';

it('writes a path as zod does', () => {
  const key = fc.oneof(fc.nat(), fc.string({ minLength: 1 }), fc.constantFrom('name', Symbol('tag')));
  const isAlike = (path) => issuesOf({ issues: [{ path, message: 'bad' }] }) === `${z.core.toDotPath(path)}: bad`;
  fc.assert(fc.property(fc.array(key, { minLength: 1 }), isAlike), { seed: 1 });
});

it("gives a schema's output, or names the first three issues", () => {
  const schema = z.array(z.int('not whole')).default([7]);
  expect(parseInput(schema, undefined, 'Sizes')).toEqual([7]);
  expect(() => parseInput(schema, [1, 'a', 'b', 'c', 'd'], 'Sizes')).toThrow(
    new InputError('Sizes: [1]: not whole; [2]: not whole; [3]: not whole.'),
  );
});
