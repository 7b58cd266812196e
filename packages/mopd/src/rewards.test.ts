import fc from 'fast-check';
import { expect, it } from 'vitest';
import { distillationRewards } from './rewards.ts';

it('is the log-ratio of teacher to student, clipped on both sides', () => {
  const teacher = [-1, -0.5, -20, Number.NEGATIVE_INFINITY];
  const rewards = distillationRewards({ teacher, student: [-1.5, -9, -1, -1], maxReward: 5 });
  expect(rewards).toEqual(Float32Array.of(0.5, 5, -5, -5));
});

it('gives a model distilled from itself no reward', () => {
  const property = fc.property(fc.float32Array({ min: -50, max: 0, noNaN: true }), (logprobs) => {
    const rewards = distillationRewards({ teacher: logprobs, student: logprobs, maxReward: 5 });
    expect(rewards).toEqual(new Float32Array(logprobs.length));
  });
  fc.assert(property, { seed: 1 });
});

it('averages to minus the reverse KL divergence over what the student samples', () => {
  // A student at [1/2, 1/2] against a teacher at [1/5, 4/5]: KL = ln(5/4).
  const teacher = [0.2, 0.8].map(Math.log);
  const rewards = distillationRewards({ teacher, student: [0.5, 0.5].map(Math.log), maxReward: 5 });
  expect(rewards.reduce((sum, reward) => sum + reward / 2, 0)).toBeCloseTo(-Math.log(1.25), 6);
});

it('refuses ragged arrays and a clip of 0', () => {
  expect(() => distillationRewards({ teacher: [0], student: [], maxReward: 5 })).toThrow('student has 0');
  expect(() => distillationRewards({ teacher: [0], student: [0], maxReward: 0 })).toThrow('maxReward is 0');
});
