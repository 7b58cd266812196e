import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { buildDataset } from './dataset.ts';

const BBH = `${process.env.TEMPERKIT_DATA}/bbh`;
const { sft, ...tasks } = buildDataset();

/** From a problem's text alone, and by other means than its generator's. */
const SOLVERS = {
  web_of_lies: (text) => (text.match(/ lies\.| a liar\.| lying\./g) ?? []).length % 2 === 0,
  navigate(text) {
    const QUARTERS = { forward: 0, right: 1, around: 2, backward: 2, left: 3 };
    let [x, y, angle] = [0, 0, 0];
    for (const [, turn, steps, side = 'forward'] of text.matchAll(/Turn (\w+)|(\d+) steps? ?(\w+)?/g)) {
      if (turn) angle += QUARTERS[turn];
      else {
        x += steps * Math.sin(((angle + QUARTERS[side]) * Math.PI) / 2);
        y += steps * Math.cos(((angle + QUARTERS[side]) * Math.PI) / 2);
      }
    }
    return Math.hypot(x, y) < 0.5;
  },
};

test.for(Object.keys(SOLVERS))('%s has the answers that a solver of the benchmark finds', (task, { skip }) => {
  const wrongIn = (rows) => rows.filter(([text, answer]) => SOLVERS[task](text) !== (answer === 'Yes'));
  const own = tasks.train.filter((row) => row.task === task);
  expect(wrongIn(own.map(({ question, answer }) => [question, answer]))).toEqual([]);
  expect(own.filter(({ answer }) => answer === 'Yes').length / own.length).toBeCloseTo(0.5, 1);
  skip(!existsSync(BBH), 'bbh is not in TEMPERKIT_DATA');
  const { examples } = JSON.parse(readFileSync(`${BBH}/${task}.json`, 'utf8'));
  expect(wrongIn(examples.map(({ input, target }) => [input, target]))).toHaveLength(0);
});

test('demonstrations end in their answers, and RL gets longer problems with no thinking', () => {
  for (const { reasoning, answer } of sft) expect(reasoning).toMatch(new RegExp(`[= ]${answer}( [^=]+)?$`));
  const links = (rows) => rows.map(({ question }) => question.match(/ says | claims /g)?.length).filter(Boolean);
  expect(Math.max(...links(sft))).toBeLessThan(Math.min(...links(tasks.train)));
  expect(Object.keys(tasks.train[0])).toEqual(['question', 'answer', 'task']);
});
