import { readFile, writeFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createWorkspace, type Workspace } from './testing/workspace.ts';

let workspace: Workspace;
beforeAll(async () => {
  workspace = await createWorkspace();
});
afterAll(() => workspace.remove());

test('a recipe of a draft alone gives a run and a folder that chat with it, and another model refuses it', async () => {
  const draft = { data: 'train.jsonl', maxTokens: 6, vocabulary: 40, epochs: 1 };
  await writeFile(workspace.path('draft.json'), JSON.stringify({ model: './base', draft }));
  expect(await workspace.json('run draft.json --out run')).toMatchObject({ stages: [{ id: 'draft', steps: 1 }] });

  // A length is an error where no draft is found.
  const chat = 'chat 1+2 --seed 1 --max-tokens 20 --model';
  const replies = await Promise.all(
    ['run --draft-length 3', 'run/model --draft-length 3', 'run/model --no-draft'].map((flags) =>
      workspace.json(`${chat} ${flags}`),
    ),
  );
  expect(replies).toEqual(Array(3).fill(replies[2]));

  const weights = await readFile(workspace.path('base/model.safetensors'));
  weights[weights.length - 4] ^= 1;
  await writeFile(workspace.path('base/model.safetensors'), weights);
  const { code, stderr } = await workspace.cli('eval --model base --data test.jsonl --draft run/model/draft');
  expect([code, stderr]).toEqual([2, expect.stringMatching(/The draft in run\/model\/draft .* has other weights/)]);
});
