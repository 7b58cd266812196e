import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { createWorkspace } from './testing/workspace.ts';

const { path, cli, remove } = await createWorkspace();
afterAll(remove);

test('a file larger than the heap is inspected, and a run says that it cannot hold it', async () => {
  const rows = gzipSync(`${JSON.stringify({ prompt: 'a'.repeat(100_000), answer: 1 })}\n`.repeat(100), { level: 1 });
  writeFileSync(path('large.jsonl.gz'), Buffer.concat(Array.from({ length: 30 }, () => rows)));
  const env = { NODE_OPTIONS: '--max-old-space-size=200' };
  const [inspected, run] = await Promise.all([
    cli('data inspect large.jsonl.gz', { env }),
    cli('run recipe.json --dry-run --set sft.data=large.jsonl.gz', { env }),
  ]);
  expect(inspected.stdout).toContain('Rows: 3,000.');
  expect(run).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/large\.jsonl\.gz line \d+: .*max-old-space-size/),
  });
});

test.each([
  ['long.yaml', `model: ${'a'.repeat(5e6)}`, 'at most 4 MiB'],
  ['deep.yaml', `model: ./base\nsft: ${'['.repeat(50_000)}`, 'deep.yaml line 2'],
  [
    'deep.json',
    `{"model": "./base", "domains": {"a": {"options": {"a": ${'['.repeat(200)}${']'.repeat(200)}}}}}`,
    '100 levels',
  ],
  ['loop.yaml', 'model: ./base\ndomains: { a: { options: &a { a: *a } } }', '100 levels'],
])('the recipe %s is refused', async (name, text, message) => {
  writeFileSync(path(name), text);
  expect(await cli(`run ${name} --dry-run`)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test('a key that a server quotes back reaches no file of the run, and no output', async () => {
  const refuser = createServer(({ headers }, response) =>
    response.writeHead(401).end(`Refused ${headers.authorization ?? headers['x-api-key']}`),
  );
  await once(refuser.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => refuser.close());
  const url = `http://127.0.0.1:${refuser.address().port}/v1`;
  const recipe = JSON.parse(readFileSync(path('recipe.json'), 'utf8'));
  const server = { url, keyEnv: 'THE_KEY' };
  const { reward: _, ...sums } = recipe.domains.sums;
  // Only a reply that ends reaches a judge.
  const ending = { sft: { ...recipe.sft, epochs: 30 }, rollouts: { groups: 10, groupSize: 2, maxTokens: 64 } };
  const uses = {
    judge: { ...ending, domains: { sums: { ...sums, judge: { ...server, name: 'm', sigma: null } } } },
    teacher: { synthesize: { model: { ...server, name: 'm' } } },
    tinker: { runtime: { tinker: server }, export: false, model: { base: './base', lora: { rank: 2 } } },
    mcp: {
      domains: { sums: { ...sums, environment: 'calculator', harness: { mcp: { a: { url, tokenEnv: 'THE_KEY' } } } } },
    },
  };
  const before = new Set(readdirSync(path(), { recursive: true }));
  const outputs = await Promise.all(
    Object.entries(uses).map(([name, changes]) => {
      writeFileSync(path(`${name}.json`), JSON.stringify({ ...recipe, ...changes }));
      return cli(`run ${name}.json --out ${name} --threads 1`, { env: { THE_KEY: 'sk-very-secret' } });
    }),
  );
  for (const { stdout, stderr } of outputs) {
    expect(stderr).toContain('[the key]');
    expect(stdout + stderr).not.toContain('very-secret');
  }
  const written = readdirSync(path(), { recursive: true }).filter(
    (name) => !before.has(name) && statSync(path(name)).isFile(),
  );
  expect(written).toContain('judge/report.html');
  expect(written.filter((name) => readFileSync(path(name)).includes('very-secret'))).toEqual([]);
});
