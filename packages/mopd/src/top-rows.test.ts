import { expect, it } from 'vitest';
import { topTokenRows } from './index.ts';

const span = { tokens: [1, 2, 3, 4], mask: [0, 1, 0, 1] };
const choices = (...pairs) => pairs.map(([token, probability]) => ({ token, logprob: Math.log(probability) }));

it("weighs each of the teacher's tokens by its share of them, sampled or not", () => {
  const top = [choices([2, 0.6], [7, 0.2]), choices([9, 0.5])];
  const rows = topTokenRows(span, { top, temperature: 0.9 });
  expect(rows.map(({ tokens, mask, objective }) => [tokens, mask, [...objective.weights]])).toEqual([
    [span.tokens, span.mask, [0.75, 0]],
    [[1, 7], [0, 1], [expect.closeTo(0.25)]],
    [[1, 2, 3, 9], [0, 0, 0, 1], [1]],
  ]);
  expect(rows.map(({ temperature }) => temperature)).toEqual([0.9, 0.9, 0.9]);
});

it('refuses a list for too few positions', () => {
  expect(() => topTokenRows(span, { top: [[]], temperature: 1 })).toThrow(/top/);
});
