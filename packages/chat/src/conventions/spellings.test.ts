import { at, type Message, type ToolSpec } from '@temperkit/core';
import { scriptedSampler } from '@temperkit/core/testing';
import { expect, it } from 'vitest';
import { loadConvention, templateOf } from '../../fixtures/conventions.ts';
import { call, calling, TOOLS } from '../../fixtures/turns.ts';
import { createRecorder, createReplyReader } from '../index.ts';

const QUESTION: Message = { role: 'user', content: 'q' };
const TWO = calling(call(1, 'add', '{"a":"it\'s","b":[true,1e2]}'), call(2, 'add', ''));
const JSON_ARGUMENTS = '{"a": "it\'s", "b": [true, 100.0]}';
const hermes = (text: string) => `<tool_call>\n{"name": "add", "arguments": ${text}}\n</tool_call>`;

it.each<[string, string]>([
  ['hermes', `${hermes(JSON_ARGUMENTS)}\n${hermes('{}')}`],
  ['hermes-asked', `${hermes(JSON_ARGUMENTS)}\n${hermes('{}')}`],
  [
    'markup',
    "<tool_call>\n<function=add>\n<parameter=a>\nit's\n</parameter>\n<parameter=b>\n[true, 100.0]\n</parameter>\n</function>\n</tool_call>\n<tool_call>\n<function=add>\n</function>\n</tool_call>",
  ],
  ['llama', `{"name": "add", "parameters": ${JSON_ARGUMENTS}}; {"name": "add", "parameters": {}}`],
  ['granite', `<|tool_call|>[{"name": "add", "arguments": ${JSON_ARGUMENTS}}, {"name": "add", "arguments": {}}]`],
  [
    'mistral-list',
    `[TOOL_CALLS][{"name": "add", "arguments": ${JSON_ARGUMENTS}, "id": "call00001"}, {"name": "add", "arguments": {}, "id": "call00002"}]`,
  ],
  ['mistral', `[TOOL_CALLS]add[ARGS]${JSON_ARGUMENTS}[TOOL_CALLS]add[ARGS]{}`],
  ['python', '<|tool_call_start|>[add(a="it\'s", b=[True, 100.0]), add()]<|tool_call_end|>'],
  ['python-asked', '<|tool_call_start|>[add(a="it\'s", b=[true, 100.0]), add()]<|tool_call_end|>'],
])('writes two calls under %s as Python would', async (name, written) => {
  const format = await loadConvention(name);
  expect(format.tokenizer.decode(format.reply([QUESTION], TWO, { tools: TOOLS }))).toBe(`${written}<|im_end|>`);
});

async function read(name: string, written: string, tools: ToolSpec[] = TOOLS) {
  const format = await loadConvention(name);
  const { content, tool_calls: calls = [] } = format.parse([], format.tokenizer.encodeRaw?.(written) ?? [], {
    tools,
  }).message;
  return [content, ...calls.map(({ function: made }) => `${made.name} ${made.arguments}`)];
}

it.each<[string, string, string[]]>([
  ['llama', '<|python_tag|>{"type": "function", "name": "f", "parameters": {"x": 1.0}}', ['', 'f {"x": 1.0}']],
  ['llama', '{"name": "f", "parameters": {"x": 1,}}', ['', 'f {"x": 1,}']],
  ['granite', 'So.<|tool_call|>{"arguments": {}, "name": "f"} Done.', ['So.\nDone.', 'f {}']],
  ['granite', '<|tool_call|>[{"name": "f", "arguments": {}}, {"name": "g", "arguments": {"x', ['', 'f {}', 'g {"x']],
  ['granite', '<tool_call>[{"arguments": {"x": 1}, "name": "f"}]', ['', 'f {"x": 1}']],
  ['hermes', '<tool_call>{"name": "f", "arguments": "{\\"x\\": 1.0}"}</tool_call>', ['', 'f {"x": 1.0}']],
  ['hermes', '<tool_call>{"name": "f", "arguments": "[1]"}</tool_call>', ['', 'f "[1]"']],
  ['mistral', '[TOOL_CALLS]f[ARGS]{x}[TOOL_CALLS]g[ARGS]{}', ['', 'f {x}', 'g {}']],
  [
    'python',
    "<|tool_call_start|>[a.f(x = (1, 2,), y='\\x41\\d',)]<|tool_call_end|>On it.",
    ['On it.', 'a.f {"x": [1, 2], "y": "A\\\\d"}'],
  ],
  ['python', '<|tool_call_start|>[f(1, x=2)]<|tool_call_end|>', ['', 'f 1, x=2']],
  ['python', `<|tool_call_start|>[f(x=${'['.repeat(9000)}`, ['', `f x=${'['.repeat(9000)}`]],
  [
    'python-unescaped',
    "<|tool_call_start|>[f(x='it's C:\\new', y='')]<|tool_call_end|>",
    ['', 'f {"x": "it\'s C:\\\\new", "y": ""}'],
  ],
  ['markup', '<tool_call><function=f><parameter=x>a</parameter></function>', ['', 'f {"x": "a"}']],
  [
    'markup',
    '<tool_call>\n<function=f>\n<parameter=x>\na\n</function>\n</tool_call>\n<tool_call>\n<function=g>\n<parameter=y>\nb\n</parameter>\n</function>\n</tool_call>',
    ['', 'f <parameter=x>\na\n', 'g {"y": "b"}'],
  ],
])('reads under %s: case %#', async (name, written, expected) => expect(await read(name, written)).toEqual(expected));

