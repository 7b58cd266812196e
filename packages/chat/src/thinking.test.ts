import { at } from '@temperkit/core';
import { expect, it } from 'vitest';
import { scratchFolder } from '../fixtures/formats.ts';
import { loadChatFormat, writeTinyTokenizer } from './index.ts';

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
