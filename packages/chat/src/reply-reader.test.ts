import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { loadChatFormat } from './load.ts';
import { createReplyReader } from './reply-reader.ts';
import { writeTinyTokenizer } from './tiny-tokenizer.ts';

const directory = await mkdtemp(join(tmpdir(), 'temperkit-reader-'));
afterAll(() => rm(directory, { recursive: true }));
await writeTinyTokenizer(directory);
const format = await loadChatFormat(directory);
const tools = [{ type: 'function', function: { name: 'add' } }];

function read(format, prompt, tokens, options) {
  const { message } = format.parse(prompt, tokens, options);
  const reader = createReplyReader(format, prompt, options);
  const early = tokens.flatMap((token) => reader.push(token));
  const all = [...early, ...reader.finish(message)];
  const textOf = (type, deltas = all) => deltas.flatMap((delta) => (delta.type === type ? delta.text : [])).join('');
  expect([textOf('thinking'), textOf('response')]).toEqual([message.reasoning_content ?? '', message.content]);
  return [textOf('thinking', early), textOf('response', early)];
}

it('gives text as soon as it is certain', () => {
  const early = (text) => read(format, [], format.tokenizer.encode(text), { tools });
  expect(early('<think>\na <b \n</th')).toEqual(['a <b', '']);
  expect(early('<think>a</think>\n\nIt is é <tool')).toEqual(['a', 'It is é ']);
  expect(early('One\n<tool_call>{"name": "add", "arguments": {}}</tool_call> two')).toEqual(['', 'One']);
});

it('adds up to what the whole turn is parsed as', () => {
  const call = '<tool_call>\n{"name": "add", "arguments": {"a": "</b>"}}\n</tool_call>';
  const texts = fc
    .array(fc.constantFrom('a', ' ', '\n', 'é😀', '<', '</thin', '<tool_call>', call), { maxLength: 4 })
    .map((parts) => parts.join(''));
  const openings = fc.constantFrom(['', undefined], ['', ' <think>'], ['<think>\n', ''], ['<think>', '<think>']);
  const check = fc.property(
    openings,
    texts,
    texts,
    fc.boolean(),
    fc.nat(200),
    ([prompt, opening], thinking, response, hasTools, length) => {
      const text = opening === undefined ? response : `${opening}${thinking}</think>${response}`;
      const tokens = [...format.tokenizer.encode(text), format.stopTokens[0]].slice(0, length);
      read(format, format.tokenizer.encode(prompt), tokens, hasTools ? { tools } : {});
    },
  );
  fc.assert(check, { seed: 1, numRuns: 1500 });
});

it('does so under XTML', async () => {
  const xtml = await loadChatFormat(directory, { template: 'xtml', addMarkers: true });
  const tool_calls = [{ id: '1', type: 'function', function: { name: 'add', arguments: '{"a": 1}' } }];
  const tokens = xtml.reply([], { role: 'assistant', reasoning_content: 'Hm é.', content: 'So.', tool_calls });
  for (let length = 0; length < tokens.length; length++) read(xtml, [], tokens.slice(0, length), { tools });
  expect(read(xtml, [], tokens, { tools })).toEqual(['Hm é.', 'So.']);
});
