import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { chooseToken } from './choose-token.ts';
import { NativeOps } from './native.ts';

const evenDraws = (count: number) => Array.from({ length: count }, (_, i) => (i + 0.5) / count);

function drawAll(logits: Float32Array, choices) {
  const ops = new NativeOps({ threads: 2 });
  onTestFinished(() => ops.close());
  const rows = new Float32Array(choices.flatMap(() => [...logits]));
  return ops.sample(ops.upload(rows, choices.length, logits.length), choices);
}

test.each([
  [{ topP: 0.75 }, [0, 50, 0, 30]],
  [{ topK: 2 }, [0, 50, 0, 30]],
  [{ topK: 9 }, [12, 40, 4, 24]],
  // The first two have 0.8 of the whole, and 0.84 of the top three.
  [{ topK: 3, topP: 0.82 }, [0, 50, 0, 30]],
  [{ allowed: [2, 0] }, [60, 0, 20, 0]],
  [{ allowed: [2, 0, 3], topK: 1 }, [0, 0, 0, 80]],
])('of [.15, .5, .05, .3], %j draws %j, scored over all four', (cut, counts) => {
  const probabilities = [0.15, 0.5, 0.05, 0.3];
  const choices = evenDraws(80).map((draw) => ({ temperature: 1, topP: 1, draw, ...cut }));
  const { ids, logprobs } = drawAll(Float32Array.from(probabilities, Math.log), choices);
  expect(counts.map((_, token) => ids.filter((id) => id === token).length)).toEqual(counts);
  for (const [row, id] of ids.entries()) expect(Math.exp(logprobs[row])).toBeCloseTo(probabilities[id], 6);
});

test('a cut draws from the likeliest token down', () => {
  const logits = Float32Array.from([0.15, 0.5, 0.05, 0.3], Math.log);
  const ids = evenDraws(80).map((draw) => chooseToken(logits, { temperature: 1, topP: 0.75, draw }));
  expect(ids).toEqual([...Array(50).fill(1), ...Array(30).fill(3)]);
});

test('the kernel draws what the reference does, ties and all', () => {
  const logits = fc.array(fc.integer({ min: -40, max: 8 }), { minLength: 12, maxLength: 300 });
  const choice = fc.record({
    temperature: fc.constantFrom(0, 0.5, 1, 3),
    topP: fc.constantFrom(0.013, 0.617, 0.951, 1),
    topK: fc.constantFrom(undefined, 1, 3, 50),
    draw: fc.integer({ min: 0, max: 996 }).map((step) => (step + 0.37) / 997),
    allowed: fc.option(fc.shuffledSubarray([0, 1, 2, 3, 5, 8, 11], { minLength: 1 }), { nil: undefined }),
  });
  fc.assert(
    fc.property(logits, fc.array(choice, { minLength: 1 }), (whole, choices) => {
      const values = Float32Array.from(whole, (value) => value / 2);
      expect([...drawAll(values, choices).ids]).toEqual(choices.map((one) => chooseToken(values, one)));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('logits that are not finite give a NaN, and no crash', () => {
  const choices = [{ topP: 0.5 }, { topP: 1, topK: 2 }].map((cut) => ({ temperature: 1, draw: 0.5, ...cut }));
  expect([...drawAll(Float32Array.of(1, Number.NaN, 2, 0), choices).logprobs]).toEqual([Number.NaN, Number.NaN]);
});
