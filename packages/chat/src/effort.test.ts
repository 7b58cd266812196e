import { expect, it } from 'vitest';
import { chatWith } from '../fixtures/custom-tools.ts';
import { editedFolder, loadFamily } from '../fixtures/formats.ts';
import { loadChatFormat, portableChat } from './index.ts';
import { compileJinja } from './python/jinja.ts';

const SYSTEM = "messages[0].content if messages[0].role == 'system'";
const messages = [{ role: 'user', content: 'The sum' } as const];

it("does not put the effort inside the user's first word, where a system message would go before it", async () => {
  const template = `[I] {{ (${SYSTEM} else '') ~ ('\\n\\n' if messages[0].role == 'system' else '') }}{% for m in messages if m.role != 'system' %}{{ m.content }}</s>{% endfor %}`;
  const format = await loadFamily('zephyr', { template });
  const { tokens, effortRange: [start, end] = [0, 0] } = format.prompt(messages, { effort: 'low' });
  expect(format.tokenizer.decode(tokens)).toMatch(/^\[I\] +Be brief\. ?\n\n The sum<\/s>$/);
  expect(tokens.toSpliced(start, end - start)).toEqual(format.prompt(messages).tokens);
});

it('states it after a default system message that the template would edit if it were given', async () => {
  const opening = `<|im_start|>{{ (${SYSTEM} else '').replace('/think', '') or 'Use <think> and </think>' }}\n\n<|im_end|>`;
  const template = chatWith(opening).replace('in messages', "in messages if m.role != 'system'");
  const folder = await editedFolder('smollm', { 'chat_template.jinja': template });
  const format = await loadChatFormat(folder);
  const portable = compileJinja((await portableChat(folder)).chatTemplate);
  for (const effort of [undefined, 'low'] as const) {
    const trained = format.tokenizer.decode(format.prompt(messages, { effort }).tokens);
    expect(portable({ messages, add_generation_prompt: true, reasoning_effort: effort })).toBe(trained);
  }
  // The tags in that message are not a reply's own, so empty thinking is still written.
  const reply = format.reply(messages, { role: 'assistant', content: 'a', reasoning_content: '' });
  expect(format.tokenizer.decode(reply)).toBe('<think></think>a<|im_end|>');
});
