import { readFile, writeFile } from 'node:fs/promises';
import { EFFORT_SENTENCES } from '@temperkit/chat';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createWorkspace, type Workspace } from './testing/workspace.ts';

let workspace: Workspace;
const read = (...path: string[]): Promise<string> => readFile(workspace.path(...path), 'utf8');

beforeAll(async () => {
  workspace = await createWorkspace();
  const recipe = JSON.parse(await read('recipe.json'));
  const short = {
    sft: { ...recipe.sft, epochs: 1 },
    rl: { ...recipe.rl, steps: 1 },
    mopd: { ...recipe.mopd, steps: 1 },
  };
  await writeFile(workspace.path('short.json'), JSON.stringify({ ...recipe, ...short, runtime: { threads: 1 } }));
  await workspace.json('run short.json --out run');
});
afterAll(() => workspace.remove());

async function effortsStated(model: string, out: string): Promise<string[]> {
  await workspace.json(`export ${model} --format gguf --out ${out}`);
  const modelfile = await read(out, 'Modelfile');
  return Object.entries(EFFORT_SENTENCES).flatMap(([effort, sentence]) =>
    modelfile.includes(sentence) ? [effort] : [],
  );
}

test('the Modelfile states the efforts of a student, from its run or its folder, and none for a cold start', async () => {
  expect(await effortsStated('run --checkpoint cold-start', 'cold')).toEqual([]);
  expect(await effortsStated('run', 'student')).toEqual(['low', 'max']);
  expect(await effortsStated('run/model', 'folder')).toEqual(['low', 'max']);
});

test('with default settings an export has one template, which knows tools, in its folder and its GGUF', async () => {
  await workspace.json('export run --format gguf --out gguf');
  expect(JSON.parse(await read('base', 'tokenizer_config.json'))).toHaveProperty('chat_template');
  expect(JSON.parse(await read('run', 'model', 'tokenizer_config.json'))).not.toHaveProperty('chat_template');
  for (const text of [await read('run', 'model', 'chat_template.jinja'), await read('gguf', 'model.gguf')]) {
    expect(text.includes('Call a tool as')).toBe(true);
  }
});
