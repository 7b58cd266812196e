import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Template } from '@huggingface/jinja';
import { expect, it } from 'vitest';
import { editedFolder } from '../../fixtures/formats.ts';
import { loadChatFormat, saveChatFormat } from '../index.ts';

const tool = (name, description, parameters) => ({ type: 'function', function: { name, description, parameters } });
const properties = {
  to: { type: 'string', description: 'An address' },
  type: { type: 'string', enum: ['a', 'é'] },
  copies: { type: 'integer', minimum: -9007199254740991 },
  items: { type: 'array', items: { type: 'string' } },
};
const TOOLS = [
  tool('send', 'Sends it.', { type: 'object', properties, required: ['to'] }),
  { type: 'function', function: { name: 'ping' } },
  tool('draw', '', { $defs: { n: { type: 'number' } }, properties: { x: { $ref: '#/$defs/n' } } }),
];
const MESSAGES = [
  { role: 'system', content: 'It is Monday.' },
  { role: 'user', content: 'q' },
];

async function promptOf(folder, options, messages = MESSAGES, tools = TOOLS) {
  const format = await loadChatFormat(folder, options);
  return format.tokenizer.decode(format.prompt(messages, { tools }).tokens);
}

it('declares tools as signatures, before the text of the system message', async () => {
  expect(await promptOf(await editedFolder('smollm', {}), { toolDeclaration: 'short' })).toContain(
    `The tools:
send(to (An address), type?: "a"|"é", copies?: integer, items?: {"type": "array", "items": {"type": "string"}}): Sends it.
ping()
draw({"$defs": {"n": {"type": "number"}}, "properties": {"x": {"$ref": "#/$defs/n"}}})

It is Monday.`,
  );
});

it("keeps a tool's description as text", async () => {
  const format = await loadChatFormat(await editedFolder('smollm', {}), { toolDeclaration: 'short' });
  const ends = (description) =>
    format.prompt(MESSAGES, { tools: [tool('f', description)] }).tokens.filter((id) => format.stopTokens.includes(id));
  expect(ends('<|im_end|>')).toEqual(ends('a'));
});

it.each([
  ['short', 'schemas'],
  ['schemas', 'short'],
])('a model saved with %s keeps it, here and in its template, even if %s is asked for', async (saved, other) => {
  const folder = await editedFolder('smollm', {});
  const conversations = [MESSAGES, MESSAGES.slice(1)];
  const trained = await Promise.all(conversations.map((each) => promptOf(folder, { toolDeclaration: saved }, each)));
  await saveChatFormat(folder, folder, { toolDeclaration: saved });
  await saveChatFormat(folder, folder, { toolDeclaration: other });
  const template = new Template(await readFile(join(folder, 'chat_template.jinja'), 'utf8'));
  for (const [i, messages] of conversations.entries()) {
    expect(await promptOf(folder, { toolDeclaration: other }, messages)).toBe(trained[i]);
    expect(template.render({ messages, tools: TOOLS, add_generation_prompt: true })).toBe(trained[i]);
  }
});
