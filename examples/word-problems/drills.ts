/**
 * Arithmetic drills: the steps of the training equations, with their numbers drawn again.
 *
 * Without them a 135M model writes "42 - 2 = 38", and choosing the right operation earns it too little to learn from.
 */
import { at, createRandom, type Message, type Random, randomInt } from '@temperkit/core';
import { type Equation, evaluate, formatEquation, type Step, stepsOf } from './equation.ts';

const ROWS = 500;
const SUMS_A_ROW = 10;
const MOST_DIGITS = 3;

/** Another number with as many digits. */
function like(value: number, random: Random): number {
  const digits = Math.min(MOST_DIGITS, String(Math.abs(Math.round(value))).length);
  return randomInt(random, 10 ** (digits - 1), 10 ** digits - 1);
}

/** The same operation, with a result that is a whole number and not negative. */
function redraw(step: Step, random: Random): Step {
  const { operator } = step;
  const [left, right] = [like(evaluate(step.left), random), like(evaluate(step.right), random)];
  if (operator === '-') return { left: Math.max(left, right), operator, right: Math.min(left, right) };
  if (operator === '/') return { left: right * like(evaluate(step), random), operator, right };
  return { left, operator, right };
}

export function writeDrills(equations: readonly Equation[]): { id: string; messages: Message[] }[] {
  const random = createRandom(0);
  const steps = equations.flatMap(stepsOf);
  return Array.from({ length: ROWS }, (_, row) => {
    const sums = Array.from({ length: SUMS_A_ROW }, () =>
      redraw(at(steps, randomInt(random, 0, steps.length - 1)), random),
    );
    return {
      id: `drill-${row}`,
      messages: [
        { role: 'user', content: `Work out: ${sums.map(formatEquation).join(', ')}.` },
        { role: 'assistant', content: sums.map((sum) => `${formatEquation(sum)} = ${evaluate(sum)}.`).join(' ') },
      ],
    };
  });
}
