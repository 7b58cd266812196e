import { expect, test } from 'vitest';
import { digitSums } from './digit-sums.ts';

const {
  demonstrations,
  train,
  validation,
  test: held,
} = digitSums({ demonstrations: 3000, train: 300, validation: 100, test: 200 });
const digitsOf = ({ prompt }: { prompt: string }) => prompt.split('+').map(Number);
const answerOf = (row: { prompt: string }) => String(digitsOf(row).reduce((a, b) => a + b) % 10);

test('every answer is the sum modulo 10', () => {
  for (const task of [...train, ...validation, ...held]) expect(task.answer).toBe(answerOf(task));
  for (const row of demonstrations) expect(row.completion.split('</think>')[1]).toBe(answerOf(row));
});

test('no held-out sum is seen elsewhere, even reordered', () => {
  const keyOf = (row: { prompt: string }) => digitsOf(row).sort().join();
  const heldOut = new Set([...validation, ...held].map(keyOf));
  expect(heldOut.size).toBe(300);
  expect([...demonstrations, ...train].filter((row) => heldOut.has(keyOf(row)))).toEqual([]);
});
