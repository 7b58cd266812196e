import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Template } from '@huggingface/jinja';
import type { Message } from '@temperkit/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ONLY_DECLARES, TIGHT_CALLS } from '../fixtures/custom-tools.ts';
import { editedFolder, type Family } from '../fixtures/formats.ts';
import { call, calling, SEEDED, TOOLS } from '../fixtures/turns.ts';
import { type ChatFormatOptions, loadChatFormat, portableChat, saveChatFormat } from './index.ts';
import { readModelFiles } from './model-files.ts';

const WITH_TOOLS = await readFile(new URL('../fixtures/tools.jinja', import.meta.url), 'utf8');
const QUESTION: Message = { role: 'user', content: 'q' };
const savedIn = (folder: string): Promise<string> => readFile(join(folder, 'chat_template.jinja'), 'utf8');

const exchange = fc
  .record({
    content: fc.constantFrom('', 'Say "é"'),
    thinking: fc.constantFrom(undefined, '', 'hm'),
    order: fc.shuffledSubarray([1, 2, 3]),
    userFollows: fc.boolean(),
  })
  .map(({ content, thinking, order, userFollows }): Message[] => {
    const tool_calls = order.toSorted().map((n) => call(n, `f${n}`, ['{"a": 1.0}', '{"b":["é"]}', ''][n - 1] ?? ''));
    return [
      {
        role: 'assistant',
        content,
        ...(thinking !== undefined && { reasoning_content: thinking }),
        ...(order.length > 0 && { tool_calls }),
      },
      ...order.map((n): Message => ({ role: 'tool', tool_call_id: `call_${n}`, content: `r${n}` })),
      ...(userFollows || order.length === 0 ? [QUESTION] : []),
    ];
  });
const request = fc.record({
  system: fc.constantFrom<Message[]>([], [{ role: 'system', content: 's' }]),
  turns: fc.array(exchange, { maxLength: 3 }),
  tools: fc.constantFrom(undefined, [...TOOLS, ...TOOLS]),
  effort: fc.constantFrom(undefined, 'low' as const),
});

it.each<[string, Family, ChatFormatOptions]>([
  ['qwen3', 'qwen3', {}],
  ['llama3', 'llama3', {}],
  ['smollm', 'smollm', {}],
  ['r1', 'r1', {}],
  ['thinking off', 'qwen3', { variables: { enable_thinking: false } }],
  ['chatml', 'smollm', { template: 'chatml' }],
  ['a template with tools', 'smollm', { template: WITH_TOOLS }],
  ['a short declaration', 'smollm', { template: ONLY_DECLARES }],
  ['calls of its own', 'smollm', { template: TIGHT_CALLS }],
])('saves a template that renders by itself what was trained: %s', async (_name, family, options) => {
  const folder = await editedFolder(family, {});
  const trained = await loadChatFormat(folder, options);
  await saveChatFormat(folder, folder, options);
  const [loaded, { namedTokens }] = [await loadChatFormat(folder), await readModelFiles(folder, {})];
  const [saved, portable] = [
    new Template(await savedIn(folder)),
    new Template((await portableChat(folder)).chatTemplate),
  ];
  const property = fc.property(request, ({ system, turns, tools, effort }) => {
    const messages = [...system, QUESTION, ...turns.flat()];
    const variables = { ...namedTokens, messages, tools, add_generation_prompt: true };
    const { tokens } = trained.prompt(messages, { tools });
    expect(saved.render(variables)).toBe(trained.tokenizer.decode(tokens));
    expect(loaded.prompt(messages, { tools }).tokens).toEqual(tokens);
    // There the place of the effort falls inside a token, and the trained prompt has it after that token.
    if (options.template === WITH_TOOLS && system.length === 0) return;
    expect(portable.render({ ...variables, reasoning_effort: effort })).toBe(
      trained.tokenizer.decode(trained.prompt(messages, { tools, effort }).tokens),
    );
  });
  fc.assert(property, { ...SEEDED, numRuns: 20 });
});

it('writes arguments that come as an object compactly, as data files are read', async () => {
  const folder = await editedFolder('smollm', {});
  await saveChatFormat(folder, folder, {});
  const reply = {
    role: 'assistant',
    content: null,
    tool_calls: [
      { function: { name: 'f', arguments: { b: [1, 'é'] } } },
      { function: { name: 'g', arguments: { arg: 'value' } } },
    ],
  };
  const format = await loadChatFormat(folder);
  expect(new Template(await savedIn(folder)).render({ messages: [QUESTION, reply], add_generation_prompt: true })).toBe(
    format.tokenizer.decode(
      format.prompt([QUESTION, calling(call(1, 'f', '{"b":[1,"é"]}'), call(2, 'g', '{"arg":"value"}'))]).tokens,
    ),
  );
});

it.each([{}, { template: 'chatml' }, { template: 'xtml' }, { variables: { a: 1 } }])(
  'leaves one template in the folder, and saves it again unchanged: %j',
  async (options) => {
    const chat_template = ['default', 'tool_use'].map((name) => ({ name, template: ONLY_DECLARES }));
    const folder = await editedFolder('smollm', {
      'chat_template.jinja': null,
      'chat_template.json': { chat_template: ONLY_DECLARES },
      'tokenizer_config.json': { eos_token: '<|im_end|>', chat_template },
    });
    await saveChatFormat(folder, folder, options);
    expect((await readdir(folder)).filter((name) => name.includes('template'))).toEqual(['chat_template.jinja']);
    expect(JSON.parse(await readFile(join(folder, 'tokenizer_config.json'), 'utf8'))).toEqual({
      eos_token: '<|im_end|>',
    });
    const first = await savedIn(folder);
    await saveChatFormat(folder, folder, {});
    expect(await savedIn(folder)).toBe(first);
  },
);

it('leaves alone a template that needs no help, and a model that has none', async () => {
  const source = WITH_TOOLS.replace('+ m.content }}', "+ (m.reasoning_content or '') + m.content }}").replace(
    '(call.function.arguments | tojson)',
    'call.function.arguments',
  );
  const [able, bare] = [
    await editedFolder('smollm', { 'chat_template.jinja': source }),
    await editedFolder('smollm', { 'chat_template.jinja': null }),
  ];
  for (const folder of [able, bare]) await saveChatFormat(folder, folder, {});
  expect(await savedIn(able)).toBe(source);
  expect(await readdir(bare)).not.toContain('chat_template.jinja');
});
