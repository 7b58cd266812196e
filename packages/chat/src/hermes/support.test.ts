import { Template } from '@huggingface/jinja';
import { InputError, type Message } from '@temperkit/core';
import { expect, it } from 'vitest';
import { chatWith, ONLY_DECLARES, TIGHT_CALLS, writingCalls } from '../../fixtures/custom-tools.ts';
import { editedFolder, loadFamily } from '../../fixtures/formats.ts';
import { call, calling, TOOLS } from '../../fixtures/turns.ts';
import { type ChatFormat, loadChatFormat, saveChatFormat } from '../index.ts';

const QUESTION: Message = { role: 'user', content: 'q' };
const REPLY = { ...calling(call(1, 'add', '{"a": 1.0}'), call(2, 'add', '{}')), content: 'Adding.' };
const RESULTS = [1, 2].map(
  (n): Message => ({ role: 'tool', tool_call_id: `call_${n}`, name: 'add', content: `r${n}` }),
);
const OPTIONS = { tools: TOOLS };

const spell = (format: ChatFormat, messages: Message[]): string =>
  format.tokenizer.decode(format.prompt(messages, OPTIONS).tokens);
const unaided = (template: string, messages: Message[]): string =>
  new Template(template).render({ messages, tools: TOOLS, add_generation_prompt: true });

it.each([
  ['by name', ONLY_DECLARES],
  ['as JSON', chatWith('{% if tools %}{{ tools | tojson }}{% endif %}')],
  ['by description', chatWith('{% for t in tools or [] %}{{ t.function.description }}{% endfor %}')],
])("uses a user's template that declares tools %s", async (_how, template) => {
  const format = await loadFamily('smollm', { template });
  for (const messages of [[QUESTION], [{ role: 'system', content: 's' } as const, QUESTION]]) {
    expect(spell(format, messages)).toBe(unaided(template, messages));
  }
  expect(spell(format, [QUESTION, REPLY, ...RESULTS])).toContain(
    '{"name": "add", "arguments": {}}\n</tool_call><|im_end|><|im_start|>tool:r1<|im_end|>',
  );
});

it("writes calls and results as a user's template does, and reads the calls back", async () => {
  const format = await loadFamily('smollm', { template: TIGHT_CALLS });
  for (const reply of [REPLY, { ...REPLY, content: '' }]) {
    const messages = [QUESTION, reply, ...RESULTS];
    expect(spell(format, messages)).toBe(unaided(TIGHT_CALLS, messages));
    const { message } = format.parse([], format.reply([QUESTION], reply, OPTIONS), OPTIONS);
    expect({ ...message, content: message.content.trim() }).toEqual(reply);
  }
});

it.each([
  [writingCalls('CALL {{ c.function.name }}({{ c.function.arguments | tojson }})'), /could not be read back/],
  [writingCalls('<tool_call>{{ c.function.name }}</tool_call>'), /could not be read back/],
  [chatWith("{% if tools and messages[0].role == 'system' %}tools{% endif %}"), /only with a system message/],
  [chatWith("{% if tools %}{{ raise_exception('no tools here') }}{% endif %}"), /no tools here/],
  [
    TIGHT_CALLS.replace(
      '{{ m.name }}',
      "{{ 'after a call' if messages[1] and messages[1].tool_calls and m.role == 'tool' }}",
    ),
    /reads "tool_calls"/,
  ],
])('refuses tools, and only tools, under %s', async (template, reason) => {
  const format = await loadFamily('smollm', { template });
  expect(() => spell(format, [QUESTION])).toThrow(reason);
  expect(() => spell(format, [QUESTION])).toThrow(InputError);
  expect(format.tokenizer.decode(format.prompt([QUESTION]).tokens)).toContain('user:q');
});

it("keeps a user's way through a save, and our way for a model that has such a template as its own", async () => {
  const [saved, own] = [
    await editedFolder('smollm', {}),
    await editedFolder('smollm', { 'chat_template.jinja': ONLY_DECLARES }),
  ];
  await saveChatFormat(saved, saved, { template: ONLY_DECLARES });
  for (const folder of [saved, own]) await saveChatFormat(folder, folder, {});
  expect(spell(await loadChatFormat(saved), [QUESTION])).toBe(unaided(ONLY_DECLARES, [QUESTION]));
  expect(spell(await loadChatFormat(own), [QUESTION])).toContain('You can call these tools');
});
