import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import { afterAll, expect, test } from 'vitest';
import { createReplyDecoder } from './reply.ts';

const directory = await mkdtemp(join(tmpdir(), 'temperkit-reply-'));
afterAll(() => rm(directory, { recursive: true }));
await writeTinyTokenizer(directory);
const xtml = await loadChatFormat(directory, { template: 'xtml', addMarkers: true });

const tokensOf = (message) => xtml.reply([{ role: 'user', content: '3+8?' }], { role: 'assistant', ...message });

function shown(tokens, decoder = createReplyDecoder(xtml)) {
  return tokens.map((token) => decoder.push(token)).join('') + decoder.flush();
}

test('an XTML reply is shown without its framing', () => {
  const tokens = tokensOf({ reasoning_content: 'carry é', content: '11' });
  expect(shown(tokens)).toBe('<think>carry é</think>\n11');
  expect(shown(tokens.slice(0, 3))).toBe('<think>car</think>\n');
  expect(shown(tokensOf({ content: '11' }))).toBe('11');
});

test('a decoder starts afresh after each reply', () => {
  const [decoder, tokens] = [createReplyDecoder(xtml), tokensOf({ reasoning_content: 'carry', content: '11' })];
  expect(shown(tokens, decoder)).toBe('<think>carry</think>\n11');
  expect(shown(tokens, decoder)).toBe('<think>carry</think>\n11');
});

test('a call that nobody offered is still shown', () => {
  const call = { id: 'a', type: 'function', function: { name: 'add', arguments: '{"a": 3}' } };
  expect(shown(tokensOf({ content: '', tool_calls: [call] }))).toBe('add({"a": 3})');
});

test("a reply under a model's own template is shown as written", async () => {
  const format = await loadChatFormat(directory);
  const text = '<think>\ncarry\n</think>\n\n11';
  expect(shown([...format.tokenizer.encode(text), ...format.stopTokens], createReplyDecoder(format))).toBe(text);
});
