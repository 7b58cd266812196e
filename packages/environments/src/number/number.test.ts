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
    ['It takes 3 days, or \\boxed{72} hours.', 72],
    ['\\boxed{72} hours, or 3 days.', 72],
    ['It takes 3 days, or 72 hours.', 72],
    ['So $3^{4}$ or \\boxed{81}.', 81],
    ['The volume is 40 m^3.', 40],
    ['It falls at $9.8 \\, \\mathrm{m/s}^{2}$.', 9.8],
    ['It falls at 9.8 m s^-2.', 9.8],
    ['\\boxed{40\\text{m}^3}', '40 m^3'],
    ['\\boxed{40cm}', 40],
    ['\\boxed{\\text{\\textbf{40} miles per hour}}', 40],
    ['\\boxed{\\$1,\\!250.50}', 1250.5],
    ['\\boxed{90^\\circ}', 90],
    ['\\boxed{x = 6}', 6],
    ['\\boxed{- 6}', -6],
    ['\\boxed{\\dfrac 25}', 0.4],
    ['\\boxed{-\\frac{2}5}', -0.4],
    ['\\boxed{2\\tfrac14}', 2.25],
    ['\\boxed{0.1\\overline{6}}', '1/6'],
    ['\\boxed{6.5 \\cdot 10^{-3} \\text{ kg}}', 0.0065],
    ['It is 2 × 10⁴ J.', 20_000],
    ['The total - 6 apples!', 6],
    ['So 2 x 3 = 6 a day.', 6],
    ['#### 1. Plan\nAdd them.\n#### 2. Sum\nThat makes 9.', 9],
    ['#### 1 Plan\nAdd them.\n#### 2 Sum\nThat makes 9.', 9],
    ['#### 1\nAdd them.\n#### 2\nThe answer is 9.', 9],
    ['That makes 9.\n### Step 3: Check\nIt holds.', 9],
    ['#### 9\nThat took 2 steps.', 9],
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
    ['\\boxed{- 6}', 6],
    ['The answer is - 6.', 6],
    ['\\boxed{\\frac 25}', 25],
    ['\\boxed{1.\\overline{6}}', 1],
    ['\\boxed{6 \\times 10^{3}}', 6],
    ['\\boxed{6!}', 6],
    ['\\boxed{6 \\text{ or more}}', 6],
    ['\\boxed{6 \\text{ squared}}', 6],
    ['\\boxed{(6, y)}', 6],
    ['\\boxed{6_8}', 6],
    ['\\boxed{\\frac{\\sqrt{2}}{2}}, not 5 but 6', 6],
    ['x = \\boxed{4} or x = \\boxed{6}', 6],
    ['\\boxed{6} or 7', 6],
    ['\\boxed{6} apples, or maybe 7', 6],
    ['The volume is 40 m^3.', 3],
    ['#### 2. Sum\nNine.', 2],
  ])('rejects %j for %j', (reply, gold) => expect(checkNumber(reply, gold)).toBe(false));

  it.each([
    '6 - \\sqrt{2}',
    '6 + y',
    '6x + y',
    'y - 6',
    '6i',
    '6xy',
    '6x^2',
    '6 \\cdot \\pi',
    '6\\sin x',
    '6(y + z)',
    '6/y',
    '6 \\pm y',
    'y > 6',
    'y \\geq 6',
    '6 < y',
    '\\ln 6',
    'log(6)',
    '\\sqrt[3]{6}',
    'at least 6',
  ])('finds no number in %j, however it is marked', (expression) => {
    for (const form of ['\\boxed{@}', '<answer>@</answer>', '#### @', 'The answer is $@$.', 'So we get @']) {
      const reply = form.split('@').join(expression);
      expect([reply, [2, 3, 6].filter((gold) => checkNumber(reply, gold))]).toEqual([reply, []]);
    }
  });

  it('reads any amount as Intl writes it', () => {
    const money = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });
    const property = fc.property(fc.integer(), (cents) => {
      const reply = `That comes to ${money.format(cents / 100)}.`;
      expect([checkNumber(reply, cents / 100), checkNumber(reply, (cents + 1) / 100)]).toEqual([true, false]);
    });
    fc.assert(property, { seed: 1 });
  });

  it('rewards no number of a list', () => {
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
    const file = `${process.env.TEMPERKIT_DATA}/gsm8k/train.jsonl`;
    skip(!existsSync(file), 'GSM8K is not in TEMPERKIT_DATA');
    const solutions: string[] = readFileSync(file, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).answer);
    const gold = (solution: string) => Number(solution.split('####')[1]?.replaceAll(',', ''));
    expect(solutions.filter((solution) => !checkNumber(solution, gold(solution)))).toEqual([]);
  });
});
