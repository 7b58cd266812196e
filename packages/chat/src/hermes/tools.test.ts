import { readFile } from 'node:fs/promises';
import { Template } from '@huggingface/jinja';
import { type AssistantMessage, at, type Message } from '@temperkit/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadFamily, loadToolFamily, scratchFolder } from '../../fixtures/formats.ts';
import { call, calling, calls, SEEDED, TOOLS, text } from '../../fixtures/turns.ts';
import { type ChatFormat, loadChatFormat, writeTinyTokenizer } from '../index.ts';
import { readModelFiles } from '../model-files.ts';
import { TOOL_TAGS } from '../tool-tags.ts';

const QUESTION: Message = { role: 'user', content: 'q' };
const OPTIONS = { tools: TOOLS };
const [native, smollm] = [await loadToolFamily(), await loadFamily('smollm')];
const CALLS = [call(1, 'add', '{"a": 1, "b": ["é"]}'), call(2, 'add', '{}')];
const CONVERSATION: Message[] = [
  { role: 'system', content: 's' },
  QUESTION,
  { role: 'assistant', content: 'Adding.', tool_calls: CALLS },
  { role: 'tool', tool_call_id: 'call_1', content: 'r1' },
  { role: 'tool', tool_call_id: 'call_2', content: 'r2' },
];

const spell = (format: ChatFormat, messages: Message[]): string =>
  format.tokenizer.decode(format.prompt(messages, OPTIONS).tokens);
const read = (written: string) =>
  smollm.parse([], [...smollm.tokenizer.encode(written), at(smollm.stopTokens, 0)], OPTIONS);

/** What the template writes by itself, from calls whose arguments are objects, as transformers passes them. */
function unaided(source: string): string {
  const tool_calls = CALLS.map(({ function: f }) => ({ function: { ...f, arguments: JSON.parse(f.arguments) } }));
  const messages = CONVERSATION.map((message) => (message.role === 'assistant' ? { ...message, tool_calls } : message));
  return new Template(source).render({ messages, tools: TOOLS, add_generation_prompt: true });
}

it('writes what a template with tool support writes', async () => {
  expect(spell(native, CONVERSATION)).toBe(
    unaided(await readFile(new URL('../../fixtures/tools.jinja', import.meta.url), 'utf8')),
  );
});

it("writes what Qwen's own template writes, and reads it back", async ({ skip }) => {
  const directory = process.env.TEMPERKIT_QWEN ?? '';
  skip(!directory, 'TEMPERKIT_QWEN names no folder of a Qwen2.5 or Qwen3 model');
  const qwen = await loadChatFormat(directory);
  expect(spell(qwen, CONVERSATION)).toBe(unaided((await readModelFiles(directory, {})).template.source));
  const reply = { ...calling(...CALLS), reasoning_content: 'hm' };
  const { tokens } = qwen.prompt([QUESTION], OPTIONS);
  const sampled = qwen.reply([QUESTION], reply, OPTIONS);
  expect(qwen.parse(tokens, sampled, OPTIONS).message).toEqual(reply);
  const added = CONVERSATION.slice(3);
  const bridge = qwen.bridge({ history: [QUESTION], reply, stopped: true, added, options: OPTIONS }) ?? [];
  expect([...tokens, ...sampled, ...bridge]).toEqual(qwen.prompt([QUESTION, reply, ...added], OPTIONS).tokens);
});

