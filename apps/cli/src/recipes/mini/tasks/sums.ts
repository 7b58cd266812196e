/** Reasoning where thinking pays: a model this small cannot add many digits at a glance. */
import { at, randomInt } from '@temperkit/core';
import { type Kind, OPENINGS, type Style } from './kind.ts';

const QUESTION = 'What is the last digit of ';

/** For 3+8+5: nothing, `16`, `38156` and `3+8=1+5=6`. */
function thinking(style: Style, digits: readonly number[], totals: readonly number[]): string {
  const steps = totals.slice(1).map((total, i) => ({ digit: at(digits, i + 1), total }));
  if (style === 'hasty') return '';
  if (style === 'terse') return steps.map(({ total }) => total).join('');
  const written = steps.map(({ digit, total }) => (style === 'plain' ? `${digit}${total}` : `+${digit}=${total}`));
  return at(digits, 0) + written.join('');
}

export const sums: Kind = {
  words: [QUESTION],
  draw(random) {
    const digits = Array.from({ length: randomInt(random, 4, 7) }, () => randomInt(random, 0, 9));
    const totals = digits.map((_, i) => digits.slice(0, i + 1).reduce((sum, digit) => sum + digit) % 10);
    const answer = String(totals.at(-1));
    return {
      key: digits.toSorted().join('+'),
      prompt: `${QUESTION}${digits.join('+')}?`,
      answer,
      solve: (style) => [{ thinking: OPENINGS[style] + thinking(style, digits, totals), reply: answer }],
    };
  },
};
