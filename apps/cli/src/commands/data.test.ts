import { writeFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { createWorkspace } from '../testing/workspace.ts';

const { path, cli, json, remove } = await createWorkspace();
afterAll(remove);

test('data inspect names what nothing reads, and what SFT leaves out', async () => {
  const messages = [
    { role: 'user', content: 'q', mood: 'calm' },
    { role: 'assistant', content: 'a' },
  ];
  const rows = [
    { messages, source: 'web', tools: [{ name: 'lookup' }] },
    { messages, label: false },
  ];
  writeFileSync(path('rows.jsonl'), rows.map((row) => JSON.stringify(row)).join('\n'));
  const [{ stdout }, result] = await Promise.all([cli('data inspect rows.jsonl'), json('data inspect rows.jsonl')]);
  expect(result).toMatchObject({ unused: ['mood', 'source'] });
  expect(stdout).toMatch(/tools +lookup.*\(not trained\).*not to be trained: 1\..*Not used: mood, source\./s);
});

test("a recipe and its template are read in the data's encodings", async () => {
  const template = '{% for m in messages %}{{ m.content }}{{ eos_token }}{% endfor %}';
  writeFileSync(path('modèle.jinja'), Buffer.from(`\ufeff${template}`, 'utf16le'));
  writeFileSync(path('sums.csv'), 'prompt,completion\n1+1,2\n');
  const recipe = 'model: { base: ./base, template: modèle.jinja }\nsft: { data: sums.csv }\n';
  writeFileSync(path('western.yaml'), Buffer.from(recipe, 'latin1'));
  const { code, stderr } = await cli('run western.yaml --dry-run');
  expect(code, stderr).toBe(0);
});
