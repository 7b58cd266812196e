/** The real AI SDK over a model whose replies are scripted. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UnsupportedFunctionalityError } from '@ai-sdk/provider';
import { EFFORT_SENTENCES, loadChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import { deriveSeed } from '@temperkit/core';
import { fromAiSdk } from '@temperkit/core/adapters';
import { scriptedSampler } from '@temperkit/core/testing';
import { generateText, isStepCount, Output, streamText, tool } from 'ai';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { createLanguageModel } from './language-model.ts';

globalThis.AI_SDK_LOG_WARNINGS = false;

const folder = await mkdtemp(join(tmpdir(), 'temperkit-provider-'));
await writeTinyTokenizer(folder, { words: ['ab'] });
const [chatml, xtml] = await Promise.all(
  ['chatml', 'xtml'].map((template) => loadChatFormat(folder, { template, addMarkers: true })),
);
await rm(folder, { recursive: true });

/** A model that gives these replies in turn. */
function scripted(format, replies, options = {}) {
  const tools = [{ type: 'function', function: { name: 'any' } }];
  const scripts = replies.map((reply) =>
    format.reply([{ role: 'user', content: '?' }], { role: 'assistant', content: '', ...reply }, { tools }),
  );
  const sampler = scriptedSampler(scripts, options);
  const model = createLanguageModel('scripted', async () => ({ sampler, format, contextLength: 4000 }));
  const prompts = () => sampler.requests.map(({ prompt }) => format.tokenizer.decode(prompt));
  return { model, scripts, requests: sampler.requests, prompts };
}

/** `streamText`, read to its end, with the result of `generateText`. */
async function streamed(options) {
  const result = streamText({ ...options, onError() {} });
  for await (const part of result.stream) if (part.type === 'error') throw part.error;
  const keys = [
    'text',
    'reasoningText',
    'finishReason',
    'usage',
    'steps',
    'warnings',
    ...(options.output ? ['output'] : []),
  ];
  return Object.fromEntries(await Promise.all(keys.map(async (key) => [key, await result[key]])));
}

const calling = (name, text) => ({ tool_calls: [{ id: 'c', type: 'function', function: { name, arguments: text } }] });
const add = tool({
  description: 'Adds.',
  inputSchema: z.object({ a: z.number(), b: z.number() }),
  execute: ({ a, b }) => ({ sum: a + b }),
});
const loop = { prompt: 'Add.', tools: { add }, stopWhen: isStepCount(5) };

