import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkChoice, choiceEnvironment } from './index.ts';

const LETTERS = [...'ABCDEFGHIJ'];
const accepted = (reply: string) => LETTERS.filter((letter) => checkChoice(reply, letter));

describe('checkChoice', () => {
  it.each([
    '@',
    '(@)',
    '@.',
    '**@**',
    '@) pear',
    '@. A pear, I think',
    '@: pear',
    'The answer is @.',
    'The answer is @ because it grows on trees.',
    'The correct option is (@) pear.',
    '**Answer:**\n@',
    'So $\\boxed{\\text{(@)}}$.',
    '\\boxed{@}',
    '<answer>@</answer>',
    '{"answer": "@"}',
    'Option @',
    '@ is correct.',
    'I would choose @.',
    'A pear is a fruit, so it is @.',
    'A pear is a fruit.\n\n@',
    'The answer is @, not Z.',
    'The answer is @. Z is wrong.',
    'The answer is @ since it cannot be Y or Z.',
    'Y) oak is a tree\nZ) iron is a metal\nAnswer: @',
    '@) vitamin K',
    '@) Both Y and Z',
    '<think>The answer is Z.</think>@',
  ])('reads %j', (form) => {
    for (const letter of ['A', 'B', 'I']) expect(accepted(form.replace('@', letter))).toEqual([letter]);
  });

  it('ignores case, and brackets round the right answer', () => {
    expect([checkChoice('the answer is b', '(B)'), checkChoice('(B)', 'b')]).toEqual([true, true]);
  });

  it.each([
    '',
    'A pear is a fruit.',
    'The answer is a pear.',
    'Answer: A Tale of Two Cities',
    'I do not know.',
    'It has vitamin C.',
    'E. coli or B. subtilis\nC. difficile',
    'AB',
    'A or B',
    'A, B',
    'A\nB',
    'A) oak\nB) pear',
    'A) oak B) pear',
    'B) pear or C) iron',
    'The answer is A and B.',
    'The answer is B. Or maybe C.',
    'The answer is B, but C is also possible.',
    'The answer is A. The answer is B.',
    '\\boxed{A} \\boxed{B}',
    '\\boxed{A, B}',
    'A or \\boxed{B}',
    'The answer is not B.',
    'Option B is wrong.',
    '<think>The answer is B.',
  ])('finds no answer in %j', (reply) => expect(accepted(reply)).toEqual([]));

  it('accepts no letter of a list', () => {
    const property = fc.property(
      fc.shuffledSubarray(LETTERS, { minLength: 2 }),
      fc.constantFrom(' ', ', ', '/', ' or ', ' and ', '; '),
      fc.constantFrom('@', '(@)', '\\boxed{@}'),
      fc.constantFrom('', 'Answer: '),
      (list, between, form, lead) => {
        expect(accepted(lead + list.map((letter) => form.replace('@', letter)).join(between))).toEqual([]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

it('refuses a task whose answer is not a letter', () => {
  expect(() => choiceEnvironment().check({ id: 'q', messages: [], answer: 'pear' })).toThrow(/"q".*"pear".*letter/);
});
