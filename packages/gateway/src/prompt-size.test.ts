import { fileURLToPath } from 'node:url';
import { loadChatFormat } from '@temperkit/chat';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { fewestTokens } from './fewest-tokens.ts';
import { clientsOf, serve, tinyFormat } from './testing/serve.ts';

const family = (name) => loadChatFormat(fileURLToPath(new URL(`../../chat/fixtures/${name}`, import.meta.url)));
const HUGE = 'word '.repeat(1_580_000);
const user = (content) => ({ role: 'user', content });
const HI = [user('Hi')];
const many = (item) => Array(20_000).fill(item);
const schema = { type: 'object', description: HUGE };
const call = { id: 'c', type: 'function', function: { name: 'f', arguments: HUGE } };

const HIDDEN = {
  'chat/completions': {
    'a message': { messages: [user(HUGE)], stream: true },
    'many messages': { messages: many(user('')) },
    'many parts': { messages: [user(many({ type: 'text', text: 'a' }))] },
    'many things that are no messages': { messages: Array(200_000).fill(1) },
    'a tool': { messages: HI, tools: [{ type: 'function', function: { name: 'f', parameters: schema } }] },
    'a call': { messages: [...HI, { role: 'assistant', tool_calls: [call] }, ...HI] },
    thinking: { messages: [...HI, { role: 'assistant', reasoning_content: HUGE }, ...HI] },
    'a format': { messages: HI, response_format: { type: 'json_schema', json_schema: { schema } } },
    'a variable': { messages: HI, chat_template_kwargs: { documents: [HUGE] } },
  },
  responses: {
    instructions: { input: 'Hi', instructions: HUGE },
    'many calls': { input: [...HI, ...many({ type: 'function_call', call_id: 'c', name: 'f', arguments: '' }), ...HI] },
  },
  messages: {
    system: { messages: HI, system: [{ type: 'text', text: HUGE }] },
    'a result': { messages: [user([{ type: 'tool_result', tool_use_id: 'c', content: HUGE }])] },
  },
  'messages/count_tokens': { 'a message': { messages: [user(HUGE)] } },
  completions: { 'a prompt': { prompt: HUGE }, 'a list': { prompt: ['Hi', HUGE] } },
};

describe.for(Object.keys(HIDDEN))('/v1/%s', async (route) => {
  const format = await tinyFormat('chatml');
  it.for(Object.keys(HIDDEN[route]))('refuses a huge prompt in %s without reading it or queueing', async (place) => {
    const read = (value) => {
      if (JSON.stringify(value).length > 10_000) throw new Error('It was tokenised.');
    };
    const watched = {
      ...format,
      prompt: (...given) => read(given) ?? format.prompt(...given),
      tokenizer: { ...format.tokenizer, encode: read, encodeRaw: read },
    };
    const { openai, sampler } = await serve(watched, [[0]], { limits: { running: 1 } });
    sampler.pause();
    openai.chat.completions.create({ messages: HI }).catch(() => {});
    await vi.waitUntil(() => sampler.requests.length === 1, { timeout: 30_000 });
    await expect(openai.post(`/${route}`, { body: HIDDEN[route][place] })).rejects.toThrow(
      '400 The prompt is too long',
    );
  });
});

it("ends a recorded attempt for the reason 'context'", async () => {
  const { gateway } = await serve(await tinyFormat('xtml'), [{ content: 'Yes.' }]);
  const attempt = gateway.record({ seed: 1 });
  const { completions } = clientsOf(attempt).openai.chat;
  await completions.create({ messages: HI });
  const refused = completions.create({ messages: [user('x'.repeat(50_000))] });
  await expect(refused).rejects.toMatchObject({ code: 'context_length_exceeded' });
  expect(attempt.finish().stopReason).toBe('context');
});

it('serves a prompt that fits once its template has dropped old thinking, and counts one that does not fit', async () => {
  const thinking = 'word '.repeat(100_000);
  const replies = {
    qwen3: { content: 'a', reasoning_content: thinking },
    r1: { content: `<think>${thinking}</think>a` },
  };
  for (const [name, reply] of Object.entries(replies)) {
    const { openai } = await serve(await family(name), [{ content: 'Yes.' }], { contextLength: 200 });
    const messages = [...HI, { role: 'assistant', ...reply }, ...HI];
    expect((await openai.chat.completions.create({ messages })).choices[0].message.content).toBe('Yes.');
  }
  const { anthropic } = await serve(await tinyFormat('chatml'), [[]], { contextLength: 200 });
  const { input_tokens } = await anthropic.messages.countTokens({ messages: [user('word '.repeat(2000))] });
  expect(input_tokens).toBeGreaterThan(2000);
});

it.for(['qwen3', 'llama3', 'smollm', 'zephyr'])("never expects more tokens than %s's tokenizer gives", async (name) => {
  const { tokenizer } = await family(name);
  const ids = fc.array(fc.nat(tokenizer.vocabularySize - 1)).map((tokens) => tokenizer.decode(tokens));
  const texts = fc.oneof(ids, fc.string({ unit: 'grapheme' }), fc.lorem());
  const holds = (text) => fewestTokens(tokenizer, text, Infinity) <= tokenizer.encode(text).length;
  fc.assert(fc.property(texts, holds), { seed: 1, numRuns: 300 });
});
