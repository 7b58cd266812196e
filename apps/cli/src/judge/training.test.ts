import { writeFile } from 'node:fs/promises';
import { jsonLines } from '@temperkit/core';
import { expect, onTestFinished, test } from 'vitest';
import { createWorkspace } from '../testing/workspace.ts';

test('a model that is trained on the rows of some pairs judges others by its probabilities', async () => {
  const { path, json, cli, remove } = await createWorkspace();
  onTestFinished(remove);
  const pairsOf = (prompts) => jsonLines([...prompts].map((prompt) => ({ prompt, chosen: '7', rejected: '1' })));
  await writeFile(path('taught.jsonl'), pairsOf('abcd'));
  await writeFile(path('held-out.jsonl'), pairsOf('uvwxyz'));
  await writeFile(
    path('opposite.jsonl'),
    jsonLines([...'abcd'].map((prompt) => ({ prompt, chosen: '1', rejected: '7' }))),
  );

  const agreementAfter = async (name) => {
    expect(await json(`judge rows ${name}.jsonl --out ${name}-rows.jsonl`)).toMatchObject({ rows: 8, ties: 0 });
    const sft = { data: `${name}-rows.jsonl`, epochs: 30, batchSize: 8, learningRate: 3e-3 };
    await writeFile(path(`${name}.json`), JSON.stringify({ model: './base', sft, runtime: { threads: 1 } }));
    await json(`run ${name}.json --out ${name}`);
    return (await json(`judge calibrate held-out.jsonl --model ${name} --protocol choice --padded 0`)).decided;
  };
  expect(await Promise.all(['taught', 'opposite'].map(agreementAfter))).toMatchObject([
    { rate: 1, n: 6 },
    { rate: 0, n: 6 },
  ]);
  expect(await cli('judge rows taught.jsonl --out taught-rows.jsonl')).toMatchObject({ code: 2 });
});
