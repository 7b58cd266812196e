import { at } from '@temperkit/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DEFAULT_TRUST_REGION, type PolicyInput, policyGradient, policyObjective, policyStatistics } from './policy.ts';

const between = (min: number, max: number) => fc.integer({ min: min * 1000, max: max * 1000 }).map((n) => n / 1000);
const tokens = fc.array(fc.record({ logprob: between(-8, 0), drift: between(-2, 2), advantage: between(-2, 2) }), {
  minLength: 1,
});

function inputOf(list: { logprob: number; drift: number; advantage: number }[], logRatioPenalty = 0.01) {
  return {
    logprobs: list.map(({ logprob }) => logprob),
    samplerLogprobs: list.map(({ logprob, drift }) => logprob - drift),
    advantages: list.map(({ advantage }) => advantage),
    ratioBounds: [0.5, 2],
    logRatioPenalty,
  } satisfies PolicyInput;
}

describe('policyGradient', () => {
  it('matches finite differences of the objective', () => {
    const step = 1e-6;
    const property = fc.property(tokens, between(0, 1), (list, penalty) => {
      const input = inputOf(list, penalty);
      for (const [i, slope] of policyGradient(input).entries()) {
        const nudged = (by: number) =>
          policyObjective({ ...input, logprobs: input.logprobs.with(i, at(input.logprobs, i) + by) });
        expect(slope).toBeCloseTo((nudged(step) - nudged(-step)) / (2 * step), 5);
      }
    });
    fc.assert(property, { seed: 1 });
  });

  it('is the advantage itself before any update', () => {
    const property = fc.property(tokens, (list) => {
      const input = inputOf(list.map((token) => ({ ...token, drift: 0 })));
      expect(policyGradient(input)).toEqual(Float32Array.from(input.advantages));
    });
    fc.assert(property, { seed: 2 });
  });

  it('returns the same values for a split batch', () => {
    const property = fc.property(tokens, tokens, (a, b) => {
      const parts = [...policyGradient(inputOf(a)), ...policyGradient(inputOf(b))];
      expect([...policyGradient(inputOf([...a, ...b]))]).toEqual(parts);
    });
    fc.assert(property, { seed: 3 });
  });

  it.each([1, -1])('keeps only the penalty beyond either bound, at advantage %d', (advantage) => {
    const input = inputOf(
      [1, -1, 1000].map((drift) => ({ logprob: -1, drift, advantage })),
      0.25,
    );
    expect([...policyGradient(input)]).toEqual([-0.5, 0.5, -500]);
  });

  it('counts a ratio on a bound as inside', () => {
    const input = inputOf([{ logprob: -1, drift: 0, advantage: 3 }]);
    expect([...policyGradient({ ...input, ratioBounds: [1, 1] })]).toEqual([3]);
  });

  it('does not hide a NaN behind the mask', () => {
    expect(policyGradient(inputOf([{ logprob: Number.NaN, drift: 0, advantage: 1 }], 0))[0]).toBeNaN();
  });

  it('refuses ragged arrays and senseless settings', () => {
    const input = inputOf([{ logprob: -1, drift: 0, advantage: 1 }]);
    expect(() => policyGradient({ ...input, advantages: [1, 2] })).toThrow('advantages has 2');
    expect(() => policyGradient({ ...input, ratioBounds: [0.2, 0.28] })).toThrow('must contain 1');
    expect(() => policyGradient({ ...input, logRatioPenalty: -1 })).toThrow('logRatioPenalty is -1');
  });
});

describe('policyStatistics', () => {
  it('weighs tokens, not rows', () => {
    const rows = [
      { ...DEFAULT_TRUST_REGION, logprobs: [-3], samplerLogprobs: [-1] },
      { ...DEFAULT_TRUST_REGION, logprobs: [-1, -1, -1], samplerLogprobs: [-1, -1.5, -1.5] },
    ];
    expect(policyStatistics(rows)).toEqual({ tokens: 4, maskedShare: 0.25, meanLogRatio: -0.25, maxLogRatio: 2 });
    expect(policyStatistics([])).toEqual({ tokens: 0, maskedShare: 0, meanLogRatio: 0, maxLogRatio: 0 });
  });
});
