import { expect, it } from 'vitest';
import { policyRow, sftRow } from './rows.ts';

const span = { tokens: [5, 7, 9, 8, 0], mask: [0, 1, 0, 1, 1], logprobs: [-1, -2, -3] };

it('weighs every masked token of an SFT row, an end token with id 0 included', () => {
  const { tokens, mask } = span;
  expect(sftRow(span)).toEqual({
    tokens,
    mask,
    temperature: 1,
    objective: { kind: 'weights', weights: [1, 1, 1], supervised: true },
  });
});

it("gives each sampled token the attempt's advantage, and keeps the sampling temperature", () => {
  const { temperature, objective } = policyRow(span, { advantage: -0.5, temperature: 0.7, logRatioPenalty: 0 });
  expect(temperature).toBe(0.7);
  expect(objective).toEqual({
    kind: 'policy',
    samplerLogprobs: [-1, -2, -3],
    advantages: [-0.5, -0.5, -0.5],
    ratioBounds: [0.5, 2],
    logRatioPenalty: 0,
  });
});

it('refuses a span whose parts do not line up', () => {
  const options = { advantage: 1, temperature: 1 };
  expect(() => policyRow({ ...span, logprobs: [-1] }, options)).toThrow('logprobs has 1');
  expect(() => policyRow(span, { ...options, advantage: Number.NaN })).toThrow('advantage is NaN');
  expect(() => sftRow({ tokens: [1, 2], mask: [1, 1] })).toThrow('first token');
});
