import { createRandom, randomNormal } from '@temperkit/core';
import { describe, expect, it } from 'vitest';
import { draftVocabulary, hybridLoss, klLoss, lkLoss, samplingDistribution, stepWeights } from './index.ts';

const hybrid = (input) => hybridLoss({ ...input, meanAcceptance: 0.5 });
const target = [0.5, 0.3, 0.2];
const logits = [0.2, 0.2, 0.6].map(Math.log);

describe.each([
  ['lkLoss', lkLoss],
  ['klLoss', klLoss],
  ['hybridLoss', hybrid],
])('%s', (_, lossOf) => {
  it.each([undefined, draftVocabulary([1, 2, 5, 7], 8)])(
    'matches finite differences with vocabulary %j',
    (vocabulary) => {
      const random = createRandom(1);
      const normals = (length) => Array.from({ length }, () => 2 * randomNormal(random));
      for (let trial = 0; trial < 40; trial++) {
        const target = samplingDistribution(normals(8), { topP: trial % 2 ? 1 : 0.9 });
        const logits = normals(vocabulary?.ids.length ?? 8);
        for (const [i, slope] of lossOf({ target, logits, vocabulary }).gradient.entries()) {
          const nudged = (by) => lossOf({ target, logits: logits.with(i, logits[i] + by), vocabulary }).loss;
          expect(slope).toBeCloseTo((nudged(1e-6) - nudged(-1e-6)) / 2e-6, 6);
        }
      }
    },
  );

  it('is 0 for a draft that equals the target', () => {
    expect(lossOf({ target, logits: target.map(Math.log) }).loss).toBeCloseTo(0, 12);
  });

  it('skips a token whose target lies wholly outside the vocabulary', () => {
    const result = lossOf({ target: [1, 0, 0], logits: [0, 1], vocabulary: draftVocabulary([1, 2], 3) });
    expect(result).toEqual({ loss: 0, gradient: new Float32Array(2), acceptance: 0, coverage: 0 });
  });

  it('refuses rows that do not fit', () => {
    expect(() => lossOf({ target, logits: [0, 0] })).toThrow('target has 3 values, but the vocabulary has 2');
    expect(() => lossOf({ target: logits, logits })).toThrow('not logits');
    expect(() => lossOf({ target, logits, vocabulary: draftVocabulary([1], 3) })).toThrow('3 logits for 1 draft ids');
  });
});

it('has the values of the definitions', () => {
  const kl = 0.5 * Math.log(2.5) + 0.3 * Math.log(1.5) + 0.2 * Math.log(1 / 3);
  const weight = Math.exp(-1.5);
  expect(lkLoss({ target, logits }).acceptance).toBeCloseTo(0.6, 12);
  expect(lkLoss({ target, logits }).loss).toBeCloseTo(-Math.log(0.6), 12);
  expect(klLoss({ target, logits }).loss).toBeCloseTo(kl, 12);
  expect(hybrid({ target, logits }).loss).toBeCloseTo(weight * kl + (1 - weight) * 0.4, 12);
  expect(stepWeights(3, 0.5)).toEqual([1, 0.5, 0.25]);
  expect(() => hybridLoss({ target, logits })).toThrow('meanAcceptance is undefined');
});

it('renormalises the target over a reduced vocabulary for KL alone', () => {
  const input = { target, logits: [0.6, 0.4].map(Math.log), vocabulary: draftVocabulary([1, 2], 3) };
  expect(klLoss(input).loss).toBeCloseTo(0, 12);
  expect(lkLoss(input)).toMatchObject({ loss: expect.closeTo(Math.LN2, 12), coverage: 0.5 });
});

it('is the negative log-likelihood for a one-hot target, even where the acceptance underflows', () => {
  expect(lkLoss({ target: [0, 1], logits: [2000, 0] })).toMatchObject({ loss: 2000, gradient: Float32Array.of(1, -1) });
});

it('trains a draft too small for its target to a higher acceptance than KL does', () => {
  // One row of logits must serve every context. KL settles on their mean, which suits none.
  const targets = [
    [0.9, 0.05, 0.05],
    [0.9, 0.05, 0.05],
    [0.9, 0.05, 0.05],
    [0.3, 0.65, 0.05],
  ];
  const trained = (lossOf) => {
    let logits = [0, 0, 0];
    for (let step = 0; step < 400; step++) {
      const gradients = targets.map((target) => lossOf({ target, logits }).gradient);
      logits = logits.map(
        (logit, i) => logit - 0.1 * (1 - step / 400) * gradients.reduce((sum, row) => sum + row[i], 0),
      );
    }
    return targets.reduce((sum, target) => sum + lossOf({ target, logits }).acceptance, 0) / targets.length;
  };
  expect(trained(klLoss)).toBeCloseTo(0.775, 2);
  expect(trained(lkLoss)).toBeCloseTo(0.85, 2);
});
