import type { Span } from '@temperkit/core';
import { expect, it } from 'vitest';
import { distillRow } from './row.ts';
import { teacherView } from './teacher-view.ts';

const span: Span = {
  tokens: [1, 90, 91, 2, 10, 11, 3, 12],
  mask: [0, 0, 0, 0, 1, 1, 0, 1],
  logprobs: [-1, -2, -3],
  versions: [0, 0, 1],
  effortRange: [1, 3],
};

it('cuts the effort out and still points at the sampled tokens', () => {
  expect(teacherView(span)).toEqual({ tokens: [1, 2, 10, 11, 3, 12], positions: [2, 3, 5] });
  expect(teacherView({ ...span, effortRange: undefined })).toEqual({ tokens: span.tokens, positions: [4, 5, 7] });
});

it('refuses a cut that would lose a sampled token or the whole prompt', () => {
  expect(() => teacherView({ ...span, effortRange: [1, 5] })).toThrow('only unsampled tokens');
  expect(() => teacherView({ ...span, effortRange: [3, 1] })).toThrow('only unsampled tokens');
  expect(() => teacherView({ ...span, effortRange: [0, 4] })).toThrow('at least one token of prompt');
});

it("trains the student on its own span, with one teacher's score a sampled token", () => {
  const options = { temperature: 0.5, ratioBounds: [0.5, 2], logRatioPenalty: 0.01 } as const;
  expect(distillRow(span, { ...options, teacherLogprobs: [-4, -5, -6] })).toMatchObject({
    tokens: span.tokens,
    temperature: 0.5,
    objective: { kind: 'distill', samplerLogprobs: [-1, -2, -3], teacherLogprobs: [-4, -5, -6], maxReward: 5 },
  });
  expect(() => distillRow(span, { ...options, teacherLogprobs: [-4] })).toThrow('teacherLogprobs has 1');
});
