import { createRandom, randomNormal } from '@temperkit/core';
import { expect, it } from 'vitest';
import { curveOf } from './curve.ts';
import { diagnoseStage } from './stage.ts';
import { diagnoseStudent } from './student.ts';

const RL = { id: 'rl-sums-low', kind: 'rl', labels: { domain: 'sums', effort: 'low' } };
const SFT = { id: 'mopd-sft', kind: 'sft' };
const SOUND = { reward: 0.6, tokens: 20, flatGroupShare: 0.3, truncatedShare: 0, ungradedShare: 0, learningRate: 0.01 };

const steps = (at, count = 20) =>
  Array.from({ length: count }, (_, i) => ({ type: 'step', step: i + 1, values: at(i + 1) }));
const rl = (at = (_step) => ({}), count = 20) =>
  steps((step) => ({ ...SOUND, reward: 0.6 + step / 1e3, ...at(step) }), count);
const validated = (metric, ...values) =>
  values.map((value, i) => ({ type: 'validation', step: 10 * i, values: { [metric]: value } }));
const said = (lines, stage = RL) =>
  diagnoseStage(stage, lines)
    .map(({ name, setting }) => `${name} ${setting}`)
    .join();
const budgeted = (share) => ({ multiplier: 1, correctOverBudgetShare: share, penalizedShare: Math.min(share, 0.5) });

it('says nothing of noisy stages that go well', () => {
  const random = createRandom(1);
  const noise = (size) => size * randomNormal(random);
  for (let run = 0; run < 300; run++) {
    const count = [2, 4, 8, 20, 100][run % 5];
    const learning = rl(
      (step) => ({
        reward: 0.5 + (0.3 * step) / count + noise(0.1),
        tokens: 20 - (5 * step) / count + noise(2),
        flatGroupShare: 0.85 * random(),
        truncatedShare: 0.1 * random(),
        ...budgeted(0.7 * (1 - step / count) + 0.2 * random()),
      }),
      count,
    );
    expect(said(learning)).toBe('');
    expect(
      said(
        steps((step) => ({ loss: (1 + 1 / step) * Math.exp(noise(0.2)) }), count),
        SFT,
      ),
    ).toBe('');
  }
  expect(said([])).toBe('');
});

const RATE = 'learning-rate-too-high rl.learningRate';
const BUDGET = 'budget-too-tight rl.efforts.low.multiplier';
const wrecked = (step) => (step > 1 ? { reward: 0, truncatedShare: 1, flatGroupShare: 1, tokens: 60 } : {});
const solved = (step) => ({ reward: step % 2 ? 1 : 0.98, flatGroupShare: 0.93 });
const givingUp = (step) => ({ ...budgeted(step < 10 ? 0.8 : 0.1), ...(step >= 10 && { reward: 0.05, tokens: 3 }) });

