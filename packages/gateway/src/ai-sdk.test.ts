/** The AI SDK's own providers, with their default settings. */
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { generateText, stepCountIs, streamText, tool } from 'ai';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { clientsOf, serve, tinyFormat } from './testing/serve.ts';

const add = (text) => ({ id: 'x', type: 'function', function: { name: 'add', arguments: text } });
const SCRIPT = [
  {
    reasoning_content: 'Two sums é.',
    content: 'Adding.',
    tool_calls: [add('{"b": 2.0, "a": 1}'), add('{"a":3,"b":4}')],
  },
  { reasoning_content: 'One more.', tool_calls: [add('{"a": 3, "b": 7}')] },
  { reasoning_content: 'Done.', content: 'It is 10.' },
];
const tools = { add: tool({ inputSchema: z.object({ a: z.number(), b: z.number() }), execute: ({ a, b }) => a + b }) };
const PROVIDERS = {
  OpenAI: (settings) => ({ model: createOpenAI(settings)('m') }),
  'OpenAI with a reasoning model': (settings) => ({ model: createOpenAI(settings)('gpt-5') }),
  'OpenAI without storage': (settings) => ({
    model: createOpenAI(settings)('m'),
    providerOptions: { openai: { store: false } },
  }),
  Anthropic: (settings) => ({ model: createAnthropic(settings)('m'), maxOutputTokens: 999 }),
};

describe.for(['chatml', 'xtml'])('under %s', async (template) => {
  const format = await tinyFormat(template);
  it.for(Object.keys(PROVIDERS))('%s finishes a tool loop in one span, streamed or not', async (provider) => {
    const { gateway, scripts } = await serve(format, SCRIPT);
    for (const run of [streamText, generateText]) {
      const { url, apiKey, finish } = gateway.record({ seed: 1 });
      const settings = PROVIDERS[provider]({ baseURL: `${url}/v1`, apiKey });
      const result = await run({ ...settings, tools, prompt: 'Add 1 to 4.', stopWhen: stepCountIs(5), maxRetries: 0 });
      expect(await result.text).toBe('It is 10.');
      expect(finish().spans.map(({ tokens, mask }) => tokens.filter((_, i) => mask[i]))).toEqual([scripts.flat()]);
    }
  });
});

it('keeps items for their own client, within a bound, and not when told not to', async () => {
  const { gateway, openai, sampler } = await serve(await tinyFormat('chatml'), [{ content: 'Yes.' }], {
    limits: { storedBytes: 2000 },
  });
  const user = { role: 'user', content: 'Hi' };
  const say = async (fields) => (await openai.responses.create({ input: [user], ...fields })).output[0].id;
  const refer = (ids, client = openai) =>
    client.responses.create({ input: [user, ...ids.map((id) => ({ id })), user], store: false });
  const first = await say();
  await refer([first]);
  await openai.responses.create({ input: [user, { role: 'assistant', content: 'Yes.' }, user] });
  expect(sampler.requests[1].prompt).toEqual(sampler.requests[2].prompt);

  await expect(refer([first, first])).rejects.toThrow('400 input[2]');
  await expect(refer([first], clientsOf(gateway.record({ seed: 1 })).openai)).rejects.toThrow('is not stored');
  await expect(refer([await say({ store: false })])).rejects.toThrow('is not stored');
  const later = [];
  for (let count = 0; count < 10; count++) later.push(await say());
  await refer(later.slice(-1));
  await expect(refer([first])).rejects.toThrow('is not stored');
});
