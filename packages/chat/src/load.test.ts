import { InputError, type Message } from '@temperkit/core';
import { expect, it } from 'vitest';
import { editedFolder, loadFamily } from '../fixtures/formats.ts';
import { type ChatFormat, encodeConversation, loadChatFormat, saveChatFormat } from './index.ts';

const QUESTION: Message[] = [{ role: 'user', content: 'q' }];
const promptText = (format: ChatFormat): string => format.tokenizer.decode(format.prompt(QUESTION).tokens);
const labelled = (label: string): string => `${label}:{% for m in messages %}{{ m.content }}{% endfor %}`;
const eos_token = '<|endoftext|>';

it('prefers the option to the file, and the file to the config', async () => {
  const config = {
    'tokenizer_config.json': `\uFEFF${JSON.stringify({ eos_token, chat_template: labelled('config') })}`,
  };
  const both = await editedFolder('smollm', { ...config, 'chat_template.jinja': labelled('file') });
  const configOnly = await editedFolder('smollm', { ...config, 'chat_template.jinja': null });
  expect(promptText(await loadChatFormat(both, { template: labelled('option') }))).toBe('option:q');
  expect(promptText(await loadChatFormat(both))).toBe('file:q');
  expect(promptText(await loadChatFormat(configOnly))).toBe('config:q');
});

it('chooses among named templates', async () => {
  const chat_template = ['rag', 'default'].map((name) => ({ name, template: labelled(name) }));
  const config = { eos_token: { content: eos_token }, chat_template };
  const directory = await editedFolder('smollm', { 'tokenizer_config.json': config, 'chat_template.jinja': null });
  expect(promptText(await loadChatFormat(directory))).toBe('default:q');
  expect(promptText(await loadChatFormat(directory, { templateName: 'rag' }))).toBe('rag:q');
  await expect(loadChatFormat(directory, { templateName: 'x' })).rejects.toThrow('"x" (found: rag, default)');
});

it("stops at the template's end of turn, the tokenizer's end token and generation_config.json's", async () => {
  const files = { 'tokenizer_config.json': { eos_token }, 'generation_config.json': { eos_token_id: [32, 33] } };
  const { stopTokens, tokenizer } = await loadChatFormat(await editedFolder('smollm', files));
  expect(stopTokens.map((token) => tokenizer.decode([token]))).toEqual(['<|im_end|>', eos_token, 'A', 'B']);
});

it('ends a turn with the end token under a template that writes none', async () => {
  const format = await loadFamily('smollm', { template: labelled('plain') });
  const spans = encodeConversation(format, [...QUESTION, { role: 'assistant', content: '!' }]);
  expect(spans.map(({ tokens }) => format.tokenizer.decode(tokens))).toEqual(['plain:q!<|im_end|>']);
});

it('gives a base model ChatML, and says if it has not learned the end token, or has none such', async () => {
  const base = await editedFolder('smollm', { 'chat_template.jinja': null, 'tokenizer_config.json': { eos_token } });
  const format = await loadChatFormat(base, { template: 'chatml' });
  expect(promptText(format)).toBe('<|im_start|>user\nq<|im_end|>\n<|im_start|>assistant\n');
  expect(format.unfamiliarEnd).toBe('<|im_end|>');
  expect((await loadFamily('smollm', { template: 'chatml' })).unfamiliarEnd).toBeUndefined();
  await expect(loadFamily('llama3', { template: 'chatml' })).rejects.toThrow('<|im_end|>, which is not a token');
  await expect(loadChatFormat(base, { templateFile: `${base}/no.jinja` })).rejects.toThrow(
    'no.jinja: no such template',
  );
});

it('saves a template with its variables, for use with no options', async () => {
  const base = await editedFolder('smollm', { 'generation_config.json': { eos_token_id: 32 } });
  const target = await editedFolder('smollm', {});
  const template = `\n{{ word }}{{ more.list[1] }}{% if not think and nothing is none %}!{% endif %}${labelled('')}`;
  const options = { template, variables: { word: 'a "%}"\n', think: false, nothing: null, more: { list: [1, 2] } } };
  await saveChatFormat(base, target, options);
  const [given, saved] = [await loadChatFormat(base, options), await loadChatFormat(target)];
  expect(promptText(saved)).toBe('\na "%}"\n2!:q');
  expect([promptText(saved), saved.stopTokens]).toEqual([promptText(given), given.stopTokens]);
});

it('fingerprints the vocabulary, not the template', async () => {
  const { fingerprint } = await loadFamily('smollm');
  expect((await loadFamily('smollm', { template: labelled('other') })).fingerprint).toBe(fingerprint);
  expect((await loadFamily('llama3')).fingerprint).not.toBe(fingerprint);
});

it.each([
  [{ 'chat_template.jinja': null }, /no chat template.*model\.template/],
  [{ 'chat_template.jinja': '{% for %}' }, /chat_template\.jinja: .*not valid Jinja/],
  [{ 'tokenizer.json': null }, /no tokenizer\.json/],
  [{ 'tokenizer.json': '{"model":' }, /tokenizer\.json: .*download it again/],
  [{ 'tokenizer.json': { model: {} } }, /tokenizer\.json: this tokenizer cannot be used/],
  [{ 'generation_config.json': { eos_token_id: 'end' } }, /generation_config\.json: .*eos_token_id/],
  [{ 'tokenizer_config.json': {}, 'chat_template.jinja': labelled('x') }, /no token ends a turn/],
])('refuses %j', async (files, message) => {
  const loading = loadChatFormat(await editedFolder('smollm', files));
  await expect(loading).rejects.toThrow(message);
  await expect(loading).rejects.toSatisfy(InputError.is);
});

it('reports a message that the template refuses or would leave out', async () => {
  const template =
    "{% for m in messages if m.role != 'tool' %}{% if m.role == 'system' %}{{ raise_exception('no system role') }}" +
    '{% endif %}{{ m.content }}{% endfor %}';
  const format = await loadFamily('smollm', { template });
  expect(() => format.prompt(QUESTION, { effort: 'low' })).toThrow(
    'refused the messages (system, user): no system role',
  );
  expect(() => format.prompt([...QUESTION, { role: 'tool', content: '4' }])).toThrow('leaves out "tool" messages');
  expect(() => format.prompt([])).toThrow('"messages" is empty');
});

it('takes further variables, as text', async () => {
  const format = await loadFamily('smollm', { template: `{{ a }}{{ b }}${labelled('')}`, variables: { a: 1, b: 2 } });
  const varied = format.withVariables?.({ b: '<|im_end|>' });
  expect(varied?.prompt(QUESTION).tokens).toEqual(format.tokenizer.encode('1<|im_end|>:q'));
  expect(promptText(format)).toBe('12:q');
  expect(format.tokenizer.encodeRaw?.('<|im_end|>')).toEqual(format.stopTokens.slice(0, 1));
});
