import { once } from 'node:events';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { readPairs } from '@temperkit/pipeline/internal';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createWorkspace, type Workspace } from '../testing/workspace.ts';
import { readGroups } from './files.ts';

let workspace: Workspace;
let url: string;

/** An OpenAI-compatible server whose model prefers the longer response. */
const server = createServer(async (request, response) => {
  const { messages } = await json(request);
  const [A, B] = [...messages[1].content.matchAll(/^Response [AB]: (.*)/gm)].map(([, text]) =>
    Math.min(10, text.length),
  );
  const content = JSON.stringify(A ? { scores: [{ criterion: 1, A, B }] } : { criteria: [{ text: 'It is long.' }] });
  const usage = { prompt_tokens: 1000, completion_tokens: 100 };
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: 'stop' }], usage }));
});

async function saved(name: string, text: string): Promise<string> {
  await writeFile(workspace.path(name), text);
  return workspace.path(name);
}

beforeAll(async () => {
  workspace = await createWorkspace();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${server.address().port}/v1`;
  await saved('groups.csv', 'prompt,completion\nq,xx\nr,y\nq,xxx\nr,yy\nq,x\n');
  await saved('pairs.csv', 'input;output_1;output_2;label\nq;xx;x;1\nr;xx;x;2\ns;x;xx;2\nt;x;xx;0\n');
});
afterAll(() => {
  server.close().closeAllConnections();
  return workspace.remove();
});

test('a group is a list, numbered columns, or the rows that share a prompt', async () => {
  const candidatesIn = async (file) => (await readGroups(await file, {})).groups.map(({ group }) => group.candidates);
  expect(await candidatesIn(workspace.path('groups.csv'))).toEqual([
    ['xx', 'xxx', 'x'],
    ['y', 'yy'],
  ]);
  expect(await candidatesIn(saved('a.jsonl', '{"prompt": "q", "output_10": "z", "Output 2": 7}'))).toEqual([
    ['7', 'z'],
  ]);
  const table = await saved(
    'b.csv',
    'prompt,candidates,answer,base_length\nq,"[""x"",""y""]",z,40\nr,[x],z,\ns,"[""x""]",z,1.200\n',
  );
  const { groups, skipped } = await readGroups(table, { criterion: 'c' });
  expect(groups).toMatchObject([
    { line: 2, group: { candidates: ['x', 'y'], reference: 'z', baseLength: 40, criterion: 'c' } },
  ]);
  expect(skipped).toEqual([
    { line: 3, reason: expect.stringContaining('not JSON') },
    { line: 4, reason: expect.stringContaining('baseLength') },
  ]);
  await expect(readPairs(table, {})).rejects.toThrow('b.csv line 2: a pair needs "output_1"');
});

test('rank stops at its cap, with what it has', async () => {
  const limits = '--concurrency 1 --max-tokens 100 --prices 1,10 --max-cost 0.017';
  const { code, stdout, stderr } = await workspace.cli(
    `judge rank groups.csv --url ${url} --model m ${limits} --cache replies --audit audit.jsonl`,
  );
  expect([code, stderr]).toEqual([1, expect.stringContaining('spending cap of 0.017, with 0.016 spent')]);
  expect(stdout).toMatch(/^line 2\n {2}1\.000 {2}#2 {2}xxx\n.*^line 3 {2}Not reached/ms);
  expect(await readdir(workspace.path('replies'))).toHaveLength(8);
  const [first] = (await readFile(workspace.path('audit.jsonl'), 'utf8')).split('\n');
  expect(JSON.parse(first)).toMatchObject({ line: 2, audit: { rubric: [{ text: 'It is long.' }] } });
});

test('rank takes a limit in tokens, and fails where the same number is taken as characters', async () => {
  const candidates = [2, 3, 4].map((tokens) => ({ text: 'x'.repeat(2 * tokens), tokens }));
  const rows = [
    { prompt: 'q', candidates },
    { prompt: 'r', candidates, base_tokens: 3 },
  ];
  await saved('counted.jsonl', rows.map((row) => JSON.stringify(row)).join('\n'));
  await saved('one.jsonl', JSON.stringify(rows[0]));
  const rank = (rest) => workspace.cli(`judge rank ${rest} --url ${url} --model m --json`);
  const { groups } = JSON.parse((await rank('counted.jsonl --base-tokens 2')).stdout);
  expect(groups.map(({ ranking }) => ranking)).toEqual([
    [1, 0, 2],
    [2, 1, 0],
  ]);
  expect(await rank('one.jsonl --base-length 2')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('limit of 3 characters'),
  });
});

test('calibrate takes a model from a file', async () => {
  await saved(
    'first.ts',
    "import { scriptedChatModel } from '@temperkit/core/testing';\nexport default scriptedChatModel(() => 'Winner: A');",
  );
  const { code, stdout, stderr } = await workspace.cli(
    'judge calibrate pairs.csv --judge first.ts --protocol one-prompt',
  );
  expect([code, stderr]).toEqual([0, expect.stringContaining('pairs.csv line 5: the label is "0"')]);
  expect(stdout).toMatch(/^order flips +1\.000 +\[0\.439, 1\.000\] +3$/m);
});

test('serve runs a local model, and an untrained one gets no score', async () => {
  let answer: Promise<unknown> | undefined;
  const { code } = await workspace.cli('judge serve --model base --port 0 --max-tokens 2', {
    onLine(line, child) {
      const [address] = /http\S+\/grade/.exec(line) ?? [];
      if (!address) return;
      const body = JSON.stringify({ prompt: 'q', candidates: ['x', 'y'] });
      answer = fetch(address, { method: 'POST', headers: { 'content-type': 'application/json' }, body })
        .then((response) => response.json())
        .finally(() => child.kill('SIGTERM'));
    },
  });
  expect(code).toBe(143);
  expect(await answer).toMatchObject({ rewards: [null, null], failure: expect.stringContaining('holds no list') });
});
