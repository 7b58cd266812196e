import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type AssistantMessage, at, EFFORTS, type Message } from '@temperkit/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { editedFolder, loadXtmlFamily, scratchFolder } from '../../fixtures/formats.ts';
import { call, calling, calls, SEEDED, TOOLS, text } from '../../fixtures/turns.ts';
import { addXtmlMarkers, createXtmlParser, encodeConversation, loadChatFormat, loadXtmlFormat } from '../index.ts';

const QUESTION: Message = { role: 'user', content: 'q' };
const format = await loadXtmlFamily('qwen3');
const { open, close, separator, endOfMessage } = format.markers;
const SHORT: Record<string, number[]> = { '‹': [open], '«': [close], '›': [separator], '¶': [endOfMessage] };
const ids = (short: string): number[] => short.split(/([‹«›¶])/).flatMap((s) => SHORT[s] ?? format.tokenizer.encode(s));

describe.each([
  ['qwen3', true],
  ['smollm', false],
  ['zephyr', true],
] as const)('over %s, thinking %s', async (family, thinking) => {
  const own = await loadXtmlFamily(family, { thinking });
  const markers = Object.values(own.markers);

  it('parses what it renders', () => {
    const property = fc.property(text, text, calls, (reasoning, content, tool_calls) => {
      const message: AssistantMessage = {
        role: 'assistant',
        content,
        ...(thinking && reasoning.trim() && { reasoning_content: reasoning }),
        ...(tool_calls.length > 0 && { tool_calls }),
      };
      expect(own.parse([], own.reply([QUESTION], message)).message).toEqual(message);
    });
    fc.assert(property, SEEDED);
  });

  it('keeps what a user, a tool or a schema spells as text', () => {
    const markersWith = (content: string): number[] => {
      const messages: Message[] = [{ role: 'user', content }, calling(call(1, content, '')), { role: 'tool', content }];
      const { tokens } = own.prompt(messages, { tools: [{ type: 'function', function: { name: content } }] });
      return tokens.filter((token) => /^<.+>$/.test(own.tokenizer.decode([token])));
    };
    fc.assert(
      fc.property(text, (content) => void expect(markersWith(content)).toEqual(markersWith('x'))),
      SEEDED,
    );
  });

  it('reads any ids, counts each once, and streams what it returns', () => {
    const whole = own.reply([QUESTION], { ...calling(call(1, 'f', '{"a": 1, "b": "é"}')), reasoning_content: 't' });
    const place = fc.nat(whole.length);
    const piece = fc.oneof(
      fc.tuple(place, place).map(([from, to]) => whole.slice(from, to)),
      fc.array(fc.oneof(fc.constantFrom(...markers), fc.nat(own.tokenizer.vocabularySize + 9)), { maxLength: 6 }),
    );
    const property = fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      const sampled = pieces.flat();
      const parser = createXtmlParser(own);
      const early = sampled.flatMap((token) => parser.push(token));
      const { message, tokenCounts, events: late } = parser.finish();
      const events = [...early, ...late];
      const streamed = (type: string) => events.map((e) => (e.type === type && 'text' in e ? e.text : '')).join('');
      expect(tokenCounts.thinking + tokenCounts.response + tokenCounts.toolArguments).toBe(sampled.length);
      expect([streamed('thinking'), streamed('response')]).toEqual([message.reasoning_content ?? '', message.content]);
      expect(events.flatMap((e) => (e.type === 'call' ? e.call : []))).toEqual(message.tool_calls ?? []);
      expect(own.prompt([QUESTION, message]).tokens.at(-1)).toBe(own.markers.separator);
    });
    fc.assert(property, { ...SEEDED, numRuns: 300 });
  });
});

it.each(EFFORTS)('states the effort %s in a range of its own', (effort) => {
  const options = { tools: TOOLS, toolChoice: 'required' } as const;
  const { tokens, effortRange: [start, end] = [0, 0] } = format.prompt([QUESTION], { ...options, effort });
  expect(format.tokenizer.decode(tokens.slice(start, end))).toContain(`thinking_effort=${effort}`);
  expect({ tokens: tokens.toSpliced(start, end - start) }).toEqual(format.prompt([QUESTION], options));
});

it('gives text as soon as its characters are whole', () => {
  const parser = createXtmlParser(format);
  expect(ids('🙂').map((token) => parser.push(token))).toEqual([[], [], [], [{ type: 'thinking', text: '🙂' }]]);
});

it('counts each channel with its tags', () => {
  const parts = ['hm«think›', '‹response›ok«response›', '‹tools›‹call tool="f" index="1"›«call›«tools›', '«message›¶'];
  const [thinking, response, toolArguments, end] = parts.map((part) => ids(part).length);
  expect(format.parse([], ids(parts.join(''))).tokenCounts).toEqual({
    thinking,
    response: Number(response) + Number(end),
    toolArguments,
  });
  const unclosed = ids('hm‹response›ok«response›«message›¶');
  expect(format.parse([], unclosed).tokenCounts.thinking).toBe(unclosed.length);
});

