import { afterAll, expect, it } from 'vitest';
import { planRun } from '../plan.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createTableRuntime } from '../testing/table-runtime.ts';
import { createWorld, writeLines, writeModel } from '../testing/world.ts';
import { loadInputs } from './inputs.ts';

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
  const {
    format,
    sft: spans,
    reports: [report],
  } = await loadInputs(recipe, createTableRuntime(), undefined);
  const declares = spans.map(({ tokens }) => format.tokenizer.decode(tokens).includes('"description": "Adds."'));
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
