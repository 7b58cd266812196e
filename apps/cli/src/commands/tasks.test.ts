import { readFile, writeFile } from 'node:fs/promises';
import { afterAll, expect, it } from 'vitest';
import { jsonLines } from '../recipes/generated.ts';
import { createWorkspace } from '../testing/workspace.ts';

const { path, cli, json, remove } = await createWorkspace();
afterAll(remove);

it.concurrent('makes tasks that a recipe takes as they are', async () => {
  const rows = ['Alder', 'Birch', 'Cedar'].map((name, i) => ({
    title: `${name} Quay`,
    text: `${name} Quay was opened to ships in ${1801 + i} after a long delay.`,
  }));
  await writeFile(path('quays.jsonl'), jsonLines(rows));
  const { files } = await json('tasks --documents quays.jsonl --hops 1 --count 3 --out made');
  expect(files).toMatchObject([{ environment: 'search', tasks: 3 }]);

  const config = JSON.parse(await readFile(path('base/config.json'), 'utf8'));
  await writeFile(path('base/config.json'), JSON.stringify({ ...config, max_position_embeddings: 8192 }));
  const domains = { quays: { environment: 'search', train: files[0].path, harness: 'minimal' } };
  await writeFile(path('made.json'), JSON.stringify({ model: './base', domains, rl: { steps: 1 } }));
  const { code, stderr } = await cli('run made.json --dry-run');
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.not.stringContaining('skipped') });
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