it.each([
  ['a collapse at the first update, though its replies are then cut off and alike', rl(wrecked), RATE],
  ['the same under a budget', rl((step) => ({ ...budgeted(step > 1 ? 1 : 0.6), ...wrecked(step) })), RATE],
  ['the same with no score to lose', rl((step) => ({ ...wrecked(step), reward: 0 })), RATE],
  ['a slow collapse', rl((step) => ({ reward: step > 14 ? 0.1 : 0.6 })), RATE],
  ['a fall in validation that training does not show', [...rl(), ...validated('score', 0.7, 0.3)], ''],
  ['a dip that is made good', [...rl(), ...validated('score', 0.7, 0.1, 0.7)], ''],
  ['a budget that is never met', rl(() => budgeted(0.7)), BUDGET],
  ['a budget that nothing meets, in two steps', rl(() => budgeted(1), 2), BUDGET],
  ['a budget that two steps have yet to teach', rl(() => budgeted(0.7), 2), ''],
  ['a budget that is met by giving up', rl(givingUp), BUDGET],
  [
    'replies that were always cut off',
    rl(() => ({ truncatedShare: 1, reward: 0, flatGroupShare: 1 })),
    'replies-cut-off rollouts.maxTokens',
  ],
  ['a constant reward', rl(() => ({ reward: 0.5, flatGroupShare: 1 })), 'constant-reward domains.sums'],
  ['the same, hidden by a budget', rl(() => ({ reward: 0.5, ...budgeted(0.1) })), 'constant-reward domains.sums'],
  ['solved tasks under a budget', rl(() => ({ reward: 1, ...budgeted(0.1) })), ''],
  ['the same, nearly all of which fit', rl((step) => ({ ...solved(step), ...budgeted(0.02) })), ''],
  ['solved tasks with no budget', rl(solved), 'constant-reward domains.sums'],
  [
    'a grader that passes everything, under a budget that all meet',
    rl(() => ({ reward: 1, flatGroupShare: 1, ...budgeted(0) })),
    'constant-reward domains.sums',
  ],
  ['tasks that it has learned to solve', rl((step) => (step > 2 ? { reward: 1, flatGroupShare: 1 } : {})), ''],
  ['tasks that always end alike', rl(() => ({ flatGroupShare: 0.95 })), 'constant-reward rollouts.temperature'],
  ['a grader that returns null', rl(() => ({ ungradedShare: 0.3 })), 'grader-failing domains.sums'],
  [
    'a judge that is often down',
    rl((step) => ({ judgeFlipRate: 0, ...(step % 2 && { outageShare: 0.5 }) })),
    'judge-failing domains.sums.judge',
  ],
  [
    'a judge that picks the first',
    rl(() => ({ judgeFlipRate: 1, flatGroupShare: 1 })),
    'judge-failing domains.sums.judge',
  ],
  ['length that buys nothing', rl((step) => ({ tokens: 10 + 2 * step })), 'growing-length rl.efforts'],
  ['length that buys reward', rl((step) => ({ tokens: 10 + 2 * step, reward: 0.4 + step / 50 })), ''],
])('in RL: %s', (_, lines, expected) => expect(said(lines)).toBe(expected));

it.each([
  ['a loss that leaps', steps((step) => ({ loss: step > 2 && step < 7 ? 9 : 2 })), true],
  ['one hard batch', steps((step) => ({ loss: step === 5 ? 9 : 2 })), false],
  ['a loss that ends higher', steps((step) => ({ loss: 1 + step / 15 })), true],
  ['a validation loss that only rises', validated('loss', 2, 2.8, 2.4), true],
  ['overfitting, which validation takes care of', validated('loss', 2, 1.5, 2.8), false],
  ['gradients that overflow', steps(() => ({ loss: 2 }), 3).map((line) => ({ ...line, skipped: 'non-finite' })), true],
])('in SFT: %s', (_, lines, isNamed) => {
  expect(said(lines, SFT)).toBe(isNamed ? 'learning-rate-too-high mopd.sft.learningRate' : '');
});

it('gives the evidence and the remedy', () => {
  expect(diagnoseStage(RL, rl(givingUp))[0].message).toMatch(
    /^Budget too tight in rl-sums-low: With 80% of the correct .* from 0.6\d to 0.05\. Raise rl.efforts.low.multiplier, or domains.sums.multipliers.low/,
  );
});

it("works out from format 1's metrics how many correct attempts were over budget", () => {
  // Of ten attempts, 1 is correct and fits, 4 are correct and over, and 2 are wrong and over.
  const old = { reward: 0.5, overBudgetShare: 0.6, budgetedReward: 0.1 - 0.6, multiplier: 1, tokens: 9 };
  expect(curveOf(steps(() => old)).steps[0]).toMatchObject({
    correctOverBudgetShare: expect.closeTo(0.8),
    sampledTokens: 9,
  });
  expect(said(steps((step) => ({ ...old, reward: 0.5 + step / 1e4 })))).toBe(BUDGET);
});

it('compares a student with the teacher of its own domain and effort', () => {
  const row = (model, effort, score) => ({
    model,
    effort,
    score,
    ci95: [score - 0.1, score + 0.1],
    domain: 'sums',
    decoding: 'sampled',
  });
  const scores = [row('expert', 'max', 0.9), row('expert', 'low', 0.4), row('student', 'low', 0.3)];
  expect(diagnoseStudent(scores)).toEqual([]);
  expect(diagnoseStudent([...scores, row('student', 'max', 0.3)])[0].message).toContain(
    'at max effort the student scores 0.30',
  );
});
