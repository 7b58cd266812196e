import { readFile, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { jsonLines } from '@temperkit/core';
import { fails, replies, serveChat } from '@temperkit/core/testing';
import { afterAll, expect, it } from 'vitest';
import { createWorkspace } from '../testing/workspace.ts';

const { path, cli, json, remove } = await createWorkspace();
afterAll(remove);

const EXAMPLE = fileURLToPath(new URL('../../../../examples/linked-questions/recipe.yaml', import.meta.url));

it.concurrent("makes tasks that the example's recipe trains on as they are", async () => {
  const names = [...'bcdfghjklmnpqrstvwxz'].flatMap((letter) => [`A${letter}a`, `O${letter}o`]);
  const rows = names.flatMap((name, i) => [
    { title: `${name} Quay`, text: `${name} Quay was built by ${name}ro Works.` },
    {
      title: `${name}ro Works`,
      text: `${name}ro Works is a firm that first opened in ${1801 + i} after a long delay.`,
    },
  ]);
  await writeFile(path('quays.jsonl'), jsonLines(rows));
  const { files } = await json('tasks --documents quays.jsonl --count 5 --out made');
  expect(files).toMatchObject([{ environment: 'search', tasks: 5 }]);

  const config = JSON.parse(await readFile(path('base/config.json'), 'utf8'));
  await writeFile(path('base/config.json'), JSON.stringify({ ...config, max_position_embeddings: 8192 }));
  const smaller = ['sft.maxSteps=1', 'rl.steps=1', 'rollouts.groups=1', 'rollouts.maxTokens=4', 'eval.split=none'];
  const set = ['model.base=./base', `domains.lookup.train=${files[0].path}`, 'sft.maxTokens=4096', ...smaller];
  const summary = await json(`run ${EXAMPLE} --out trained --threads 1 ${set.map((one) => `--set ${one}`).join(' ')}`);
  expect(summary.synthesized).toMatchObject([{ tasks: 4, verified: 4 }]);
  expect(summary.data).toMatchObject([
    { rows: 4, skipped: 0 },
    { key: 'synthesize.lookup', rows: 4, skipped: 0 },
  ]);
  expect(summary.stages).toMatchObject([
    { id: 'sft', steps: 1 },
    { id: 'rl-lookup', steps: 1 },
  ]);
  expect(summary.stages[0].trainedTokens).toBeGreaterThan(0);
});

it.concurrent("writes with a server's model, and outlasts its rate limit", async ({ onTestFinished }) => {
  const { baseURL, requests, close } = await serveChat([fails(429, { 'retry-after': '0' })], replies('{"finer": []}'));
  onTestFinished(close);
  const flags = `--writer m --writer-url ${baseURL} --json-schema --temperature 0.5 --max-attempts 1`;
  const { stdout } = await cli(`tasks --kind code --topic dates ${flags} --out served --json`);
  expect(JSON.parse(stdout)).toMatchObject({ attempts: 1, rejected: { malformed: 1 } });
  expect(requests[1]).toMatchObject({ model: 'm', temperature: 0.5, response_format: { type: 'json_schema' } });
});

it.concurrent("writes with a file's model, and fails if no task is kept", async () => {
  const reply = "{ message: { role: 'assistant', content: 'No.' }, finishReason: 'stop' }";
  await writeFile(path('writer.ts'), `export default { complete: async () => (${reply}) };`);
  const { code, stdout, stderr } = await cli(
    'tasks --kind code --topic dates --writer writer.ts --count 1 --out none --json',
  );
  expect(JSON.parse(stdout)).toMatchObject({ attempts: 10, rejected: { malformed: 10 } });
  expect([code, stderr]).toEqual([1, expect.stringContaining('No task was kept')]);
});
