import type { Objective } from '@temperkit/core';
import { expect, it } from 'vitest';
import { objectiveGradient } from './objective.ts';
import { DEFAULT_TRUST_REGION } from './policy.ts';

const logprobs = [-1.5, -9, -1];
const onPolicy = { ...DEFAULT_TRUST_REGION, samplerLogprobs: logprobs };
const distill: Objective = { kind: 'distill', ...onPolicy, teacherLogprobs: [-1, -0.5, -20], maxReward: 5 };

it.each<[Objective, number[]]>([
  [{ kind: 'weights', weights: [0.1, -2, 3] }, [0.1, -2, 3]],
  [{ kind: 'policy', ...onPolicy, advantages: [1, -2, 0.5] }, [1, -2, 0.5]],
  [distill, [0.5, 5, -5]],
])('returns the gradient of objective %#, whole or in parts', (objective, gradient) => {
  expect(Array.from(objectiveGradient(objective, logprobs))).toEqual(gradient);
  expect(Array.from(objectiveGradient(objective, logprobs.slice(1, 2), 1))).toEqual(gradient.slice(1, 2));
});

it('refuses ragged arrays and a clip of 0', () => {
  expect(() => objectiveGradient(distill, [-1])).toThrow('teacherLogprobs has 3');
  expect(() => objectiveGradient({ ...distill, maxReward: 0 }, [], 0)).toThrow('maxReward is 0');
});