it.each<[string, string]>([
  ['llama', '{"name": "Ada", "age": 36}'],
  ['llama', 'Write {"name": "f", "parameters": {}}'],
  ['granite', '<|tool_call|>[{"tool": "f"}]'],
  ['mistral', '[TOOL_CALLS][ARGS]{}'],
  ['python', '<|tool_call_start|>[]<|tool_call_end|>'],
  ['markup', '<tool_call>{"name": "f", "arguments": {}}</tool_call>'],
])('leaves as text under %s: %s', async (name, written) => expect(await read(name, written)).toEqual([written]));

it.each([
  [{ type: 'string' }, '007', '"007"'],
  [{ type: 'string' }, ' [1] ', '" [1] "'],
  [{ type: 'integer' }, '7', '7'],
  [{ type: 'integer' }, 'seven', '"seven"'],
  [{ type: 'boolean' }, 'True', 'true'],
  [{ type: ['string', 'null'] }, 'None', 'null'],
  [{ anyOf: [{ type: 'string' }, { type: 'null' }] }, '7', '"7"'],
  [{ enum: ['1', '2'] }, '1', '"1"'],
  [{ $ref: '#/$defs/code' }, '12', '"12"'],
  [{}, "{'a': None}", '{"a": null}'],
])("types a value of markup by the tool's schema: %j, %s", async (x, written, value) => {
  const parameters = { properties: { x }, $defs: { code: { type: 'string' } } };
  const block = `<tool_call>\n<function=f>\n<parameter=x>\n${written}\n</parameter>\n</function>\n</tool_call>`;
  expect(await read('markup', block, [{ type: 'function', function: { name: 'f', parameters } }])).toEqual([
    '',
    `f {"x": ${value}}`,
  ]);
});

it.each<[string, string]>([
  ['markup', 'a\n</parameter>\n<parameter=y>\nb'],
  ['python-unescaped', "a', y='b"],
])('under %s, refuses to train a value that would read back as two', async (name, x) => {
  const format = await loadConvention(name);
  expect(() => format.reply([QUESTION], calling(call(1, 'add', JSON.stringify({ x }))), { tools: TOOLS })).toThrow(
    'reads back as another',
  );
});

it('streams an answer at once under llama, braces and all', async () => {
  const format = await loadConvention('llama');
  const reader = createReplyReader(format, [], { tools: TOOLS });
  expect(format.tokenizer.encode('a {b').flatMap((token) => reader.push(token).map(({ text }) => text))).toEqual([
    ...'a {b',
  ]);
});

it('keeps the id that a model wrote, unless it is taken, and answers it by that id', async () => {
  const format = await loadConvention('mistral-with-ids');
  const written = '[TOOL_CALLS]add[CALL_ID]abcDEF123[ARGS]{ }<|im_end|>';
  const sampler = scriptedSampler(() => format.tokenizer.encodeRaw?.(written) ?? []);
  const recorder = createRecorder({ sampler, format, seed: 1 });
  const { message } = await recorder.complete({ messages: [QUESTION], tools: TOOLS });
  const messages: Message[] = [
    QUESTION,
    message,
    { role: 'tool', tool_call_id: at(message.tool_calls ?? [], 0).id, content: 'r' },
  ];
  const again = await recorder.complete({ messages, tools: TOOLS });
  expect(format.tokenizer.decode(at(sampler.requests, 1).prompt)).toContain(`${written}<|im_start|>tool:abcDEF123=r`);
  expect(again.message.tool_calls?.map(({ id }) => id)).toEqual(['call_2_1']);
});

it('starts a new span where the template drops the text beside a call', async () => {
  const format = await loadConvention('mistral-list');
  const sampled = [...format.tokenizer.encode('So.'), ...format.reply([QUESTION], TWO, { tools: TOOLS })];
  const recorder = createRecorder({ sampler: scriptedSampler(() => sampled), format, seed: 1 });
  const { message } = await recorder.complete({ messages: [QUESTION], tools: TOOLS });
  await recorder.complete({ messages: [QUESTION, message, { role: 'tool', content: 'r' }], tools: TOOLS });
  expect([message.content, recorder.trajectory().spans.length]).toEqual(['So.', 2]);
});

it('follows the convention of a template that is given', async () => {
  const format = await loadConvention('hermes', { template: await templateOf('markup') });
  expect(format.tokenizer.decode(format.reply([QUESTION], TWO, { tools: TOOLS }))).toContain('<function=add>');
});
