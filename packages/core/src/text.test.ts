import { expect, it } from 'vitest';
import { withoutThinking } from './text.ts';

it.each([
  ['<think>4?</think>5', '5', '5'],
  ['4?</think>5', '5', '5'],
  [' <think>4?', '', ''],
  ['It wrote <think> twice.', '', 'It wrote <think> twice.'],
])('takes the thinking off %j', (text, strict, quoting) => {
  expect([withoutThinking(text), withoutThinking(text, { mayQuote: true })]).toEqual([strict, quoting]);
});
