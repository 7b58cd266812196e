import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readTasks } from './index.ts';
import { assistant, trained, user } from './testing/rows.ts';
import { save, saveLines } from './testing/scratch.ts';

const choices = ['red', 'green', 'blue'];
const prompt = 'Grass?\n\nA. red\nB. green\nC. blue';
const question = 'Grass?';
const answers = async (...rows: object[]) => (await readTasks(saveLines(...rows))).tasks.map(({ answer }) => answer);

it.each<[string, object]>([
  ['an index', { question, choices, answer: 1 }],
  ['a letter', { question, options: choices, answer: '(b)' }],
  ["the option's text", { question, choices, answer: 'Green' }],
  ['a letter and its text', { question, choices, answer: 'B) green' }],
  ['a completion', { question, choices, output: 'green' }],
  ["ARC's shape", { question, choices: { text: choices, label: ['1', '2', '3'] }, answerKey: '2' }],
  ['labelled objects', { question, choices: choices.map((text, i) => ({ label: 'XYZ'[i], text })), answer: 'Y' }],
  ["MedQA's shape", { question, options: { C: 'blue', A: 'red', B: 'green', D: null }, answer: 'green' }],
  ["AQuA's shape", { question, options: ['A)red', 'B)green', 'C)blue'], correct: 'B' }],
  ["HellaSwag's shape", { ctx: question, endings: choices, label: '1' }],
  ["MedMCQA's shape", { question, opa: 'red', opb: 'green', opc: 'blue', cop: 1 }],
  ['numbered columns', { question, option1: 'red', option2: 'green', option3: 'blue', answer: '2' }],
  ['lettered columns', { question, A: 'red', B: 'green', C: 'blue', D: '', answer: 'B' }],
  ['JSON text', { question, choices: JSON.stringify(choices), answer: '1' }],
  ["NumPy's text", { question, choices: `['red' "green"\n 'blue']`, answer: '1' }],
  ['a prompt that lists them already', { question: prompt, choices, answer: 1 }],
])('reads options with %s', async (_, row) => {
  const read = await readTasks(saveLines(row));
  expect(read).toMatchObject({ tasks: [{ messages: [user(prompt)], answer: 'B' }], unused: [] });
  expect(await trained(row)).toEqual([user(prompt), assistant('B')]);
});

it('takes options from the columns that a map names, or from none', async () => {
  const file = save('a.csv', 'question,First,Second,Third,answer\nGrass?,red,green,blue,B\n');
  expect((await readTasks(file, { map: 'choices=First+Second+Third' })).tasks[0]?.messages).toEqual([user(prompt)]);
  expect(await trained({ question, choices, answer: 1 }, 'choices=')).toEqual([user(question), assistant('1')]);
});

it("lets the file's other rows settle what a number means", async () => {
  const numbers = { question, choices: ['1', '2', '3'], answer: 2 };
  expect(await answers(numbers, { question, choices, answer: 0 })).toEqual(['C', 'A']);
  expect(await answers(numbers, { question, choices, answer: 'red' })).toEqual(['B', 'A']);
  expect(await answers({ question, choices, answer: 1 }, { question, choices, answer: 3 })).toEqual(['A', 'C']);
});

it.each([
  [{ choices: ['1', '2', '3'], answer: 2 }, 'could mean option B or C'],
  [{ choices: ['B', 'A', 'O'], answer: 'A' }, 'could mean option A or B'],
  [{ choices, answer: 'pink' }, 'is none of the 3 options'],
  [{ choices, answer: -1 }, 'is none of the 3 options'],
  [{ choices: 'red, green, blue', answer: 1 }, 'cannot be told apart'],
  [{ choices: Array.from({ length: 27 }, (_, i) => `x${i}`), answer: 0 }, 'only 26 letters'],
])('does not guess at %j', async (row, reason) => {
  await expect(answers({ question, ...row })).rejects.toThrow(reason);
});

it.each([{ a: 1, b: 0, c: 1 }, { options: { verbose: true } }])('finds no options in %j', async (columns) => {
  const read = await readTasks(saveLines({ question, answer: 2, ...columns }));
  expect(read).toMatchObject({ tasks: [{ messages: [user(question)], answer: '2' }], unused: Object.keys(columns) });
});

it('never returns a wrong letter, however a file names its options', async () => {
  const options = fc.shuffledSubarray(['0', '1', '2', '3', 'A', 'B', 'x', 'y'], { minLength: 3, maxLength: 3 });
  const rows = fc.array(fc.record({ choices: options, right: fc.nat(2) }), { minLength: 1, maxLength: 6 });
  const property = fc.asyncProperty(rows, fc.nat(2), async (all, style) => {
    const lines = all.map(({ choices, right }) => ({
      question,
      choices,
      answer: [right, 'ABC'[right], choices[right]][style],
    }));
    const { tasks } = await readTasks(saveLines(...lines, { question }));
    for (const { line, answer } of tasks.slice(0, -1)) expect(answer).toBe('ABC'[all[line - 1]?.right ?? -1]);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