describe.each([
  ['generateText under ChatML', generateText, chatml],
  ['generateText under XTML', generateText, xtml],
  ['streamText under ChatML', streamed, chatml],
  ['streamText under XTML', streamed, xtml],
])('%s', (_, generate, format) => {
  it('parts thinking from text, and counts both', async () => {
    const { model, scripts, requests } = scripted(format, [{ reasoning_content: 'Hm.', content: 'Née 4.' }]);
    const settings = { temperature: 0.5, topP: 0.9, seed: 7 };
    const result = await generate({ model, instructions: 'Rules.', prompt: '2 + 2?', ...settings });
    const messages = [
      { role: 'system', content: 'Rules.' },
      { role: 'user', content: '2 + 2?' },
    ];
    expect(requests).toMatchObject([{ ...settings, seed: deriveSeed(7, 0), prompt: format.prompt(messages).tokens }]);
    expect([result.reasoningText, result.text, result.finishReason, result.warnings]).toEqual([
      'Hm.',
      'Née 4.',
      'stop',
      [],
    ]);
    const { inputTokens, outputTokens, outputTokenDetails } = result.usage;
    expect([inputTokens, outputTokens]).toEqual([requests[0].prompt.length, scripts[0].length]);
    expect(outputTokenDetails.reasoningTokens).toBe(format.parse(requests[0].prompt, scripts[0]).tokenCounts.thinking);
  });

  it('finishes a tool loop, in which the model reads its calls exactly as it wrote them', async () => {
    const first = { reasoning_content: 'Add them.', ...calling('add', '{"b": 2.0, "a": 1}') };
    const { model, scripts, requests, prompts } = scripted(format, [
      first,
      calling('add', '{"a":3,"b":4}'),
      { content: '7' },
    ]);
    const { text, steps } = await generate({ model, ...loop });
    expect([text, ...steps.map(({ finishReason }) => finishReason)]).toEqual(['7', 'tool-calls', 'tool-calls', 'stop']);
    expect(new Set(steps.flatMap(({ toolCalls }) => toolCalls.map(({ toolCallId }) => toolCallId))).size).toBe(2);
    for (const turn of [0, 1]) {
      const before = [...requests[turn].prompt, ...scripts[turn]];
      expect(requests[turn + 1].prompt.slice(0, before.length)).toEqual(before);
    }
    expect(prompts()[2]).toMatch(/\{"sum":3\}.*\{"sum":7\}/s);
    expect(prompts()[0]).not.toContain('$schema');
  });

  it('stops at a stop sequence, and runs no call that the token limit cut off', async () => {
    const { model, scripts } = scripted(format, [{ content: 'one, two' }, calling('add', '{"a": 1, "b": 2}')]);
    expect(await generate({ model, prompt: '?', stopSequences: [', t'] })).toMatchObject({
      text: 'one',
      finishReason: 'stop',
    });
    const { finishReason, steps } = await generate({ model, ...loop, maxOutputTokens: scripts[1].length - 1 });
    expect([finishReason, steps.length, steps[0].toolCalls]).toEqual(['length', 1, []]);
  });

  it('calls tools and then answers under the schema, when it is given both', async () => {
    const replies = [
      { content: 'Adding.', ...calling('add', '{"a": 1, "b": 2}') },
      { content: 'It is 3.' },
      { content: '{"n": 3}' },
    ];
    const { model, requests, scripts } = scripted(format, replies);
    const { output, steps, usage } = await generate({
      model,
      ...loop,
      output: Output.object({ schema: z.object({ n: z.number() }) }),
    });
    expect([output, ...steps.map(({ text }) => text)]).toEqual([{ n: 3 }, 'Adding.', '{"n": 3}']);
    expect(requests.map(({ constraint }) => constraint?.schema.required)).toEqual([undefined, undefined, ['n']]);
    expect(usage.outputTokens).toBe(scripts.flat().length);
  });

  it("fails with the model's error, and with the reason for a prompt that is too long", async () => {
    const { model } = scripted(format, [{ content: 'abc' }], {
      afterToken: () => Promise.reject(new Error('the engine died')),
    });
    await expect(generate({ model, prompt: 'x'.repeat(4000) })).rejects.toThrow('maximum context length is 4000');
    await expect(generate({ model, prompt: '?' })).rejects.toThrow('the engine died');
  });
});

it('streams what it would return whole, and returns what was written', async () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 12 }).map((inner) => `a${inner}z`);
  const property = fc.asyncProperty(fc.constantFrom(chatml, xtml), text, text, async (format, thinking, content) => {
    const reply = { reasoning_content: thinking, content };
    const { model } = scripted(format, [reply, reply]);
    for (const generate of [generateText, streamed]) {
      const result = await generate({ model, prompt: '?' });
      expect([result.reasoningText, result.text].map((each) => each.normalize())).toEqual([
        thinking.normalize(),
        content.normalize(),
      ]);
    }
  });
  await fc.assert(property, { seed: 0, numRuns: 15 });
});

it('shows the model its broken call and the error, and a repaired call as it was repaired', async () => {
  const replies = [calling('add', '{"a": 1, "b"'), { content: 'Done.' }];
  const [broken, repaired] = [scripted(chatml, replies), scripted(chatml, replies)];
  await generateText({ model: broken.model, ...loop });
  expect(broken.prompts()[1]).toMatch(/"arguments": \{"a": 1, "b"\}.*Invalid input for tool add/s);
  const repairToolCall = async ({ toolCall }) => ({ ...toolCall, input: '{"a": 1, "b": 5}' });
  await generateText({ model: repaired.model, ...loop, repairToolCall });
  expect(repaired.prompts()[1]).toMatch(/"arguments": \{"a":1,"b":5\}.*\{"sum":6\}/s);
});

it.each([
  [{}, undefined],
  [{ reasoning: 'provider-default' }, undefined],
  [{ reasoning: 'minimal' }, 'low'],
  [{ reasoning: 'medium' }, 'high'],
  [{ reasoning: 'xhigh' }, 'max'],
  [{ reasoning: 'high', providerOptions: { temperkit: { effort: 'low' } } }, 'low'],
])('takes the effort of %j', async (settings, effort) => {
  const { model, prompts } = scripted(chatml, [{}]);
  await generateText({ model, prompt: '?', ...settings });
  expect(Object.keys(EFFORT_SENTENCES).find((each) => prompts()[0].includes(EFFORT_SENTENCES[each]))).toBe(effort);
});

