import { readFileSync } from 'node:fs';
import { at, type Message } from '@temperkit/core';
import { describe, expect, it, type TestContext } from 'vitest';
import { FAMILIES, loadFamily, scratchFolder } from '../fixtures/formats.ts';
import { type ChatFormat, encodeConversation, encodePrompt, loadChatFormat, writeTinyTokenizer } from './index.ts';

const expected: Record<'prompts' | 'conversations', Message[][]> & {
  ids: Record<string, Record<'prompts' | 'conversations', number[][]>>;
} = JSON.parse(readFileSync(new URL('../fixtures/expected.json', import.meta.url), 'utf8'));

async function load(name: string, { skip }: TestContext): Promise<ChatFormat> {
  const family = FAMILIES.find((candidate) => candidate === name);
  if (family) return loadFamily(family);
  if (name !== 'tiny') {
    return loadChatFormat(process.env.TEMPERKIT_SMOLLM2 ?? skip(`set TEMPERKIT_SMOLLM2 to a folder of ${name}`));
  }
  const directory = await scratchFolder();
  const written = await writeTinyTokenizer(directory, { words: ['<think>', '</think>', '7', 'answer', 'answer'] });
  expect(written).toEqual({ vocabularySize: 262, stopToken: 258 });
  return loadChatFormat(directory);
}

describe.each(Object.entries(expected.ids))('%s agrees with transformers', (name, ids) => {
  it('on prompts', async (context) => {
    const format = await load(name, context);
    expect(expected.prompts.map((messages) => encodePrompt(format, messages).tokens)).toEqual(ids.prompts);
  });

  // That template cannot render a turn as its model writes it, so there is nothing to compare with.
  if (name === 'r1') return;

  it('on a trained turn, up to its end token', async (context) => {
    const format = await load(name, context);
    expect(expected.conversations.map((messages) => at(encodeConversation(format, messages), 0).tokens)).toEqual(
      ids.conversations.map((tokens) => tokens.slice(0, tokens.lastIndexOf(at(format.stopTokens, 0)) + 1)),
    );
  });
});