it('otherwise describes the tools itself, and gives results in call order as one user turn', () => {
  const shuffled = [...CONVERSATION.slice(0, 3), ...CONVERSATION.slice(3).reverse(), QUESTION];
  const [, system, , ...rest] = spell(smollm, shuffled).split('<|im_start|>');
  expect(system).toMatch(
    /^system\ns\n\nYou can call these tools.*\n<tools>\n\{"type": "function", "function": \{"name": "add"/,
  );
  expect(rest).toEqual([
    'assistant\nAdding.\n<tool_call>\n{"name": "add", "arguments": {"a": 1, "b": ["é"]}}\n</tool_call>\n' +
      '<tool_call>\n{"name": "add", "arguments": {}}\n</tool_call><|im_end|>\n',
    'user\n<tool_response>\nr1\n</tool_response>\n<tool_response>\nr2\n</tool_response>\nq<|im_end|>\n',
    'assistant\n',
  ]);
});

describe.each([
  ['tags as tokens', native],
  ['smollm', smollm],
  ['qwen3', await loadFamily('qwen3')],
  ['r1', await loadFamily('r1')],
  ['zephyr', await loadFamily('zephyr')],
])('%s', (_name, format) => {
  const prompt = format.prompt([QUESTION], OPTIONS).tokens;

  it('parses what it renders', () => {
    // As plain text, a tag outside sound JSON cannot be told from the real one.
    const fits = (written: string): boolean => format === native || !written.includes('tool_call>');
    const named = calls.filter((made) => made.length > 0 && made.every(({ function: f }) => fits(f.name)));
    const property = fc.property(text, text.filter(fits), named, (thinking, reply, tool_calls) => {
      const message: AssistantMessage = {
        role: 'assistant',
        reasoning_content: `(${thinking})`,
        content: reply.trim(),
        tool_calls,
      };
      expect(format.parse(prompt, format.reply([QUESTION], message, OPTIONS), OPTIONS).message).toEqual(message);
    });
    fc.assert(property, { ...SEEDED, numRuns: 30 });
  });

  it('reads any ids, and counts each once', () => {
    const whole = format.reply([QUESTION], { ...calling(...CALLS), reasoning_content: 't' }, OPTIONS);
    const place = fc.nat(whole.length);
    const piece = fc.oneof(
      fc.tuple(place, place).map(([from, to]) => whole.slice(from, to)),
      place.map((to) => whole.slice(0, to)),
      fc.array(fc.nat(format.tokenizer.vocabularySize + 9), { maxLength: 4 }),
    );
    const property = fc.property(fc.array(piece, { maxLength: 5 }), (pieces) => {
      const { message, tokenCounts } = format.parse(prompt, pieces.flat(), OPTIONS);
      expect(tokenCounts.thinking + tokenCounts.response + tokenCounts.toolArguments).toBe(pieces.flat().length);
      expect(tokenCounts.toolArguments > 0).toBe(message.tool_calls !== undefined);
    });
    fc.assert(property, { ...SEEDED, numRuns: 200 });
  });

  it('keeps the effort in a range of its own', () => {
    const { tokens, effortRange: [start, end] = [0, 0] } = format.prompt([QUESTION], { ...OPTIONS, effort: 'low' });
    expect(format.tokenizer.decode(tokens.slice(start, end)).trim()).toBe('Be brief.');
    expect(tokens.toSpliced(start, end - start)).toEqual(prompt);
  });
});

it('keeps tags that a schema, an argument or a result spells as text', () => {
  const tagsWith = (content: string): number[] => {
    const messages: Message[] = [QUESTION, calling(call(1, content, content)), { role: 'tool', content }];
    const tools = [{ type: 'function', function: { name: content, parameters: { [content]: content } } } as const];
    return native.prompt(messages, { tools }).tokens.filter((token) => token > 255);
  };
  fc.assert(
    fc.property(text, (content) => void expect(tagsWith(content)).toEqual(tagsWith('x'))),
    SEEDED,
  );
});

it.each([
  ['<tool_call>{"arguments": {"x": 1.0}, "name": "f"}</tool_call>', '{"x": 1.0}'],
  ['<tool_call>{"name": "f", "parameters": {"x": 1}}</tool_call>', '{"x": 1}'],
  ['<tool_call>{"name": "f"}', '{}'],
  ['<tool_call>\n{"name": "f", "arguments": {"x": 1,}}\n</tool_call>', '{"x": 1,}'],
  ['<tool_call>\n{"name": "f", "arguments": {"x": "cut sh', '{"x": "cut sh'],
])('reads %j as a call', (written, raw) => {
  expect(read(written).message).toEqual(calling(call(1, 'f', raw)));
});

it.each([
  '<tool_call>f(1)</tool_call>',
  '<tool_call>{"name": 1}</tool_call>',
  '<tool_call>{"name": "f", "arguments": ',
])('leaves %j as text', (content) => expect(read(content).message).toEqual({ role: 'assistant', content }));

it('reads calls only outside thinking, and only when there are tools', () => {
  const block = '<tool_call>{"name": "f"}</tool_call>';
  expect(read(`<think>${block}`).message).toEqual({ role: 'assistant', content: '', reasoning_content: block });
  expect(smollm.parse([], smollm.tokenizer.encode(block)).message).toEqual({ role: 'assistant', content: block });
});

it('counts thinking, response and calls apart', () => {
  const sampled = native.reply([QUESTION], { ...calling(call(1, 'f', '{}')), reasoning_content: 'a', content: 'b' });
  expect(native.parse([], sampled, OPTIONS).tokenCounts).toEqual({
    thinking: '<think>a</think>'.length,
    response: 'b\n'.length + 1,
    toolArguments: '\n{"name": "f", "arguments": {}}\n'.length + 2,
  });
});

it('refuses the options that only XTML can state', () => {
  expect(() => smollm.prompt([QUESTION], { toolChoice: 'required' })).toThrow('need XTML');
  expect(smollm.prompt([QUESTION], { toolChoice: 'auto', tools: [] })).toEqual(smollm.prompt([QUESTION]));
});

it('takes tags that the template never writes for markup only in a conversation with tools', async () => {
  const directory = await scratchFolder();
  await writeTinyTokenizer(directory, { words: TOOL_TAGS });
  const format = await loadChatFormat(directory);
  const tagsIn = (tokens: number[]): string[] =>
    tokens.map((token) => format.tokenizer.decode([token])).filter((piece) => TOOL_TAGS.includes(piece));
  const content = TOOL_TAGS.join('x');
  // As transformers has it, and as data sets that write their calls in the text expect.
  expect(tagsIn(format.prompt([{ role: 'user', content }]).tokens)).toEqual(TOOL_TAGS);
  expect(tagsIn(format.reply([QUESTION], { role: 'assistant', content }))).toEqual(TOOL_TAGS);

  const turn = (said: string) => ({ ...calling(call(1, said, said)), content: said, reasoning_content: said });
  const tagsWith = (said: string): string[] =>
    tagsIn(
      format.prompt([{ role: 'user', content: said }, turn(said), { role: 'tool', content: said }], OPTIONS).tokens,
    );
  expect(tagsWith(content)).toEqual(tagsWith('x'));
  expect(format.parse([], format.reply([QUESTION], turn(content), OPTIONS), OPTIONS).message).toEqual(turn(content));
});
