import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bundleByPrompt, supervisedRows } from '../shared/supervised.ts';

it('trains every row once an epoch, keeps a prompt in one batch, and needs no state to resume', async () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 1, maxLength: 12 });
  const property = fc.asyncProperty(
    sizes,
    fc.integer({ min: 1, max: 8 }),
    fc.nat(),
    async (copies, batchSize, seed) => {
      const spans = copies.flatMap((count, prompt) =>
        Array.from({ length: count }, (_, reply) => ({ tokens: [prompt, reply], mask: [0, 1] })),
      );
      const start = () => supervisedRows(bundleByPrompt(spans), batchSize, seed);
      const source = start();
      const steps = Math.ceil(spans.length / batchSize);
      for (const epoch of [0, 1]) {
        const batches: number[][][] = [];
        for (let step = epoch * steps; step < (epoch + 1) * steps; step++) {
          const batch = await source.next(step);
          expect(await start().next(step)).toEqual(batch);
          expect(batch.rows.length).toBeLessThan(2 * batchSize);
          batches.push(batch.rows.map((row) => Array.from(row.tokens)));
        }
        expect(batches.flat().sort()).toEqual(spans.map(({ tokens }) => tokens).sort());
        for (const [prompt, count] of copies.entries()) {
          if (count <= batchSize)
            expect(batches.filter((rows) => rows.some(([first]) => first === prompt))).toHaveLength(1);
        }
      }
    },
  );
  await fc.assert(property, { seed: 1 });
});
