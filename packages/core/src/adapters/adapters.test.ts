import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import OpenAI from 'openai';
import { createOpenAICompatible as createForSdk5 } from 'openai-compatible-v1';
import { createOpenAICompatible as createForSdk7 } from 'openai-compatible-v3';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { ChatModel, Message, ToolCall, ToolSpec } from '../messages.ts';
import { type AiSdkOptions, fromAiSdk, fromOpenAI } from './index.ts';

/** A loopback server that gives one reply to every request. Given a function, it calls that and never answers. */
async function serve(reply: object | (() => void), status = 200): Promise<{ baseURL: string; bodies: unknown[] }> {
  const bodies: unknown[] = [];
  const server = createServer(async (request, response) => {
    bodies.push(await json(request));
    if (typeof reply === 'function') reply();
    else response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { baseURL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, bodies };
}

const completion = (message: object, finish_reason: string): object => ({
  choices: [{ index: 0, message: { role: 'assistant', ...message }, finish_reason }],
  usage: { prompt_tokens: 11, completion_tokens: 7, total_tokens: 18 },
});

const openai = (baseURL: string): OpenAI => new OpenAI({ baseURL, apiKey: 'unused', maxRetries: 0 });
const withEffort: AiSdkOptions = {
  providerOptions: ({ effort }) => ({ local: effort ? { reasoningEffort: effort } : {} }),
};
const CLIENTS: [string, string, (baseURL: string) => ChatModel][] = [
  ['openai 6', 'max_completion_tokens', (baseURL) => fromOpenAI(openai(baseURL), { model: 'm' })],
  ['AI SDK 5', 'max_tokens', (baseURL) => fromAiSdk(createForSdk5({ name: 'local', baseURL })('m'), withEffort)],
  [
    'AI SDK 6',
    'max_tokens',
    (baseURL) => fromAiSdk(createOpenAICompatible({ name: 'local', baseURL })('m'), withEffort),
  ],
  ['AI SDK 7', 'max_tokens', (baseURL) => fromAiSdk(createForSdk7({ name: 'local', baseURL })('m'), withEffort)],
  [
    'AI SDK 7, with its own effort',
    'max_tokens',
    (baseURL) => fromAiSdk(createForSdk7({ name: 'local', baseURL })('m')),
  ],
];

const QUESTION: Message[] = [{ role: 'user', content: 'q' }];
const call = (text: string): ToolCall => ({ id: 'c1', type: 'function', function: { name: 'add', arguments: text } });

describe.each(CLIENTS)('%s', (_, maxTokensField, connect) => {
  it('sends the whole request, and reads thinking and usage', async () => {
    const { baseURL, bodies } = await serve(completion({ content: '3', reasoning_content: '1 + 2' }, 'stop'));
    const messages: Message[] = [
      { role: 'system', content: 'rules' },
      ...QUESTION,
      { role: 'assistant', content: 'adding', tool_calls: [call('{"x":1}')] },
      { role: 'tool', tool_call_id: 'c1', content: '3' },
    ];
    const tools: ToolSpec[] = [{ type: 'function', function: { name: 'add', parameters: { type: 'object' } } }];
    const settings = { temperature: 0, seed: 4 };
    expect(
      await connect(baseURL).complete({ messages, tools, ...settings, topP: 0.5, maxTokens: 9, effort: 'low' }),
    ).toEqual({
      message: { role: 'assistant', content: '3', reasoning_content: '1 + 2' },
      finishReason: 'stop',
      usage: { inputTokens: 11, outputTokens: 7 },
    });
    expect(bodies).toEqual([
      { model: 'm', messages, tools, ...settings, top_p: 0.5, [maxTokensField]: 9, reasoning_effort: 'low' },
    ]);
  });

  it.each(['tool_calls', 'length'])('keeps broken tool arguments as written, on finishing with %s', async (reason) => {
    const tool_calls = [call('{"x": 1,')];
    const { baseURL } = await serve(completion({ content: null, tool_calls }, reason));
    const { message, finishReason } = await connect(baseURL).complete({ messages: QUESTION });
    expect([message, finishReason]).toEqual([{ role: 'assistant', content: '', tool_calls }, reason]);
  });

  it('resolves on an abort in flight', async () => {
    const controller = new AbortController();
    const { baseURL } = await serve(() => controller.abort());
    const response = await connect(baseURL).complete({ messages: QUESTION, signal: controller.signal });
    expect(response).toMatchObject({ message: { content: '' }, finishReason: 'aborted' });
  });

  it("rejects with the server's error", async () => {
    const { baseURL } = await serve({ error: { message: 'no such model' } }, 404);
    await expect(connect(baseURL).complete({ messages: QUESTION })).rejects.toThrow('no such model');
  });
});

it('fromOpenAI suits older servers, and refuses a reply with no message', async () => {
  const { baseURL, bodies } = await serve({ choices: [] });
  const model = fromOpenAI(openai(baseURL), { model: 'm', maxTokensField: 'max_tokens', body: { top_k: 2 } });
  await expect(model.complete({ messages: QUESTION, tools: [], maxTokens: 9 })).rejects.toThrow('holds no message');
  expect(bodies).toEqual([{ model: 'm', messages: QUESTION, max_tokens: 9, top_k: 2 }]);
});

it('fromOpenAI resolves on an abort while its client waits to retry', async () => {
  const controller = new AbortController();
  const fetch = async () => {
    setImmediate(() => controller.abort());
    return new Response('{}', { status: 429, headers: { 'retry-after': '59' } });
  };
  const model = fromOpenAI(new OpenAI({ baseURL: 'http://127.0.0.1/v1', apiKey: 'unused', fetch }), { model: 'm' });
  expect((await model.complete({ messages: QUESTION, signal: controller.signal })).finishReason).toBe('aborted');
}, 20_000);

it('fromAiSdk takes the text that a provider marks as structured, and no reply that broke off', async () => {
  const giving = (result) =>
    fromAiSdk({
      specificationVersion: 'v4',
      modelId: 'm',
      doGenerate: async () => ({ content: [{ type: 'text', text: 'Draft. {}' }], usage: {}, ...result }),
    }).complete({ messages: QUESTION, responseFormat: { type: 'json_object' } });
  const { message } = await giving({ structuredOutputText: '{}', finishReason: { unified: 'stop' } });
  expect(message.content).toBe('{}');
  await expect(giving({ finishReason: { unified: 'interrupted' } })).rejects.toThrow('broke off');
});

it('fromAiSdk refuses what it could not send', async () => {
  const { baseURL, bodies } = await serve({});
  const inner = createOpenAICompatible({ name: 'local', baseURL })('m');
  const model = fromAiSdk(inner);
  await expect(model.complete({ messages: QUESTION, effort: 'max' })).rejects.toThrow('"providerOptions"');
  await expect(model.complete({ messages: [{ role: 'tool', content: '3' }] })).rejects.toThrow('"tool_call_id"');
  expect(() => fromAiSdk({ ...inner, specificationVersion: 'v1' })).toThrow('specificationVersion is v1');
  expect(bodies).toEqual([]);
});
