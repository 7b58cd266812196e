import { at, createRandom } from '@temperkit/core';
import { call, play } from '@temperkit/environments/testing';
import { expect, it } from 'vitest';
import coding from './environments/coding.ts';
import office from './environments/office.ts';
import { functions } from './tasks/functions.ts';
import { drawFrom, taskOf } from './tasks/kind.ts';
import { stock } from './tasks/stock.ts';
import { sums } from './tasks/sums.ts';

const scriptOf = (moves) =>
  function* () {
    for (const move of moves) {
      if ('reply' in move) return move.reply;
      yield 'tool' in move
        ? call(move.tool, move.arguments)
        : call('write', { path: move.path, content: move.content });
    }
  };

it.for([
  ['office', stock, office],
  ['coding', functions, coding({})],
])('in %s, a careful demonstration is paid and a hasty one is not', async ([, kind, environment]) => {
  const random = createRandom(1);
  for (let i = 0; i < 12; i++) {
    const problem = kind.draw(random);
    const rewardOf = async (style) =>
      (
        await play(environment, taskOf(problem), scriptOf(problem.solve(style, random)), {
          config: { tools: 'openclaw' },
        })
      ).reward;
    expect([await rewardOf('plain'), await rewardOf('hasty')], problem.prompt).toEqual([1, 0]);
  }
});

it('keeps a sum out of training in every order of its digits', () => {
  const random = createRandom(1);
  const digitsOf = (split) => drawFrom(sums, split, random).prompt.match(/\d/g).sort().join('');
  const trained = new Set(Array.from({ length: 5000 }, () => digitsOf('train')));
  expect(Array.from({ length: 500 }, () => digitsOf('test')).filter((digits) => trained.has(digits))).toEqual([]);
});

it('ends every style of working on the answer', () => {
  const random = createRandom(1);
  for (let i = 0; i < 50; i++) {
    const { prompt, answer, solve } = sums.draw(random);
    expect(Number(answer)).toBe(prompt.match(/\d/g).reduce((sum, digit) => sum + Number(digit), 0) % 10);
    for (const style of ['terse', 'plain', 'thorough'])
      expect(at(solve(style, random), 0).thinking.at(-1)).toBe(answer);
  }
});
