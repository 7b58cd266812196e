import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type AssistantMessage, at, type Message, type ToolSpec } from '@temperkit/core';
import { scriptedSampler } from '@temperkit/core/testing';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadConvention, TOKENS, writeConvention } from '../../fixtures/conventions.ts';
import { scratchFolder } from '../../fixtures/formats.ts';
import { call, calling, SEEDED } from '../../fixtures/turns.ts';
import {
  type ChatFormat,
  createRecorder,
  createReplyReader,
  encodeConversation,
  loadChatFormat,
  portableChat,
  saveChatFormat,
} from '../index.ts';
import { compileJinja } from '../python/jinja.ts';
import { literalOf } from '../python/literal.ts';

const QUESTION: Message = { role: 'user', content: 'q' };
const properties = { text: { type: 'string' }, count: { type: 'number' }, more: {} };
const tools: ToolSpec[] = [{ type: 'function', function: { name: 'add', parameters: { type: 'object', properties } } }];
const OPTIONS = { tools };
const CALLS = [call(1, 'add', '{"text": "é\\n", "count": 1.0}'), call(2, 'add', '{}')];

const TAGS = [...new Set(Object.values(TOKENS).flat()), '<|im_end|>', '</think>'];
const PIECES = [
  '7',
  'true',
  'None',
  '"',
  "'",
  '\\',
  '\\n',
  '}',
  ']',
  ')',
  ', ',
  ' ',
  '\n',
  'é',
  '🙂',
  '</parameter>',
  '\uFDD00\uFDD1',
];
const textOf = (words: string[]) =>
  fc.array(fc.constantFrom(...words), { maxLength: 5 }).map((parts) => parts.join(''));
const anyText = textOf([...TAGS, ...PIECES]);
const soundArguments = (text: fc.Arbitrary<string>) =>
  fc
    .record(
      {
        text: text.map((value) => JSON.stringify(value)),
        count: fc.constantFrom('1.0', '-3', '12345678901234567890', '2.5e-07'),
        more: fc.oneof(
          fc.constantFrom('true', 'false', 'null', '[]', '{"2": [null, true], "1": {}}'),
          text.map((value) => `[${JSON.stringify(value)}]`),
        ),
      },
      { requiredKeys: [] },
    )
    .map(
      (members) =>
        `{${Object.entries(members)
          .map(([key, value]) => `"${key}": ${value}`)
          .join(', ')}}`,
    );

const spell = (format: ChatFormat, messages: Message[]): string =>
  format.tokenizer.decode(format.prompt(messages, OPTIONS).tokens);
const functionsOf = ({ tool_calls: calls }: AssistantMessage) => calls?.map((made) => made.function);
const resultsOf = ({ tool_calls: calls = [] }: AssistantMessage): Message[] =>
  calls.map(({ id }, index) => ({ role: 'tool', tool_call_id: id, content: `OUT${index}` }));

