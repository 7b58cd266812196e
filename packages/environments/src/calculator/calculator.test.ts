import { readFile } from 'node:fs/promises';
import { InputError } from '@temperkit/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { PRESET_NAMES, resultsOf, sharedFile, taskOf } from '../agents.test-support.ts';
import { call, play } from '../testing/index.ts';
import { calculate } from './arithmetic.ts';
import { calculatorEnvironment } from './calculator.ts';

describe('calculate', () => {
  it.each([
    ['0.1 + 0.2', '0.3'],
    ['2 + 3 * 4', '14'],
    ['10 - 4 - 3', '3'],
    ['-2^2', '-4'],
    ['2^3**2', '512'],
    ['2^-2', '0.25'],
    ['(-1)^(10^100 + 1)', '-1'],
    ['2^64', '18446744073709551616'],
    ['$1,250.50 × 2 =', '2501'],
    ['15% * 80', '12'],
    ['17 % 5', '2'],
    ['-7 mod 3', '2'],
    ['-1/3', '-1/3 ≈ -0.333333333333333'],
    ['1.5E3 + .5', '1500.5'],
    ['sqrt(6.25)', '2.5'],
    ['27^(1/3)', '3'],
    ['sqrt(2)', '≈ 1.41421356237'],
    ['round(-2.5) + floor(7/2) + ceil(0.1) + abs(-1)', '2'],
  ])('%s is %s', (expression, value) => expect(calculate(expression)).toBe(value));

  it.each([
    ['1/0', /by zero/],
    ['0^-1', /by zero/],
    ['9^9^9', /300 digits/],
    ['1e999999999', /300 digits/],
    ['sqrt(-4)', /no such root/],
    ['1,5 + 2', /"," is not expected/],
    ['2 +', /ends early/],
    ['2 3', /"3" is not expected/],
    ['process.exit(0)', /"process" is not expected/],
    ['constructor(1)', /"constructor" is not expected/],
    ['('.repeat(999), /ends early/],
    ['1+'.repeat(999), /1000 characters/],
  ])('refuses %.20s', (expression, why) => expect(() => calculate(expression)).toThrow(why));

  it("agrees with JavaScript's own arithmetic", () => {
    const { sum } = fc.letrec<{ sum: string; term: string }>((tie) => ({
      sum: fc
        .tuple(tie('term'), fc.constantFrom('+', '-', '*'), tie('term'), fc.constantFrom('+', '-', '*'), tie('term'))
        .map((parts) => parts.join(' ')),
      term: fc.oneof(
        { maxDepth: 2 },
        fc.integer({ min: -99, max: 99 }).map(String),
        tie('sum').map((inner) => `(${inner})`),
      ),
    }));
    const inJavaScript = (text: string) => String(new Function(`return ${text.replace(/\d+/g, '$&n')}`)());
    fc.assert(
      fc.property(sum, (text) => calculate(text) === inJavaScript(text)),
      { seed: 1 },
    );
  });

  it('gives a value or an InputError for any tokens', () => {
    const token = fc.constantFrom(...'0 1 99 .5 1e200 1e-200 + - * / ^ % ( ) sqrt( mod'.split(' '));
    const isHandled = (tokens: string[]) => {
      try {
        return /^(?:≈ )?-?\d/.test(calculate(tokens.join('')));
      } catch (error) {
        return InputError.is(error);
      }
    };
    fc.assert(fc.property(fc.array(token, { maxLength: 7 }), isHandled), { seed: 1, numRuns: 3000 });
  });

  it("reproduces the calculator annotations in GSM8K's solutions", async ({ skip }) => {
    const text = await readFile(sharedFile('gsm8k/train.jsonl', skip), 'utf8');
    // Python's floor division is not ours.
    const sums = [...text.matchAll(/<<([^=<>]+)=([-\d.]+)>>/g)].filter(([, sum]) => !sum.includes('//'));
    const differs = ([, sum, value]) => !(Math.abs(Number(calculate(sum).split('≈').at(-1)) - Number(value)) < 1e-6);
    expect(sums.length).toBeGreaterThan(1000);
    expect(sums.filter(differs).map(([whole]) => whole)).toEqual([]);
  });
});

describe('the calculator environment', () => {
  const environment = calculatorEnvironment();
  const task = taskOf('What is 1234 times 567?', { answer: '699678' });

  it.each(PRESET_NAMES)('rewards a solver under %s', async (config) => {
    const solver = function* () {
      return `It is ${yield call('calculate', { expression: '1234 * 567' })}.`;
    };
    expect((await play(environment, task, solver, { config })).reward).toBe(1);
  });

  it.each(['', 'I solved it correctly.', '699677, 699678', '699677 or 699678', '1234 * 567'])(
    'scores 0 for "%s"',
    async (reply) => {
      expect((await play(environment, task, reply)).reward).toBe(0);
    },
  );

  it('answers malformed calls with errors, and goes on', async () => {
    const { reward, trajectory } = await play(environment, task, function* () {
      yield ['{"x": 1,', 'null', '[1]', '{"expression": 5}', '{"expression": "1/0"}'].map((args) =>
        call('calculate', args),
      );
      yield call('solve');
      return '699678';
    });
    expect(resultsOf(trajectory)).toEqual(Array(6).fill(expect.stringMatching(/^Error: /)));
    expect(reward).toBe(1);
  });

  it('ends an endless loop unpaid, though the answer was computed', async () => {
    const looping = function* () {
      for (;;) yield call('calculate', { expression: '699678' });
    };
    const { reward, trajectory } = await play(environment, task, looping, { limits: { turns: 5 } });
    expect([reward, trajectory.stopReason]).toEqual([0, 'turns']);
  });
});
