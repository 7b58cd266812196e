import { at } from '@temperkit/core';
import { expect, it } from 'vitest';
import { chatWith } from '../fixtures/custom-tools.ts';
import { scratchFolder } from '../fixtures/formats.ts';
import { createReplyReader, loadChatFormat, writeTinyTokenizer } from './index.ts';

// A token a byte, so the counts can be read off the text. Each reply ends with the end token.
it.each([
  ['', '<think>abc</think>ok', { reasoning_content: 'abc', content: 'ok' }, 18, 3],
  ['', '<think>\nabc\n</think>\n\nok</think>', { reasoning_content: 'abc', content: 'ok</think>' }, 20, 13],
  ['', '<think>abc', { reasoning_content: 'abc', content: '' }, 11, 0],
  ['', 'no tags', { content: 'no tags' }, 8, 0],
  ['', 'abc<think></think>ok', { reasoning_content: 'abc<think>', content: 'ok' }, 18, 3],
  ['', '', { content: '' }, 1, 0],
  ['<think>\n', 'abc</think>ok', { reasoning_content: 'abc', content: 'ok' }, 11, 3],
  ['<think>\n', 'abc', { reasoning_content: 'abc', content: '' }, 4, 0],
  ['<think>\n\n</think>\n\n', 'ok', { content: 'ok' }, 0, 3],
])('after %j, reads %j', async (prompt, reply, message, thinking, response) => {
  const directory = await scratchFolder();
  await writeTinyTokenizer(directory);
  const { tokenizer, stopTokens, parse } = await loadChatFormat(directory);
  expect(parse(tokenizer.encode(`assistant\n${prompt}`), [...tokenizer.encode(reply), at(stopTokens, 0)])).toEqual({
    message: { role: 'assistant', ...message },
    tokenCounts: { thinking, response, toolArguments: 0 },
  });
});

it('thinks between the tags that the template writes', async () => {
  const folder = await scratchFolder();
  await writeTinyTokenizer(folder, { words: ['[THINK]', '[/THINK]'] });
  const template = chatWith(
    '',
    "{{ '[THINK]' ~ m.reasoning_content ~ '[/THINK]' if m.reasoning_content }}{{ m.content }}",
  );
  const format = await loadChatFormat(folder, { template });
  const reply = { role: 'assistant', content: 'b', reasoning_content: 'a' } as const;
  const sampled = format.reply([{ role: 'user', content: 'q' }], reply);
  expect(format.tokenizer.decode(sampled)).toBe('[THINK]a[/THINK]b<|im_end|>');
  expect(format.parse([], sampled)).toEqual({
    message: reply,
    tokenCounts: { thinking: 3, response: 2, toolArguments: 0 },
  });
  const reader = createReplyReader(format, []);
  expect(sampled.flatMap((token) => reader.push(token))).toEqual([
    { type: 'thinking', text: 'a' },
    { type: 'response', text: 'b' },
  ]);
});
