import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { asBegun } from '../recipe/defaults.ts';
import type { Recipe } from '../recipe/schema.ts';
import { planRun } from '../run/plan.ts';
import { loaded } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createTableRuntime } from '../testing/table-runtime.ts';
import { createWorld, writeLines, writeModel } from '../testing/world.ts';

const world = await createWorld(scratchFolder(afterAll));
await writeModel(world.path('model'), { contextLength: 4096 });
const tools = [{ type: 'function', function: { name: 'add', description: 'Adds.' } }];
const question = { role: 'user', content: 'q' };
const reply = { role: 'assistant', content: '3' };
const calling = (name: string) => [
  question,
  { role: 'assistant', tool_calls: [{ id: 'c', function: { name, arguments: '{"a": 1}' } }] },
  { role: 'tool', tool_call_id: 'c', content: 'result' },
  reply,
];

it("trains a row's calls under its tools, and skips a row that does not declare them", async () => {
  const file = world.path('calls.jsonl');
  await writeLines(file, [
    { messages: calling('add'), tools },
    { messages: calling('add'), tools: JSON.stringify(tools) },
    { messages: [question, reply], tools },
    { messages: [question, reply], tools: 'hammer' },
    { messages: [{ role: 'system', content: '<tools>add</tools>' }, question, reply], tools },
    { messages: calling('add') },
    { messages: calling('subtract'), tools },
  ]);
  const recipe = world.recipe(`sft.data=${file}`);
  const { inputs, sft } = await loaded(recipe);
  const [
    { format },
    {
      spans,
      reports: [report],
    },
  ] = [inputs, sft];
  const declares = spans.map(({ tokens }) => format.tokenizer.decode(tokens).includes('): Adds.'));
  expect(declares).toEqual([true, true, true, false, false]);
  const trained = spans.map(({ tokens, mask }) => format.tokenizer.decode(tokens.filter((_, i) => mask[i])));
  expect(trained[0]).toBe('<tool_call>\n{"name": "add", "arguments": {"a": 1}}\n</tool_call><|im_end|>3<|im_end|>');
  expect(report.skipped).toEqual([
    { line: 6, reason: expect.stringContaining('calls "add"') },
    { line: 7, reason: expect.stringContaining('calls "subtract"') },
  ]);
});

it('refuses a task whose prompt holds calls', async () => {
  await writeLines(world.path('tasks.jsonl'), [{ messages: [...calling('add'), question], tools, answer: 3 }]);
  const recipe = world.recipe(`domains.zoo.train=${world.path('tasks.jsonl')}`);
  await expect(planRun({ recipe, runtime: createTableRuntime() })).rejects.toThrow(
    'line 1: its prompt has "tool_calls"',
  );
});

it('declares tools in the flat shape, and trains the calls of ShareGPT', async () => {
  const flat = tools.map((tool) => tool.function);
  const turns = { human: 'q', function_call: '{"name": "add", "arguments": {"a": 1}}', observation: 'ok', gpt: '3' };
  await writeLines(world.path('shapes.jsonl'), [
    { messages: [question, reply], tools: flat },
    { conversations: Object.entries(turns).map(([from, value]) => ({ from, value })), tools: JSON.stringify(flat) },
  ]);
  const recipe = world.recipe(`sft.data=${world.path('shapes.jsonl')}`);
  const {
    inputs: { format },
    sft: { spans },
  } = await loaded(recipe);
  const textWhere = (trained: number) =>
    spans.map(({ tokens, mask }) => format.tokenizer.decode(tokens.filter((_, i) => mask[i] === trained)));
  expect(textWhere(0)).toEqual([expect.stringContaining('add(): Adds.'), expect.stringMatching(/Adds\..*\nok\n/s)]);
  expect(textWhere(1)[1]).toMatch(
    /^<tool_call>\n\{"name": "add", "arguments": \{"a": ?1\}\}\n<\/tool_call><\|im_end\|>3/,
  );
});

it("trains calls in the template's own way, and in <tool_call> blocks where a stored recipe names no way", async () => {
  const [base, file, out] = ['markup-model', 'markup.jsonl', 'markup-run'].map((name) => world.path(name));
  await writeModel(base, { contextLength: 4096 });
  await copyFile(
    new URL('../../../chat/fixtures/conventions/markup.jinja', import.meta.url),
    join(base, 'chat_template.jinja'),
  );
  await writeLines(file, [{ messages: calling('add'), tools }]);
  const recipe = world.recipe(`model.base=${base}`, `sft.data=${file}`);
  const trainedUnder = async (given: Recipe): Promise<string> => {
    const { inputs, sft } = await loaded(given);
    return inputs.format.tokenizer.decode(
      sft.spans.flatMap(({ tokens, mask }) => [...tokens].filter((_, i) => mask[i])),
    );
  };
  expect(await trainedUnder(recipe)).toContain('<function=add>\n<parameter=a>\n1\n');

  const stage = { kind: 'sft', name: 'cold-start', settings: {} };
  await mkdir(out);
  await writeFile(join(out, 'recipe.json'), JSON.stringify({ ...recipe, model: { base } }));
  expect(await trainedUnder(await asBegun(recipe, { directory: out, stages: { sft: stage } }))).toContain(
    '{"name": "add"',
  );
});
