import { readFile, writeFile } from 'node:fs/promises';
import { afterAll, expect, test } from 'vitest';
import { createWorkspace } from './testing/workspace.ts';

const { path, cli, json, remove } = await createWorkspace();
afterAll(remove);

test('data inspect --model marks and counts the tokens that SFT trains', async () => {
  const { rows } = await json('data inspect demonstrations.jsonl --model base');
  const { stages } = await json(
    'run recipe.json --out run --set rl= --set mopd= --set sft.epochs=1 --set eval.split=none',
  );
  expect(rows.reduce((sum, { trainedTokens }) => sum + trainedTokens, 0)).toBe(stages[0].trainedTokens);

  await writeFile(path('rows.csv'), 'prompt,completion\n1+1,2\n');
  expect((await cli('data inspect rows.csv --model run')).stdout).toMatch(/user\n1\+1.*assistant\n⟦2<\|im_end\|>⟧/s);
});

test('eval decodes greedily alone, scores by a column, and writes over no transcripts', async () => {
  const command =
    'eval --model base --data test.jsonl --greedy-only --by split --max-tokens 4 --transcripts out/all.jsonl';
  expect((await cli(command)).stdout).toMatch(/greedy \[95%\].*\n.*\n +test +4 /);
  const written = await readFile(path('out/all.jsonl'), 'utf8');
  const lines = written
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines.map(({ decoding, messages }) => [decoding, messages.at(-1).role])).toEqual(
    Array(4).fill(['greedy', 'assistant']),
  );
  expect(await cli(command)).toMatchObject({ code: 2, stderr: expect.stringContaining('exists') });
  expect(await readFile(path('out/all.jsonl'), 'utf8')).toBe(written);
});
