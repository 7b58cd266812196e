import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkNumber } from './number.ts';

describe('checkNumber', () => {
  it.each<[string, string | number]>([
    ['12,500', 12500],
    ['$5.00', 5],
    ['-$5', -5],
    ['It fell to −5°C.', '-5'],
    ['0', 0],
    ['.5', '1/2'],
    ['0.75', '3/4'],
    ['1 1/2 cups', 1.5],
    ['1250', '1,250'],
    ['5', '$5.00'],
    ['7', '\\boxed{7}'],
    ['7', 'Add 3 and 4.\n#### 7'],
    ['12', '12 square feet'],
    ['７', '7.0e0'],
    ['25%', 25],
    ['1.2 million', 1_200_000],
    ['0.3', 0.1 + 0.2],
    ['12345678901234567890', '12345678901234567890'],
    ['She had 3 and now has 5 apples.', 5],
    ['8-3=5', 5],
    ['答案是-5。', -5],
    ['2 + 4 = 6\n\n5', 5],
    ['The answer is 5, since 2 and 3 make it.', 5],
    ['The answer is 2 + 3 = 5. That took 1 step.', 5],
    ['**Answer:** 5 apples for 2 people', 5],
    ['Answer: she had 3 and so has 5.', 5],
    ['The answer is 4. No, the answer is 5.', 5],
    ['So $\\boxed{\\frac{3}{4}}$ of the 8 remain.', 0.75],
    ['\\boxed{12{,}500 \\text{ dollars}}', 12500],
    ['<answer>5</answer> in 2 steps', 5],
    ['#### Step 1\nThere are 5.', 5],
    ['<think>Perhaps \\boxed{4}.</think>5', 5],
  ])('accepts %j for %j', (reply, gold) => expect(checkNumber(reply, gold)).toBe(true));

  it.each<[string, string | number]>([
    ['12,500', 500],
    ['12,500', 12],
    ['-5', 5],
    ['15', 5],
    ['0.5', 5],
    ['', 0],
    ['none', 0],
    ['0', ''],
    ['0.333', '1/3'],
    ['12345678901234567891', '12345678901234567890'],
    ['1000000000000001', 1e15],
    ['1e999', '1e999'],
    ['3/4', 4],
    ['10/2', 5],
    ['2 + 5', 5],
    ['4-5', 5],
    ['4-5', -5],
    ['between 4 and 5', 5],
    ['The answer is 5 or 6.', 5],
    ['5 apples or maybe 6 apples', 6],
    ['\\boxed{4} or \\boxed{5}', 5],
    ['It is not 5.', 5],
    ['\\boxed{\\sqrt{5}}', 5],
    ['\\boxed{5\\pi}', 5],
    ['\\boxed{\\frac{x}{5}}', 5],
    ['\\boxed{unknown}, of 5', 5],
    ['<think>It is 5', 5],
    ['<think>It is 5.</think>', 5],
    ['5', '(5)'],
    ['5', '5-'],
    ['3', '3x + y'],
  ])('rejects %j for %j', (reply, gold) => expect(checkNumber(reply, gold)).toBe(false));

  it('reads any amount as Intl writes it', () => {
    const money = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });
    const property = fc.property(fc.integer(), (cents) => {
      const reply = `That comes to ${money.format(cents / 100)}.`;
      expect([checkNumber(reply, cents / 100), checkNumber(reply, (cents + 1) / 100)]).toEqual([true, false]);
    });
    fc.assert(property, { seed: 1 });
  });

  it('pays for no number of a list', () => {
    const numbers = fc.uniqueArray(fc.nat(99), { minLength: 2 });
    const separator = fc.constantFrom(' ', ', ', ',', ' or ', '; ', '\n', '\n- ');
    const property = fc.property(
      numbers,
      separator,
      fc.constantFrom('', 'Answer: ', '#### '),
      (list, between, lead) => {
        fc.pre(lead === '' || !between.includes('\n'));
        expect(list.filter((gold) => checkNumber(lead + list.join(between), gold))).toEqual([]);
      },
    );
    fc.assert(property, { seed: 2, numRuns: 300 });
  });

  it('never accepts one reply for two numbers', () => {
    const golds = [1, 2, 3, 12, -1, 0.5];
    const parts = fc.constantFrom(
      '1',
      '2',
      '3',
      '-',
      '/',
      '.',
      ',',
      ' ',
      '\n',
      '=',
      'answer is ',
      '\\boxed{',
      '}',
      '#### ',
    );
    const property = fc.property(fc.array(parts, { maxLength: 20 }), (reply) => {
      expect(golds.filter((gold) => checkNumber(reply.join(''), gold)).length).toBeLessThan(2);
    });
    fc.assert(property, { seed: 3, numRuns: 500 });
  });

  it("accepts each of GSM8K's training solutions for its own answer", ({ skip }) => {
    const file = new URL('../../../../shared/data/gsm8k/train.jsonl', import.meta.url);
    skip(!existsSync(file), 'GSM8K is not at ../shared/data');
    const solutions: string[] = readFileSync(file, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).answer);
    const gold = (solution: string) => Number(solution.split('####')[1]?.replaceAll(',', ''));
    expect(solutions.filter((solution) => !checkNumber(solution, gold(solution)))).toEqual([]);
  });
});
