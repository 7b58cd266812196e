import { copyFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loadChatFormat } from '@temperkit/chat';
import { afterAll, beforeEach, expect, it } from 'vitest';
import { evaluate, findCheckpoint, planRun, readRun } from '../index.ts';
import { trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createTableRuntime } from '../testing/table-runtime.ts';
import { createWorld, type World } from '../testing/world.ts';

const scratch = scratchFolder(afterAll);
const TEMPLATE = '{{ greeting }}{% for m in messages %}{{ m.content }}<|im_end|>{% endfor %}';
let world: World;
beforeEach(async () => {
  world = await createWorld(scratch);
  await writeFile(world.path('model', 'tokenizer_config.json'), '{"eos_token": "<|endoftext|>"}');
  await writeFile(world.path('plain.jinja'), TEMPLATE);
});

const plan = (...set: string[]) => planRun({ recipe: world.recipe(...set), runtime: createTableRuntime() });

it('trains, evaluates and exports a model that has no template of its own', async () => {
  const alone = ['rl=', 'mopd=', 'eval={split: test, base: false, tasks: 4}'];
  await expect(trial(world, alone)).rejects.toThrow(/no chat template.*model\.template/);
  const set = [...alone, `model.template=${world.path('plain.jinja')}`, 'model.templateVariables.greeting=hi'];
  const { out, summary } = await trial(world, set);
  const { domains } = (await readRun(out)).recipe;
  const options = { runtime: createTableRuntime(), domains, tasks: 4, maxTokens: 24 };
  expect(await evaluate({ ...(await findCheckpoint(out)), ...options })).toEqual(summary.evals);

  await copyFile(world.path('model', 'tokenizer.json'), join(out, 'model', 'tokenizer.json'));
  const { tokenizer, prompt } = await loadChatFormat(join(out, 'model'));
  expect(tokenizer.decode(prompt([{ role: 'user', content: '?' }]).tokens)).toBe('hi?<|im_end|>');

  await expect(trial(world, [...set, 'model.templateVariables.greeting=ho'], { out })).rejects.toThrow(
    /greeting was "hi"/,
  );
  await writeFile(world.path('plain.jinja'), `!${TEMPLATE}`);
  await expect(trial(world, set, { out })).rejects.toThrow(/content of model\.template has changed/);
});

it('says up front if the model cannot write the end token, or will not be taught to', async () => {
  const warning = [expect.stringMatching(/<\|im_end\|>, which .* may never have learned/)];
  expect((await plan('model.template=chatml')).warnings).toEqual([]);
  expect((await plan('model.template=chatml', 'sft=')).warnings).toEqual(warning);
  expect((await plan('model.template=chatml', 'model.lora.rank=2')).warnings).toEqual(warning);
  await writeFile(world.path('model', 'config.json'), '{"vocabularySize": 257, "contextLength": 256}');
  await expect(plan('model.template=chatml')).rejects.toThrow(/cannot end a turn.* is token 258/);
});