it.each([
  [
    '‹argument key="x" type="number"›1, "y": 2«argument›«call›',
    '<|open|>argument key="x" type="number"<|sep|>1, "y": 2<|close|>argument<|sep|>',
  ],
  ['‹argument key="x" type="string"›rm -r /tm', '<|open|>argument key="x" type="string"<|sep|>rm -r /tm'],
  ['‹argument key=x›1«argument›«call›', '<|open|>argument key=x<|sep|>1<|close|>argument<|sep|>'],
  ['x=1«tools›', 'x=1'],
])('hands over the malformed call %s as it was written', (body, raw) => {
  expect(format.parse([], ids(`«think›‹tools›‹call tool="f"›${body}`)).message).toEqual(calling(call(1, 'f', raw)));
});

it('never takes a call that was cut short for a whole one', () => {
  const whole = ids('«think›‹tools›‹call tool="f"›‹argument key="x" type="number"›12«argument›«call›');
  for (let length = 0; length < whole.length; length++) {
    for (const { function: cut } of format.parse([], whole.slice(0, length)).message.tool_calls ?? []) {
      expect(cut.arguments).toMatch(/^<\|open\|>/);
    }
  }
  expect(format.parse([], ids('«think›‹call›«call›')).message.content).toBe('<|open|>call<|sep|><|close|>call<|sep|>');
});

it('trains the turns in one span, without json blocks or tool output', () => {
  const messages: Message[] = [
    QUESTION,
    { ...calling(call(1, 'f', '{"x": 1,')), reasoning_content: 'first' },
    { role: 'tool', content: 'bad arguments' },
    { role: 'assistant', content: 'sorry' },
  ];
  const spans = encodeConversation(format, messages, { tools: TOOLS, effort: 'low' });
  expect(spans).toHaveLength(1);
  const { tokens, mask } = at(spans, 0);
  expect(format.tokenizer.decode(tokens)).toContain('{"x": 1,');
  expect(format.tokenizer.decode(tokens.filter((_, i) => mask[i]))).toBe(
    format.tokenizer.decode(
      ids(
        'first«think›‹response›«response›‹tools›‹call tool="f" index="1"›«call›«tools›«message›¶' +
          '«think›‹response›sorry«response›«message›¶',
      ),
    ),
  );
});

it('refuses a role that it would leave out', () => {
  expect(() => format.prompt([QUESTION, JSON.parse('{"role": "developer", "content": "x"}')])).toThrow('messages[1]');
});

describe('addXtmlMarkers', () => {
  it('appends the markers once, and leaves the other ids alone', async () => {
    const directory = await editedFolder('qwen3', {});
    const before = await loadChatFormat(directory);
    await expect(loadXtmlFormat(directory)).rejects.toThrow('addXtmlMarkers');
    const markers = { open: 337, close: 338, separator: 339, endOfMessage: 340 };
    const vocabulary = { markers, added: [337, 338, 339, 340], vocabularySize: 341 };
    expect(await addXtmlMarkers(directory, directory)).toEqual(vocabulary);
    expect(await addXtmlMarkers(directory, directory)).toEqual({ ...vocabulary, added: [] });
    expect(await loadXtmlFormat(directory)).toMatchObject({ markers, unfamiliarEnd: '<|end_of_msg|>' });
    expect((await loadChatFormat(directory)).prompt([QUESTION])).toEqual(before.prompt([QUESTION]));
  });

  it('needs no template, uses the spare rows of a padded embedding, and updates the configuration', async () => {
    const base = await editedFolder('qwen3', {
      'chat_template.jinja': null,
      'config.json': { vocab_size: 384 },
      'tokenizer_config.json': { added_tokens_decoder: { 330: { content: '<|endoftext|>' } } },
    });
    const target = join(await scratchFolder(), 'new');
    expect((await addXtmlMarkers(base, target)).vocabularySize).toBe(384);
    expect(JSON.parse(await readFile(join(target, 'tokenizer_config.json'), 'utf8'))).toMatchObject({
      added_tokens_decoder: { 330: { content: '<|endoftext|>' }, 340: { content: '<|end_of_msg|>', special: true } },
    });
  });

  it('keeps the spaces of a Metaspace tokenizer exact', async () => {
    const directory = await editedFolder('zephyr', {});
    const file = JSON.parse(await readFile(join(directory, 'tokenizer.json'), 'utf8'));
    const metaspace = { type: 'Metaspace', replacement: '▁', prepend_scheme: 'always' };
    const base = await editedFolder('zephyr', {
      'tokenizer.json': {
        ...file,
        normalizer: null,
        pre_tokenizer: metaspace,
        decoder: { type: 'Sequence', decoders: [metaspace, { type: 'ByteFallback' }] },
      },
    });
    await addXtmlMarkers(base, base);
    const own = await loadXtmlFormat(base);
    const message = { ...calling(call(1, 'f', '{"a": " b"}')), content: ' c' };
    expect(own.parse([], own.reply([QUESTION], message)).message).toEqual(message);
  });
});
