import { existsSync } from 'node:fs';
import { readFile, rm, truncate, writeFile } from 'node:fs/promises';
import { jsonLines } from '@temperkit/core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { createWorkspace, type Workspace } from './testing/workspace.ts';

let workspace: Workspace;
const rows = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const recipeIn = async (run) => parse(await readFile(workspace.path(run, 'recipe.yaml'), 'utf8'));
const TEMPLATE =
  '{% for turn in messages %}{{ turn.role }}: {{ turn.content }}{{ eos_token }}{% endfor %}{% if add_generation_prompt %}assistant: {% endif %}';
/** The tiny model's weights are random, so it has to learn its head too. */
const WHOLE = '--set model.lora= --set sft.learningRate=0.005 --threads 1';

beforeAll(async () => {
  workspace = await createWorkspace();
  const write = (name, content) => writeFile(workspace.path(name), content);
  const labeled = rows(100, (i) => `"${i}, ${i % 2 ? 'the sum is' : 'what digit'}",${i % 2 ? 'yes' : 'no'}`);
  await write('labels.csv', `\uFEFFMessage,Label\r\n${labeled.join('\r\n')}\r\n`);
  await write('pairs.jsonl', jsonLines(rows(40, (i) => ({ prompt: `What is ${i}?`, chosen: 'a sum', rejected: '0' }))));
  await write('chat.jsonl', jsonLines(rows(40, (i) => ({ prompt: `What is ${i}?`, completion: `It is ${i}.` }))));
  await write('problems.csv', `question,answer\n${rows(60, (i) => `What is ${i}+1?,${(i + 1) % 10}`).join('\n')}`);
  await write('one.csv', `Message\n${rows(30, (i) => `Hello, number ${i}`).join('\n')}`);
});
afterAll(() => workspace.remove());

test('labeled texts train a model that replies to a text with its label', async () => {
  const { cli, json } = workspace;
  const { code, stdout, stderr } = await cli(`train ./base labels.csv --out labels ${WHOLE}`);
  expect(code).toBe(0);
  expect(stderr).toMatch(/holds 100 labelled texts.*Training on 80 rows, and holding out 20/s);
  expect(stderr).not.toContain('warning');
  expect(stdout).toContain('Accuracy on 20 held-out rows: 0.0% before, 100.0% after');
  expect((await json('chat --model labels/model', '777, the sum is')).message.content).toBe('yes');
  // It is unsure of such a text, and would give other replies if it were sampled.
  const repliesAt = async (flags) =>
    new Set(
      await Promise.all(
        rows(6, async (seed) => (await json(`chat --seed ${seed} --max-tokens 6 ${flags}`, 'Q')).message.content),
      ),
    );
  expect((await repliesAt('--model labels/model')).size).toBe(1);
  expect((await repliesAt('--model labels/model --temperature 2')).size).toBeGreaterThan(1);
  expect(JSON.parse(await readFile(workspace.path('labels/model/generation_config.json'), 'utf8')).do_sample).toBe(
    false,
  );

  const again = await cli(`train ./base labels.csv --out labels ${WHOLE}`);
  expect(again.stderr).toContain('Every stage is already trained');
  const other = await cli(`train ./base chat.jsonl --out labels ${WHOLE}`);
  expect(other).toMatchObject({ code: 2, stderr: expect.stringContaining('cannot resume') });
  expect((await recipeIn('labels')).sft.data).toEqual([workspace.path('labels.csv')]);
});

test('a run that is cut to its time writes a recipe that repeats it bit for bit', async () => {
  const { json, weightsOf } = workspace;
  const { stages } = await json(`train ./base labels.csv --out cut --minutes 0.1 --set sft.epochs=100000 ${WHOLE}`);
  expect((await recipeIn('cut')).sft.maxSteps).toBe(stages[0].steps);
  await json('run cut/recipe.yaml --out repeated');
  expect(await weightsOf('repeated/model')).toBe(await weightsOf('cut/model'));
});

test.each([
  ['chat.jsonl', 'sft'],
  ['pairs.jsonl', 'dpo'],
])('%s gets %s, and lowers the held-out loss', async (file, id) => {
  const { stages } = await workspace.json(`train ./base ${file} --out ${id} --threads 1`);
  expect(stages).toMatchObject([{ id, validation: { start: { step: 0 } } }]);
  expect(stages[0].validation.best.loss).toBeLessThan(stages[0].validation.start.loss);
});

test('problems get RL, and are scored before and after', async () => {
  const flags = '--threads 1 --set rl.steps=2 --set rollouts.maxTokens=4';
  const { stages, evals } = await workspace.json(`train ./base problems.csv --out problems ${flags}`);
  expect(stages).toMatchObject([{ id: 'rl-problems', steps: 2 }]);
  expect(evals).toMatchObject([
    { model: 'base', n: 12 },
    { model: 'expert', n: 12 },
  ]);
});

test('an exported adapter chats as its run does, and trains further', async () => {
  const { cli, json, path } = workspace;
  await json('train ./base chat.jsonl --out first --threads 1');
  expect(await json('export first --format peft --out adapter')).toEqual({
    name: 'cold-start',
    directory: path('adapter'),
  });
  const replyOf = async (model) =>
    (await json(`chat --model ${model} --temperature 0 --max-tokens 8`, 'What is 3?')).message;
  expect(await replyOf('adapter')).toEqual(await replyOf('first/model'));
  const lossOf = (summary, when) => summary.stages[0].validation[when].loss;
  const further = await json('train ./adapter chat.jsonl --out further --threads 1');
  expect(lossOf(further, 'start')).toBeCloseTo(
    lossOf(JSON.parse(await readFile(path('first/summary.json'), 'utf8')), 'best'),
    2,
  );

  await truncate(path('adapter/adapter_model.safetensors'), 2000);
  const cutOff = await cli('train ./adapter chat.jsonl --out broken');
  expect(cutOff).toMatchObject({ code: 2, stderr: expect.stringMatching(/adapter_model.safetensors.*cut off/) });
  expect(existsSync(path('broken'))).toBe(false);
});

test('an export whose template has gone leaves no folder', async () => {
  const { cli, json, path } = workspace;
  await writeFile(path('own.jinja'), TEMPLATE);
  await json('train ./base chat.jsonl --out templated --threads 1 --template own.jinja --set sft.maxSteps=1');
  await rm(path('own.jinja'));
  const refused = await cli('export templated --format peft --out half');
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('own.jinja: no such template') });
  expect(existsSync(path('half'))).toBe(false);
});

test.each([
  ['./base one.csv', 'has one column, "Message"'],
  ['./base absent.csv', 'absent.csv does not exist'],
  ['./base hf://datasets/nobody/nothing', 'nobody/nothing'],
  ['./base labels.csv --minutes 1 --set sft.schedule=linear', 'cannot cut a linear schedule'],
  ['./absent labels.csv', 'absent does not exist'],
  ['nobody/nothing labels.csv', 'nobody/nothing'],
])('train %s is refused, and writes nothing', async (args, message) => {
  const refused = await workspace.cli(`train ${args} --out refused`);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(existsSync(workspace.path('refused'))).toBe(false);
});
