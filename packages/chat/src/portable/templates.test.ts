import { Template } from '@huggingface/jinja';
import { EFFORTS } from '@temperkit/core';
import { expect, test } from 'vitest';
import { templateOf } from '../../fixtures/conventions.ts';
import { editedFolder } from '../../fixtures/formats.ts';
import { EFFORT_SENTENCES, loadChatFormat, portableChat, saveChatFormat } from '../index.ts';
import { readModelFiles } from '../model-files.ts';

const user = { role: 'user', content: 'Hi' };
const CHATS = [
  [user],
  [{ role: 'system', content: 'Be "kind"' }, user],
  [user, { role: 'assistant', content: 'Hello' }, user],
];

test.each(['qwen3', 'llama3', 'smollm', 'r1', 'xtml'])("%s's template writes each effort as we do", async (family) => {
  const folder = await editedFolder(family === 'xtml' ? 'qwen3' : family, {});
  if (family === 'xtml') await saveChatFormat(folder, folder, { template: 'xtml' });
  const [format, { namedTokens }] = [await loadChatFormat(folder), await readModelFiles(folder, {})];
  const template = new Template((await portableChat(folder)).chatTemplate);
  for (const messages of CHATS) {
    for (const effort of [undefined, ...EFFORTS]) {
      const variables = { ...namedTokens, date_string: '26 Jul 2024', ...(effort && { reasoning_effort: effort }) };
      expect(template.render({ messages, add_generation_prompt: true, ...variables })).toBe(
        format.tokenizer.decode(format.prompt(messages, { effort }).tokens),
      );
    }
  }
});

test('the Modelfile states only the efforts that the model was trained on', async () => {
  const folder = await editedFolder('smollm', {});
  const stated = async () => {
    const { modelfile } = await portableChat(folder);
    return EFFORTS.filter((effort) => modelfile.includes(EFFORT_SENTENCES[effort]));
  };
  expect(await stated()).toEqual([]);
  await saveChatFormat(folder, folder, { efforts: ['max', 'low'] });
  expect(await stated()).toEqual(['low', 'max']);
  await saveChatFormat(folder, folder, { efforts: [] });
  expect(await stated()).toEqual(['low', 'max']);
});

test("a template's own text cannot end the Modelfile's quotes, or become an action", async () => {
  const template = `{% for m in messages %}{{ '"""{' + '{ .System }' + '}' + m.content + eos_token }}{% endfor %}`;
  const { modelfile } = await portableChat(await editedFolder('smollm', { 'chat_template.jinja': template }));
  expect(modelfile).toContain(String.raw`{{ "\"\"\"{{ .System }}" }}`);
  expect(modelfile.slice(0, modelfile.indexOf('PARAMETER')).split('"""')).toHaveLength(3);
});

test.each([
  ['hermes', '{{ if .ToolCalls }}<tool_call>{{ end }}'],
  ['mistral-list', '{{ if .ToolCalls }}[TOOL_CALLS]{{ end }}'],
  ['mistral', '\nPARSER ministral\n'],
  ['markup', '\nPARSER qwen3-coder\n'],
  ['python', '\nPARSER lfm2\n'],
])('the Modelfile tells Ollama how to find calls in the convention %s', async (name, line) => {
  const { modelfile } = await portableChat(
    await editedFolder('smollm', { 'chat_template.jinja': await templateOf(name) }),
  );
  expect(modelfile).toContain(line);
  expect(modelfile).toContain('.Tools');
});

test.each([
  ['declares in a way of its own', (source) => source.replace('tools | tojson', 'tools[0].function.name')],
  ['numbers its results', (source) => source.replace("'tool' %}", "'tool' %}{{ loop.index }}")],
])('the Modelfile has no tools, and so Ollama refuses them, if the template %s', async (_, edit) => {
  const folder = await editedFolder('smollm', {});
  await saveChatFormat(folder, folder, { template: edit(await templateOf('markup')) });
  const { modelfile } = await portableChat(folder);
  expect(modelfile).not.toMatch(/\.Tools|PARSER/);
  expect(modelfile).toContain('<|im_start|>user:');
});

test('what llama.cpp adds to a request does not reach the prompt', async () => {
  const own = "{{ date_string }}{{ 'thinks' if enable_thinking }}";
  const folder = await editedFolder('smollm', { 'chat_template.jinja': own + (await templateOf('hermes')) });
  const [format, { chatTemplate }] = [await loadChatFormat(folder), await portableChat(folder)];
  const loop = (content, given) => [
    user,
    {
      role: 'assistant',
      content,
      tool_calls: [{ id: 'a', type: 'function', function: { name: 'f', arguments: given } }],
    },
    { role: 'tool', tool_call_id: 'a', content: 'b' },
  ];
  const added = { date_string: '01 Jan 2030', enable_thinking: true, add_generation_prompt: true };
  expect(new Template(chatTemplate).render({ messages: loop('Now.\n', {}), ...added })).toBe(
    format.tokenizer.decode(format.prompt(loop('Now.', '{}')).tokens),
  );
});

test('only a model that was saved as greedy has Ollama decode it so', async () => {
  const folder = await editedFolder('smollm', {});
  expect((await portableChat(folder)).modelfile).not.toContain('temperature');
  await saveChatFormat(folder, folder, { decodeGreedily: true });
  expect((await portableChat(folder)).modelfile).toContain('PARAMETER temperature 0');
  await saveChatFormat(folder, folder, { decodeGreedily: false });
  expect((await portableChat(folder)).greedy).toBe(false);
});
