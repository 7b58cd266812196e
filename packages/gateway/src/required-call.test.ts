import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadChatFormat } from '@temperkit/chat';
import { createRuntime, writeRandomModel } from '@temperkit/engine';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { clientsOf, serve, tinyFormat } from './testing/serve.ts';

const ARGUMENTS = {
  add: z.strictObject({ a: z.int().min(0).max(9), b: z.boolean() }),
  find: z.strictObject({ query: z.string().max(4), order: z.enum(['up', 'down']).optional() }),
};
const specs = Object.entries(ARGUMENTS).map(([name, schema]) => ({ name, parameters: z.toJSONSchema(schema) }));
// No tool is refused for a keyword that cannot be enforced.
specs[1].parameters.properties.query.pattern = '.*';
const tools = specs.map((spec) => ({ type: 'function', function: spec }));
const messages = [{ role: 'user', content: 'Hi' }];
const named = (name) => ({ type: 'function', function: { name } });

const runtime = createRuntime({ threads: 1 });
afterAll(() => runtime.close());

/** A model that never calls a tool of its own accord. */
async function randomModel({ tokenizer }, options) {
  const base = await mkdtemp(join(tmpdir(), 'temperkit-gateway-'));
  onTestFinished(() => rm(base, { recursive: true }));
  const sizes = { hidden_size: 32, intermediate_size: 32, num_hidden_layers: 1, num_attention_heads: 1 };
  const config = { model_type: 'llama', vocab_size: tokenizer.vocabularySize, max_position_embeddings: 4000 };
  await writeRandomModel(base, { ...config, ...sizes }, { seed: 0 });
  return runtime.open({ base, ...options });
}

const NATIVE = ['markup', 'llama', 'mistral-list', 'mistral', 'python'];
const formatOf = (name) =>
  ['chatml', 'xtml', ...NATIVE].includes(name)
    ? tinyFormat(name)
    : loadChatFormat(fileURLToPath(new URL(`../../chat/fixtures/${name}`, import.meta.url)));

it.for(['chatml', 'xtml', 'qwen3', 'llama3', 'r1', 'zephyr', ...NATIVE])(
  'under %s, any model makes the call',
  async (name) => {
    const format = await formatOf(name);
    const { openai, anthropic } = await serve(format, [], { sampler: await randomModel(format) });
    const chat = async (tool_choice, seed) => {
      const stream = openai.chat.completions.stream({ messages, tools, tool_choice, seed, max_tokens: 300 });
      const [{ message, finish_reason }] = (await stream.finalChatCompletion()).choices;
      expect([finish_reason, message.content]).toEqual(['tool_calls', null]);
      return message.tool_calls[0].function;
    };
    const response = async (tool_choice) => {
      const flat = specs.map((spec) => ({ type: 'function', ...spec }));
      return (
        await openai.responses.create({ input: 'Hi', tools: flat, tool_choice, max_output_tokens: 300 })
      ).output.at(-1);
    };
    const message = async (tool_choice) => {
      const declared = specs.map(({ name, parameters }) => ({ name, input_schema: parameters }));
      const { content } = await anthropic.messages.create({ messages, tools: declared, tool_choice, max_tokens: 300 });
      return { name: content.at(-1).name, arguments: JSON.stringify(content.at(-1).input) };
    };
    const calls = await Promise.all([
      chat(named('add'), 1),
      response({ type: 'function', name: 'find' }),
      message({ type: 'tool', name: 'find' }),
      response('required'),
      message({ type: 'any' }),
      ...[1, 2, 3, 4, 5, 6].map((seed) => chat('required', seed)),
    ]);
    expect(calls.slice(0, 3).map((call) => call.name)).toEqual(['add', 'find', 'find']);
    for (const call of calls) ARGUMENTS[call.name].parse(JSON.parse(call.arguments));
    expect(new Set(calls.slice(5).map((call) => call.name)).size).toBe(2);
  },
);

const call = (name, text) => ({ id: 'x', type: 'function', function: { name, arguments: text } });
const ADD = call('add', '{"a": 1, "b": true}');

it.for(['chatml', 'xtml'])('under %s, a model that makes its own calls is left alone', async (name) => {
  const { gateway, scripts } = await serve(await formatOf(name), [
    { reasoning_content: 'Hm.', tool_calls: [ADD, ADD] },
  ]);
  const attempt = gateway.record({ seed: 1 });
  const { choices } = await clientsOf(attempt).openai.chat.completions.create({
    messages,
    tools,
    tool_choice: 'required',
  });
  expect(choices[0].message).toMatchObject({ reasoning_content: 'Hm.', tool_calls: { length: 2 } });
  const [{ tokens, mask }] = attempt.finish().spans;
  expect(tokens.filter((_, i) => mask[i])).toEqual(scripts[0]);
});

it.for([
  ['answers', { content: 'No need.' }],
  ['calls another tool', { tool_calls: [call('find', '{"query": "a"}')] }],
  ['leaves out an argument', { tool_calls: [call('add', '{"a": 1}')] }],
])('a model that %s keeps its thinking, and the forced call is context in the same span', async ([, reply]) => {
  const format = await formatOf('chatml');
  const model = await randomModel(format);
  const { gateway, sampler: scripted, scripts } = await serve(format, [{ reasoning_content: 'Hm.', ...reply }]);
  const sampler = { sample: (request) => (request.constraint ? model : scripted).sample(request) };
  const attempt = gateway.record({ seed: 1, sampler });
  const { completions } = clientsOf(attempt).openai.chat;
  const { message } = (await completions.create({ messages, tools, tool_choice: named('add') })).choices[0];
  expect(message).toMatchObject({ reasoning_content: 'Hm.', content: null, tool_calls: [named('add')] });
  const result = { role: 'tool', tool_call_id: message.tool_calls[0].id, content: '2' };
  await completions.create({ messages: [...messages, message, result], tools });

  const [{ tokens, mask, logprobs }, ...others] = attempt.finish().spans;
  const trained = tokens.filter((_, i) => mask[i]);
  expect([others, logprobs.length]).toEqual([[], trained.length]);
  expect(format.tokenizer.decode(trained)).toBe(`<think>Hm.${format.tokenizer.decode(scripts[0])}`);
});

it('refuses a call that cannot be made', async () => {
  const format = await formatOf('chatml');
  const { openai } = await serve(format, [], { sampler: await randomModel(format) });
  const ask = (fields) => openai.chat.completions.create({ messages, tool_choice: 'required', seed: 1, ...fields });
  await expect(ask({ tools, max_tokens: 5 })).rejects.toThrow('400 The shortest reply');
});