it("switches thinking off for the reasoning none, and by the template's variable", async () => {
  const { model, requests } = scripted(xtml, [{}, {}]);
  await generateText({ model, prompt: '?', reasoning: 'none' });
  await generateText({
    model,
    prompt: '?',
    providerOptions: { temperkit: { templateVariables: { thinking: false } } },
  });
  const off = (effort) =>
    xtml.withVariables({ thinking: false }).prompt([{ role: 'user', content: '?' }], { effort }).tokens;
  expect(requests.map(({ prompt }) => prompt)).toEqual([off('low'), off(undefined)]);
});

it.each([generateText, streamed])('warns of each setting that has no effect', async (generate) => {
  const { model, prompts, requests } = scripted(chatml, [{}]);
  const tools = { add: { ...add, strict: true }, search: { type: 'provider', id: 'vendor.search', args: {} } };
  const { warnings } = await generate({ model, prompt: '?', tools, topK: 3, presencePenalty: 0, frequencyPenalty: 1 });
  expect(warnings.map(({ feature }) => feature)).toEqual([
    'frequencyPenalty',
    'strict of tool add',
    'provider tool vendor.search',
  ]);
  expect(prompts()[0]).not.toContain('search');
  expect(requests[0].topK).toBe(3);
});

it('refuses files without fetching them, and mistyped options, before anything is loaded', async () => {
  const model = createLanguageModel('unloaded', () => Promise.reject(new Error('It was loaded.')));
  const downloads = [];
  const experimental_download = async (files) => {
    downloads.push(...files);
    return files.map(() => null);
  };
  const image = { type: 'file', mediaType: 'image/png', data: new URL('http://127.0.0.1/a.png') };
  const error = await generateText({
    model,
    messages: [{ role: 'user', content: [image] }],
    experimental_download,
  }).catch((e) => e);
  expect([UnsupportedFunctionalityError.isInstance(error), error.message]).toEqual([
    true,
    expect.stringContaining('file part (image/png)'),
  ]);
  expect(downloads).toMatchObject([{ isUrlSupportedByModel: true }]);
  const asking = (temperkit) => generateText({ model, prompt: '?', providerOptions: { temperkit } });
  await expect(asking({ effort: 'medium' })).rejects.toThrow(/providerOptions.temperkit.*effort/s);
  await expect(asking({ efort: 'low' })).rejects.toThrow('efort');
  await expect(generateText({ model, prompt: '?', stopSequences: [''] })).rejects.toThrow('stopSequences');
});

describe('stops sampling', () => {
  function stopping(stop) {
    const seen = { tokens: 0 };
    const afterToken = async (count) => {
      seen.tokens = count;
      if (count === 3) await stop();
    };
    return { seen, ...scripted(chatml, [{ content: 'one two three' }], { afterToken }) };
  }

  it('at an abort', async () => {
    const controller = new AbortController();
    const { model, seen } = stopping(() => controller.abort());
    await expect(generateText({ model, prompt: '?', abortSignal: controller.signal })).rejects.toMatchObject({
      name: 'AbortError',
    });
    expect(seen.tokens).toBe(3);
  });

  it('at an abort of a stream', async () => {
    const controller = new AbortController();
    const { model, seen } = stopping(() => controller.abort());
    const types = [];
    for await (const { type } of streamText({ model, prompt: '?', abortSignal: controller.signal }).stream)
      types.push(type);
    expect([types.at(-1), types.includes('error'), seen.tokens]).toEqual(['abort', false, 3]);
  });

  it('when its stream is cancelled', async () => {
    const { model, requests } = scripted(chatml, [{ content: 'one' }], { afterToken: () => new Promise(() => {}) });
    const { stream } = await model.doStream({ prompt: [{ role: 'user', content: [{ type: 'text', text: '?' }] }] });
    expect(requests[0].signal.aborted).toBe(false);
    await stream.cancel();
    expect(requests[0].signal.aborted).toBe(true);
  });
});

it('is a model that fromAiSdk takes', async () => {
  const { model, prompts } = scripted(chatml, [{ reasoning_content: 'Hm.', ...calling('add', '{"a": 1}') }]);
  const tools = [{ type: 'function', function: { name: 'add' } }];
  expect(
    await fromAiSdk(model).complete({ messages: [{ role: 'user', content: '?' }], tools, effort: 'max' }),
  ).toMatchObject({
    message: { reasoning_content: 'Hm.', tool_calls: [{ function: { name: 'add', arguments: '{"a": 1}' } }] },
    finishReason: 'tool_calls',
  });
  expect(prompts()[0]).toContain(EFFORT_SENTENCES.max);
});
