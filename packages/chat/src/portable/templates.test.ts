import { Template } from '@huggingface/jinja';
import { EFFORTS } from '@temperkit/core';
import { expect, test } from 'vitest';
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
