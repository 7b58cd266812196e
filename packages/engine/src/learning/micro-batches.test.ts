import fc from 'fast-check';
import { expect, test } from 'vitest';
import { microBatches } from './micro-batches.ts';

const sequence = fc
  .array(fc.nat(2), { minLength: 2, maxLength: 12 })
  .chain((tokens) =>
    fc
      .array(fc.integer({ min: 1, max: tokens.length - 1 }), { maxLength: 4 })
      .map((positions) => ({ tokens, positions, temperature: 1 })),
  );

test('each scored token is predicted once, from exactly its own prefix, and no prefix is fed twice in a batch', () => {
  const property = fc.property(fc.array(sequence, { maxLength: 20 }), fc.integer({ min: 1, max: 60 }), (all, most) => {
    const seen = [];
    for (const batch of microBatches(all, { usual: most / 2, most })) {
      const prefixAt = (row) => (row < 0 ? [] : [...prefixAt(batch.context.parents[row]), batch.tokens[row]]);
      const prefixes = Array.from(batch.tokens, (_, row) => prefixAt(row));
      expect(new Set(prefixes.map(String)).size).toBe(prefixes.length);
      expect([...batch.positions]).toEqual(prefixes.map((prefix) => prefix.length - 1));
      expect(batch.tokens.length <= most || batch.members.length === 1).toBe(true);
      const wanted = batch.members.flatMap((index) =>
        all[index].positions.map((p) => all[index].tokens.slice(0, p + 1)),
      );
      expect(Array.from(batch.outputs, (row, index) => [...prefixes[row], batch.targets[index]])).toEqual(wanted);
      seen.push(...batch.members);
    }
    expect(seen.sort((a, b) => a - b)).toEqual([...all.keys()].filter((index) => all[index].positions.length > 0));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('batches are cut between groups rather than inside one', () => {
  const rows = [1, 2, 3].flatMap((group) =>
    [1, 2, 3, 4].map((attempt) => ({
      tokens: [...Array(10).fill(group), ...Array(6).fill(10 + attempt)],
      positions: [15],
      temperature: 1,
    })),
  );
  expect([...microBatches(rows, { usual: 50, most: 500 })].map((batch) => batch.tokens.length)).toEqual([30, 30, 30]);
  // A group stays whole, though too large, when its prompt would fill much of every batch.
  expect([...microBatches(rows, { usual: 12, most: 500 })].map((batch) => batch.tokens.length)).toEqual([30, 30, 30]);
});