describe.each(await Promise.all(Object.keys(TOKENS).map(async (name) => [name, await loadConvention(name)] as const)))(
  '%s',
  (name, format) => {
    const prompt = format.prompt([QUESTION], OPTIONS).tokens;
    const keepsText = name !== 'llama' && name !== 'mistral-list';
    const whole = format.reply([QUESTION], { ...calling(...CALLS), reasoning_content: 't', content: 'So.' }, OPTIONS);

    it('parses what it renders', () => {
      // With no escapes, a quotation mark before a bracket can end the string.
      const text = anyText.filter((value) => name !== 'python-unescaped' || !/'\)/.test(value));
      const property = fc.property(
        anyText,
        anyText,
        fc.array(soundArguments(text), { minLength: 1, maxLength: 3 }),
        (thinking, said, made) => {
          const plain = (written: string): string => written.replaceAll('</think>', '').trim();
          const reply = {
            ...calling(...made.map((written, index) => call(index + 1, 'add', written))),
            content: plain(said),
            reasoning_content: `(${plain(thinking)})`,
          };
          const { message } = format.parse(prompt, format.reply([QUESTION], reply, OPTIONS), OPTIONS);
          expect([message.reasoning_content, message.content, functionsOf(message)]).toEqual([
            reply.reasoning_content,
            keepsText ? reply.content : '',
            functionsOf(reply),
          ]);
        },
      );
      fc.assert(property, SEEDED);
    });

    it('reads any ids, counts each once, and streams what it parses', () => {
      const place = fc.nat(whole.length);
      const body = whole.slice('<think>t</think>'.length, -1);
      const piece = fc.oneof(
        fc.tuple(place, place).map(([from, to]) => body.slice(from, to)),
        place.map((to) => body.slice(0, to)),
        fc.constant(body),
        fc.array(fc.nat(255), { maxLength: 3 }),
      );
      const property = fc.property(fc.boolean(), fc.array(piece, { maxLength: 4 }), (thinks, pieces) => {
        const sampled = [...(thinks ? whole.slice(0, -body.length - 1) : []), ...pieces.flat()];
        const { message, tokenCounts } = format.parse(prompt, sampled, OPTIONS);
        expect(tokenCounts.thinking + tokenCounts.response + tokenCounts.toolArguments).toBe(sampled.length);
        expect(tokenCounts.toolArguments > 0).toBe(message.tool_calls !== undefined);
        const reader = createReplyReader(format, prompt, OPTIONS);
        const deltas = [...sampled.flatMap((token) => reader.push(token)), ...reader.finish(message)];
        const streamed = (type: string) => deltas.flatMap((delta) => (delta.type === type ? delta.text : [])).join('');
        expect([streamed('thinking'), streamed('response')]).toEqual([
          message.reasoning_content ?? '',
          message.content,
        ]);
        // Whatever was sampled can be shown to the model again.
        expect(spell(format, [QUESTION, message, ...resultsOf(message), QUESTION])).not.toMatch(/[\uFDD0-\uFDD2]/);
      });
      fc.assert(property, { ...SEEDED, numRuns: 80 });
    });

    it('counts a call, tags included, as tool arguments', () => {
      const sampled = format.reply([QUESTION], { ...calling(at(CALLS, 0)), reasoning_content: 'a' }, OPTIONS);
      const thinking = '<think>a</think>'.length;
      const around = format.tokenizer.decode(sampled.slice(thinking)).match(/^\n*/)?.[0].length ?? 0;
      expect(format.parse(prompt, sampled, OPTIONS).tokenCounts).toEqual({
        thinking,
        response: around + 1,
        toolArguments: sampled.length - thinking - around - 1,
      });
    });

    it('makes no sound call of one that is cut off inside its arguments', () => {
      const sampled = format.reply([QUESTION], calling(call(1, 'add', '{"text": "abcdef"}')), OPTIONS);
      const cutAt = (end: string) => {
        const length = sampled.findIndex((_, index) => format.tokenizer.decode(sampled.slice(0, index)).endsWith(end));
        return format.parse(prompt, sampled.slice(0, length), OPTIONS).message;
      };
      expect(functionsOf(cutAt('abc'))).toEqual([{ name: 'add', arguments: expect.stringMatching(/text.*abc$/s) }]);
      expect(cutAt('add')).toEqual({ role: 'assistant', content: expect.stringMatching(/add$/) });
    });

    it('writes broken arguments as they stand, and reads them back', () => {
      const reply = calling(call(1, 'add', '{"x": 1,'));
      expect(spell(format, [QUESTION, reply, ...resultsOf(reply)])).toContain('{"x": 1,');
      expect(functionsOf(format.parse(prompt, format.reply([QUESTION], reply, OPTIONS), OPTIONS).message)).toEqual(
        functionsOf(reply),
      );
    });

    it('keeps tags that a message, a schema, an argument or a result spells as text', () => {
      const tagsWith = (said: string): number[] => {
        const content = `(${said.replaceAll('<|python_tag|>', '')})`;
        const reply = {
          ...calling(call(1, content, JSON.stringify({ [content]: content })), call(2, 'add', content)),
          content: content.replaceAll('</think>', ''),
        };
        const messages: Message[] = [{ role: 'user', content }, reply, { role: 'tool', content }];
        const declared = [{ type: 'function', function: { name: content, description: content } } as const];
        return format.prompt(messages, { tools: declared }).tokens.filter((token) => token > 255);
      };
      fc.assert(
        fc.property(anyText, (said) => void expect(tagsWith(said)).toEqual(tagsWith('x'))),
        SEEDED,
      );
    });

    it('records a tool loop in one span, as SFT would train it', async () => {
      const script = [calling(...CALLS), calling(at(CALLS, 0)), { role: 'assistant', content: 'done' } as const];
      const taught = script.flatMap((reply) => [reply, ...resultsOf(reply)]);
      const [span, ...others] = encodeConversation(format, [QUESTION, ...taught], OPTIONS);
      const replies = script.map((reply) =>
        format.reply([QUESTION, ...taught.slice(0, taught.indexOf(reply))], reply, OPTIONS),
      );
      const recorder = createRecorder({ sampler: scriptedSampler(replies), format, seed: 1 });
      const messages: Message[] = [QUESTION];
      for (const _ of script) {
        const { message } = await recorder.complete({ messages, tools });
        messages.push(message, ...resultsOf(message).reverse());
      }
      expect(others).toEqual([]);
      expect(recorder.trajectory().spans).toMatchObject([span]);
      expect(span?.tokens.filter((_, index) => span.mask[index])).toEqual(replies.flat());
    });

    it('saves a template that renders by itself what was trained, and that loads as it was', async () => {
      const folder = await writeConvention(await scratchFolder(), name);
      await saveChatFormat(folder, folder, {});
      const saved = compileJinja(await readFile(join(folder, 'chat_template.jinja'), 'utf8'));
      const [portable, loaded] = [
        compileJinja((await portableChat(folder)).chatTemplate),
        await loadChatFormat(folder),
      ];
      const reply = { ...calling(...CALLS), content: 'So.', reasoning_content: 'hm' };
      const messages: Message[] = [
        { role: 'system', content: 's.' },
        QUESTION,
        reply,
        ...resultsOf(reply).reverse(),
        QUESTION,
        { role: 'assistant', content: '' },
        QUESTION,
      ];
      const parsed = reply.tool_calls?.map((made) => ({
        ...made,
        function: { name: 'add', arguments: literalOf(made.function.arguments) },
      }));
      const variables = {
        messages: messages.with(2, { ...reply, tool_calls: parsed as never }),
        tools,
        add_generation_prompt: true,
      };
      expect([saved(variables), spell(loaded, messages)]).toEqual([spell(format, messages), spell(format, messages)]);
      expect(portable({ ...variables, reasoning_effort: 'low' })).toBe(
        format.tokenizer.decode(format.prompt(messages, { tools, effort: 'low' }).tokens),
      );
    });

    it('is taught <tool_call> blocks when asked, and then keeps them', async () => {
      const folder = await writeConvention(await scratchFolder(), name);
      const messages = [QUESTION, calling(call(1, 'add', '{"count":1e2}'))];
      const taught = spell(await loadChatFormat(folder, { toolCalls: 'hermes' }), messages);
      expect(taught).toContain('assistant:<tool_call>\n{"name": "add", "arguments": {"count":1e2}}\n</tool_call>');
      await saveChatFormat(folder, folder, { toolCalls: 'hermes' });
      expect(spell(await loadChatFormat(folder, { toolCalls: 'native' }), messages)).toBe(taught);
    });
  },
);
