import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fromParts } from '@temperkit/core';
import { scriptedSampler } from '@temperkit/core/testing';
import { imageFromFile } from '@temperkit/images';
import { afterAll, expect, it } from 'vitest';
import {
  createRecorder,
  createReplyReader,
  encodeConversation,
  loadChatFormat,
  saveChatFormat,
  writeTinyTokenizer,
} from './index.ts';
import { compileJinja } from './python/jinja.ts';

const MODEL = fileURLToPath(new URL('../../engine/fixtures/idefics3', import.meta.url));
const [wide, tall] = await Promise.all(['wide.png', 'tall.png'].map((name) => imageFromFile(join(MODEL, name))));
const format = await loadChatFormat(MODEL);
const folder = mkdtempSync(join(tmpdir(), 'temperkit-chat-'));
afterAll(() => rmSync(folder, { recursive: true }));

const user = (...parts) => ({ role: 'user', ...fromParts(parts) });
const hashesOf = ({ media }) => media.map(({ image }) => image.hash);
const tools = [{ type: 'function', function: { name: 'look' } }];
const calling = {
  role: 'assistant',
  content: '',
  tool_calls: ['a', 'b'].map((id) => ({ id, type: 'function', function: { name: 'look', arguments: '{}' } })),
};

it("writes the ids of transformers' processor, with each image where it stands", async () => {
  for (const { messages, split, tokens } of JSON.parse(readFileSync(join(MODEL, 'expected.json'), 'utf8'))
    .conversations) {
    const turns = messages.map(({ role, content }) => ({
      role,
      ...fromParts(content.map(({ text, path }) => text ?? (path === 'wide.png' ? wide : tall))),
    }));
    const [span, ...others] = encodeConversation(await loadChatFormat(MODEL, { splitImages: split }), turns);
    expect([span.tokens, others, hashesOf(span)]).toEqual([tokens, [], [wide.hash, tall.hash]]);
    expect(span.media.map(({ starts }) => starts.length)).toEqual(split ? [7, 4] : [1, 1]);
  }
});

it('keeps text that spells an image as text, and tells two images behind the same words apart', () => {
  const text = '<image><fake_token_around_image>\uFDD3';
  const { tokens, media } = format.prompt([user(text, wide, text)]);
  expect([tokens.filter((id) => id === 257).length, format.tokenizer.decode(tokens).split(text).length]).toEqual([
    4, 3,
  ]);
  expect(format.prompt([user(text, tall, text)])).toEqual({ tokens, media: [{ ...media[0], image: tall }] });
});

it("records tools' images in the order of their calls, through a snapshot, and starts a span for another image", async () => {
  const opening = [user(wide, 'Look.')];
  const replies = [format.reply(opening, calling, { tools }), [257, 256], [256]];
  const asked = [];
  const sampler = scriptedSampler((request) => replies[asked.push(request) - 1]);
  const first = createRecorder({ sampler, format, seed: 0 });
  const { message } = await first.complete({ messages: opening, tools });
  const results = [tall, wide].map((image, i) => ({
    role: 'tool',
    tool_call_id: message.tool_calls[i].id,
    content: '',
    images: [image],
  }));
  const messages = [...opening, message, ...results.toReversed()];
  const recorder = createRecorder({ sampler, format, seed: 0, state: JSON.parse(JSON.stringify(first.snapshot())) });
  await recorder.complete({ messages, tools });
  const { tokens, media } = format.prompt(messages, { tools });
  expect([asked[1].prompt, asked[1].media, hashesOf(asked[1])]).toEqual([
    tokens,
    media,
    [wide.hash, tall.hash, wide.hash],
  ]);
  expect(recorder.trajectory().spans).toMatchObject([{ media }]);

  await recorder.complete({
    messages: [user(tall, 'Look.'), ...recorder.trajectory().messages.slice(1), user('Again.')],
    tools,
  });
  expect(recorder.trajectory().spans.map((span) => hashesOf(span)[0])).toEqual([wide.hash, tall.hash]);
});

it("leaves the template's space out of a reply, whole or streamed, and no other", () => {
  const prompt = format.prompt([user('?')]).tokens;
  for (const content of ['Two.', '  indented']) {
    const tokens = format.reply([user('?')], { role: 'assistant', content });
    const reader = createReplyReader(format, prompt);
    expect(format.tokenizer.decode(tokens)).toBe(` ${content}<end_of_utterance>`);
    expect(format.parse(prompt, tokens).message.content).toBe(content);
    expect(tokens.flatMap((token) => reader.push(token).map(({ text }) => text)).join('')).toBe(content);
  }
});

it('saves how it splits for transformers and for itself, with a template that writes parts as they were trained', async () => {
  for (const splitImages of [undefined, true]) {
    const target = join(folder, `saved-${splitImages}`);
    cpSync(MODEL, target, { recursive: true });
    await saveChatFormat(MODEL, target, { splitImages });
    const { image_processor } = JSON.parse(readFileSync(join(target, 'processor_config.json'), 'utf8'));
    expect(image_processor.do_image_splitting).toBe(splitImages ?? false);
    expect((await loadChatFormat(target)).prompt([user(wide)]).media[0].starts).toHaveLength(splitImages ? 7 : 1);
  }
  const result = (id) => ({ role: 'tool', tool_call_id: id, content: 'Seen.', images: [tall] });
  const messages = [user(wide, 'Look.'), calling, result('a'), result('b'), user(wide, 'And?')];
  const parts = messages.map(({ images = [], content, ...rest }) => ({
    ...rest,
    content: [...images.map(() => ({ type: 'image' })), { type: 'text', text: content }],
  }));
  const template = compileJinja(readFileSync(join(folder, 'saved-undefined', 'chat_template.jinja'), 'utf8'));
  const own = format.tokenizer.decode(format.prompt(messages, { tools }).tokens);
  expect(template({ messages: parts, tools, add_generation_prompt: true })).toBe(
    own.replace(/<fake[^>]+><global-img>(<image>)+<fake[^>]+>/g, '<image>'),
  );
});

it('refuses images by the name of a model that reads only text, and reads them under a template of strings', async () => {
  const text = join(folder, 'text-model');
  await writeTinyTokenizer(text);
  const messages = [user('See ', wide)];
  await expect(async () => (await loadChatFormat(text)).prompt(messages)).rejects.toThrow(
    `messages[0] has an image, and ${text} reads only text`,
  );
  const xtml = await loadChatFormat(text, { template: 'xtml', addMarkers: true });
  expect(() => xtml.prompt(messages)).toThrow('XTML reads only text');
  expect(() => format.prompt([{ role: 'user', content: '', images: ['a.png'] }])).toThrow('expected an image');
  const template = "{% for m in messages %}{{ m.role + ': ' + m.content + eos_token }}{% endfor %}";
  expect(hashesOf((await loadChatFormat(MODEL, { template })).prompt(messages))).toEqual([wide.hash]);
});
