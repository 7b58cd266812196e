import { existsSync } from 'node:fs';
import { cp, readFile, writeFile } from 'node:fs/promises';
import type { EvalResult, Plan, Summary } from '@temperkit/pipeline';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createWorkspace, type Outcome, type Workspace } from './testing/workspace.ts';

let workspace: Workspace;
let run: Outcome;
let summary: Summary;

beforeAll(async () => {
  workspace = await createWorkspace();
  run = await workspace.cli('run recipe.json --out run');
  expect(run.code, run.stderr).toBe(0);
  summary = JSON.parse(await readFile(workspace.path('run/summary.json'), 'utf8'));
});
afterAll(() => workspace.remove());

test('run prints scores and next steps, and plain lines of progress when there is no terminal', () => {
  expect(run.stdout).toMatch(/^student +sums +low +4 +\d\.\d{3} \[/m);
  expect(run.stdout).toContain('temperkit chat --model run --effort low');
  expect(run.stderr).toMatch(/^\[1\/5\] \S+ 3\/6 .* left +loss \d/m);
  expect(run.stdout + run.stderr).not.toContain('\u001b');
});

test("eval repeats a run's own scores, and takes other data", async () => {
  const { evals } = await workspace.json('eval --model run');
  expect(evals).toEqual(summary.evals.filter(({ model }) => model === 'student'));
  await writeFile(workspace.path('mine.csv'), 'Sum,Result\n1+1,2\n2+2,4\n');
  const other = await workspace.json('eval --model base --data mine.csv --map prompt=Sum,answer=Result --max-tokens 3');
  expect(other.evals.map(({ decoding, n }: EvalResult) => [decoding, n])).toEqual([
    ['sampled', 2],
    ['greedy', 2],
  ]);
});

test('export writes any checkpoint, and never over a folder in use', async () => {
  await workspace.json('export run --checkpoint cold-start --out cold');
  const score = (model: string) => workspace.json(`score --tokens 1,2,3 --model ${model}`);
  expect(await score('cold')).toEqual(await score('run --checkpoint cold-start'));
  expect(await workspace.weightsOf('cold')).not.toBe(await workspace.weightsOf('run/model'));
  expect((await workspace.cli('export run --out cold')).code).toBe(2);
});

test.for(['native', 'wasm'])('score agrees with transformers on %s, with no tokenizer', async (backend) => {
  const fixture = new URL('../../../packages/engine/fixtures/qwen3', import.meta.url);
  await cp(fixture, workspace.path(backend), { recursive: true });
  const expected = JSON.parse(await readFile(workspace.path(backend, 'expected.json'), 'utf8'));
  const printed = await workspace.json(`score --model ${backend} --tokens ${expected.tokens} --backend ${backend}`);
  expect(printed).toEqual({ logprobs: expected.logprobs.map((value: number) => expect.closeTo(value, 3)) });
});

test('chat answers an argument and a pipe alike, and prints no control characters', async () => {
  const command = 'chat --model base --seed 1 --temperature 1 --max-tokens 100';
  const reply = await workspace.json(`${command} 1+2`);
  expect(await workspace.json(command, '1+2\n')).toEqual(reply);
  const control = /[^\P{Cc}\t\n]/u;
  expect(reply.message.content).toMatch(control);
  expect((await workspace.cli(`${command} 1+2`)).stdout).not.toMatch(control);
});

test('a model with no template takes one from the recipe, through to chat and export', async () => {
  await cp(workspace.path('base'), workspace.path('bare'), { recursive: true });
  await writeFile(workspace.path('bare/tokenizer_config.json'), '{"eos_token": "<|endoftext|>"}');
  await workspace.json(
    'run recipe.json --out given --set model.base=bare --set model.template=chatml --set rl= --set mopd=',
  );
  await workspace.json('export given --out given-export');
  const reply = (model: string) => workspace.json(`chat --model ${model} --seed 1 --max-tokens 5 1+2`);
  expect(await reply('given-export')).toEqual(await reply('given'));
  expect(await reply('bare --template chatml')).toEqual(await reply('base'));
});

test('data inspect gives rows and skipped lines', async () => {
  await writeFile(workspace.path('rows.jsonl'), '{"q":"1+1","r":2}\nnot json\n');
  expect(await workspace.json('data inspect rows.jsonl --map prompt=q,answer=r')).toMatchObject({
    rows: [{ messages: [{ role: 'user', content: '1+1' }], answer: '2' }],
    skipped: [{ line: 2, reason: expect.any(String) }],
  });
});

test('init writes a project that runs, and overwrites nothing', async () => {
  await workspace.json('init project --model base');
  const sizes = '--set rollouts.maxTokens=4 --set rl.steps=1 --set mopd= --set sft.maxSteps=2';
  const { evals }: Summary = await workspace.json(`run project/recipe.yaml --out project/run ${sizes}`);
  expect(new Set(evals.map(({ model }) => model))).toEqual(new Set(['base', 'cold-start', 'expert']));
  await writeFile(workspace.path('project/recipe.yaml'), 'mine');
  expect((await workspace.cli('init project')).code).toBe(2);
  expect(await readFile(workspace.path('project/recipe.yaml'), 'utf8')).toBe('mine');
});

test('a dry run of the built-in recipe counts over-long rows and writes no run', async () => {
  const plan: Plan = await workspace.json('run smoke --out dry --dry-run --set sft.maxTokens=100');
  expect(plan.stages).toHaveLength(13);
  expect(plan.data.some(({ overLong }) => overLong.length > 0)).toBe(true);
  expect(plan.trainSeconds).toBeGreaterThan(0);
  expect(existsSync(workspace.path('dry'))).toBe(false);
});

test('doctor passes on a machine that runs these tests', async () => {
  expect(await workspace.json('doctor')).toMatchObject({ ok: true });
});

test.for([
  ['tune', /unknown command/],
  ['run recipe.json', /--out/],
  ['run recipe.json --out x --seed 1.5', /whole number/],
  ['run recipe.json --out x --set rl.stepz=1', /rl\.stepz/],
  ['run missing.yaml --out x', /no such recipe file.*smoke/],
  ['score --model base --tokens 1,x', /token ids/],
  ['score --model base --tokens 1,99999', /99999/],
  ['score --model ./missing --tokens 1,2', /there is no folder/],
  ['chat --model run --checkpoint best hello', /It has: base, cold-start/],
  ['eval --model base', /--data/],
  ['data inspect missing.csv', /missing\.csv/],
] as const)('%s is a mistake that exits with 2', async ([args, message]) => {
  const { code, stdout, stderr } = await workspace.cli(`${args} --json`);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});
