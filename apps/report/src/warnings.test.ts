import { createRandom, randomNormal } from '@temperkit/core';
import { expect, it } from 'vitest';
import { warningsOf } from './warnings.ts';

const SOUND = { reward: 0.6, tokens: 20, flatGroupShare: 0.3, truncatedShare: 0, ungradedShare: 0 };
const stage = (at = (_step) => ({}), rest = {}, steps = 20) => ({
  id: 'rl-sums-low',
  kind: 'rl',
  steps: Array.from({ length: steps }, (_, i) => ({ step: i + 1, ...SOUND, ...at(i + 1) })),
  validations: [],
  nonFinite: 0,
  ...rest,
});
const said = (one, scores = []) => warningsOf([one], scores).map(({ kind, message }) => `${kind}: ${message}`);
const validated = (...scores) => scores.map((score, i) => ({ step: 10 * i, score }));

it('says nothing of noisy runs that go well', () => {
  const random = createRandom(1);
  for (let run = 0; run < 200; run++) {
    const noisy = (step) => ({
      reward: 0.4 + step / 100 + 0.1 * randomNormal(random),
      tokens: 20 + 3 * randomNormal(random),
      flatGroupShare: 0.7 * random(),
    });
    expect(said(stage(noisy))).toEqual([]);
  }
  expect(said(stage(undefined, {}, 0))).toEqual([]);
});

it('tells a collapse that validation caught from one that it did not', () => {
  const validations = validated(0.7, 0.8, 0.002);
  expect(said(stage(() => ({ multiplier: 1 }), { validations, kept: 10 }))).toEqual([
    expect.stringMatching(
      /^collapse: .* from 0.80 to 0.00\. The run keeps the sound checkpoint of step 10.*annealSteps/,
    ),
  ]);
  expect(said(stage(undefined, { validations, kept: 20 }))[0]).toMatch(/damaged weights.*learningRate/);
  expect(said(stage((step) => ({ reward: step > 14 ? 0.1 : 0.6 })))[0]).toContain(
    'reward collapsed, from 0.60 to 0.10',
  );
  expect(said(stage(undefined, { validations: validated(0.7, 0.1, 0.7) }))).toEqual([]);
  expect(said(stage(undefined, { validations: validated(0.03, 0) }))).toEqual([]);
});

it.each([
  [{ ungradedShare: 1, reward: 0 }, 'check the grader'],
  [{ overBudgetGroupShare: 0.9 }, 'raise the multiplier'],
  [{ reward: 0.99 }, 'use harder ones'],
  [{ reward: 0, truncatedShare: 1 }, 'raise rollouts.maxTokens'],
  [{ reward: 0.01 }, 'use easier tasks'],
  [{}, 'higher temperature'],
])('names the cause of groups without signal: %j', (metrics, advice) => {
  expect(said(stage(() => ({ flatGroupShare: 0.9, ...metrics })))).toEqual([
    expect.stringMatching(new RegExp(`^no-signal: In the last 10 steps, 90% .*${advice}`)),
  ]);
});

it('notices growing length, but not from one token to two', () => {
  expect(said(stage((step) => ({ tokens: 10 + 2 * step, truncatedShare: 0.25 })))).toEqual([
    expect.stringMatching(/^growing-length: Attempts grew from 16 to 46 tokens.*25% are now cut off/),
  ]);
  expect(said(stage((step) => ({ tokens: step > 10 ? 2 : 1 })))).toEqual([]);
});

it('compares a student with the teacher of its own domain and effort', () => {
  const row = (model, effort, score) => ({ model, effort, score, domain: 'sums', decoding: 'sampled' });
  const scores = [row('expert', 'max', 0.9), row('expert', 'low', 0.4), row('student', 'low', 0.3)];
  expect(said(stage(), scores)).toEqual([]);
  expect(said(stage(), [...scores, row('student', 'max', 0.3)])[0]).toContain('at max effort the student scores 0.30');
});
