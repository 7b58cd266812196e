import { expect, it } from 'vitest';
import { isRight, labeledPairs, readingQuestions } from './questions.ts';
import { meanCurve, timeToScore } from './time-to-score.ts';

/** Of four tasks, this many are solved at each time. */
const curve = (solved) =>
  Object.entries(solved).map(([seconds, count]) => ({
    seconds: Number(seconds),
    scores: [0, 1, 2, 3].map((task) => Number(task < count)),
  }));

it('times both curves to the best score that both reach, between their points', () => {
  const [fast, slow] = [curve({ 0: 0, 100: 4 }), curve({ 0: 0, 100: 1, 200: 2, 300: 1 })];
  const { target, seconds, ci95 } = timeToScore(fast, slow);
  expect([target, seconds]).toEqual([0.5, [50, 200]]);
  expect(ci95[0]).toBeLessThanOrEqual(-150);
  expect(timeToScore(slow, slow).ci95).toEqual([0, 0]);
  expect(timeToScore(fast, curve({ 0: 0, 100: 0 })).seconds).toEqual([0, 0]);
});

it('averages curves by point and by task', () => {
  expect(meanCurve([curve({ 10: 1 }), curve({ 20: 2 })])).toEqual([{ seconds: 15, scores: [1, 0.5, 0, 0] }]);
});

it('grades a reply by the first option that it names', () => {
  const question = { answer: 'shed', others: ['attic', 'garage'] };
  const replies = ['In the Shed, not the attic.', 'The attic or the shed.', 'It is finished.'];
  expect(replies.map((reply) => isRight(question, reply))).toEqual([true, false, false]);
});

it('asks questions whose answer is in the fact that is asked about', () => {
  for (const { prompt, answer, others } of readingQuestions('test', 50)) {
    const facts = prompt.split('. ');
    const subject = facts.pop().match(/(\w+)\?/)[1];
    const fact = facts.find((each) => each.includes(subject));
    expect([answer, ...others].map((option) => fact.includes(option))).toEqual([true, false, false]);
  }
});

it('labels pairs in which length says nothing', () => {
  const pairs = labeledPairs('train', 2000).filter(({ a, b }) => a.length !== b.length);
  expect(pairs.filter(({ a, b }) => a.length > b.length).length / pairs.length).toBeCloseTo(0.5, 1);
});
