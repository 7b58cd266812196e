import { loadChatFormat } from '@temperkit/chat';
import { afterAll, expect, it } from 'vitest';
import { evaluate } from '../index.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createTableRuntime } from '../testing/table-runtime.ts';
import { createWorld, writeLines } from '../testing/world.ts';

const world = await createWorld(scratchFolder(afterAll));
const { tokenizer, stopTokens } = await loadChatFormat(world.path('model'));

/** The score of a model that always gives this reply. */
async function scoreOf(reply: string, verifier: string, rows: object[]) {
  await writeLines(world.path('quiz.jsonl'), rows);
  const table = createTableRuntime();
  const tokens = [...tokenizer.encode(reply), stopTokens[0]];
  const open = async (options) => {
    const model = await table.open(options);
    const sample = async (request) => ({
      ...(await model.sample(request)),
      tokens,
      logprobs: tokens.map(() => 0),
      versions: tokens.map(() => 0),
      stopReason: 'stop',
    });
    return Object.create(model, { sample: { value: sample } });
  };
  const warnings: string[] = [];
  const [{ score }] = await evaluate({
    runtime: { ...table, open },
    base: world.path('model'),
    domains: { quiz: { test: world.path('quiz.jsonl'), verifier } },
    greedy: false,
    onEvent: (event) => event.type === 'warning' && /option/.test(event.message) && warnings.push(event.message),
  });
  return { score, warnings };
}

const choices = ['oak', 'pear', 'iron'];
const LISTED = [
  { question: 'A fruit?', choices, answer: 1 },
  { question: 'A metal?', choices, answer: 2 },
];
const WRITTEN = ['B', 'C'].map((answer) => ({ prompt: `Pick ${answer}: (A) oak (B) pear (C) iron`, answer }));

it.each([
  ['in a column', LISTED],
  ['in the prompt', WRITTEN],
])('grades the letter of options %s, whichever verifier is named', async (_, rows) => {
  expect(await scoreOf('The answer is B. pear', 'choice', rows)).toEqual({ score: 0.5, warnings: [] });
  for (const verifier of ['number', 'exact']) {
    expect(await scoreOf('The answer is B. pear', verifier, rows)).toEqual({
      score: 0.5,
      warnings: [expect.stringMatching(/2 tasks .*verifier: choice/)],
    });
  }
});

it('leaves a letter that is no option to the exact verifier', async () => {
  const rows = [{ prompt: 'What follows A?', answer: 'B' }];
  expect(await scoreOf('It is B.', 'exact', rows)).toEqual({ score: 0, warnings: [] });
});

it('warns of lettered options whose answers are not letters', async () => {
  const { warnings } = await scoreOf('B', 'number', [{ prompt: '3 + 4?\nA. 6\nB. 7', answer: '7' }]);
  expect(warnings).toEqual([expect.stringMatching(/1 tasks .*answers are not letters/)]);
});
