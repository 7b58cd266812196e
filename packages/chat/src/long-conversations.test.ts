import { type AssistantMessage, at, commonPrefixLength, type Message } from '@temperkit/core';
import { scriptedSampler } from '@temperkit/core/testing';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { FAMILIES, loadFamily, loadToolFamily, loadXtmlFamily } from '../fixtures/formats.ts';
import { call, SEEDED, TOOLS } from '../fixtures/turns.ts';
import { type ChatFormat, createRecorder, type EncodeOptions, encodeConversation, type TrainingSpan } from './index.ts';

/** The definition: every turn after its own whole prompt. */
function turnByTurn(format: ChatFormat, messages: Message[], options: EncodeOptions): TrainingSpan[] {
  const spans: TrainingSpan[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role !== 'assistant' || message.weight === 0) continue;
    const history = messages.slice(0, index);
    const prompt = format.prompt(history, options);
    const reply = format.reply(history, message, options);
    const last = spans.at(-1);
    const earlier = last && commonPrefixLength(last.tokens, prompt.tokens) === last.tokens.length ? spans.pop() : null;
    const trained = format.replyMask?.(history, message, options) ?? reply.map(() => 1);
    const mask = [...prompt.tokens.map((_, i) => earlier?.mask[i] ?? 0), ...trained];
    spans.push({ ...prompt, tokens: [...prompt.tokens, ...reply], mask });
  }
  return spans;
}

const chatml = (messages: string, body: string) =>
  loadFamily('smollm', {
    template:
      `{% for m in ${messages} %}<|im_start|>{{ m.role + ' ' }}${body}<|im_end|>{% endfor %}` +
      `{% if add_generation_prompt %}{{ '<|im_start|>assistant ' }}{% endif %}`,
  });

const FORMATS: [string, ChatFormat][] = [
  ...(await Promise.all(FAMILIES.map(async (name): Promise<[string, ChatFormat]> => [name, await loadFamily(name)]))),
  ['xtml', await loadXtmlFamily('qwen3')],
  ['tools', await loadToolFamily()],
  ['numbered turns', await chatml('messages', "{% if m.role == 'user' %}{{ loop.index }}{% endif %}{{ m.content }}")],
  ['only the latest turns', await chatml('(messages[:1] + messages[1:][-6:])', '{{ m.content }}')],
];

const words = fc.constantFrom('a', 'The 12', ' b\n', 'é.');
const exchange = fc
  .record({ words, thinks: fc.boolean(), calls: fc.boolean(), weight: fc.constantFrom(1, 1, 1, 0) })
  .map(({ words: content, thinks, calls, weight }): Message[] => [
    {
      role: 'assistant',
      content,
      ...(thinks && { reasoning_content: 'hm' }),
      ...(calls && { tool_calls: [call(1, 'add', '{"a": 1}')] }),
      ...(weight === 0 && { weight }),
    },
    calls ? { role: 'tool', tool_call_id: 'call_1', content } : { role: 'user', content },
  ]);

it.each(FORMATS)('gives the spans that rendering every prompt gives, under %s', (_name, format) => {
  const settings = fc.record({ effort: fc.constantFrom(null, 'low' as const), tools: fc.constantFrom([], TOOLS) });
  const property = fc.property(fc.array(exchange, { minLength: 3, maxLength: 7 }), settings, (turns, options) => {
    const messages: Message[] = [{ role: 'system', content: 's' }, { role: 'user', content: 'q' }, ...turns.flat()];
    const spans = encodeConversation(format, messages, options);
    expect(JSON.stringify(spans)).toBe(JSON.stringify(turnByTurn(format, messages, options)));
  });
  fc.assert(property, { ...SEEDED, numRuns: 15 });
});

/** The format, and a count of the messages that it has been asked to render. */
function counting(format: ChatFormat): { format: ChatFormat; count: { messages: number } } {
  const count = { messages: 0 };
  const add = ({ length }: readonly Message[]): void => {
    count.messages += length;
  };
  const counted: ChatFormat = {
    ...format,
    prompt(messages, options) {
      add(messages);
      return format.prompt(messages, options);
    },
    reply(history, message, options) {
      add(history);
      return format.reply(history, message, options);
    },
    bridge(turn) {
      add([...turn.history, ...turn.added]);
      return format.bridge(turn);
    },
  };
  return { format: counted, count };
}

describe('ten times the turns', () => {
  const chat = (n: number): Message[] => [
    { role: 'assistant', content: `a${n}` },
    { role: 'user', content: `q${n}` },
  ];
  const toolLoop = (n: number): Message[] => [
    { role: 'assistant', content: '', reasoning_content: `t${n}`, tool_calls: [call(1, 'add', '{}')] },
    { role: 'tool', tool_call_id: 'call_1', content: `r${n}` },
  ];

  it.each([
    ['smollm', chat],
    ['llama3', chat],
    ['xtml', chat],
    ['smollm', toolLoop],
    ['qwen3', toolLoop],
  ])('are at most twelve times the rendering, under %s (%#)', (name, exchangeAt) => {
    const workFor = (length: number): number => {
      const { format, count } = counting(new Map(FORMATS).get(name) as ChatFormat);
      const turns = Array.from({ length }, (_, n) => exchangeAt(n)).flat();
      expect(encodeConversation(format, [{ role: 'user', content: 'q' }, ...turns], { tools: TOOLS })).toHaveLength(1);
      return count.messages;
    };
    expect(workFor(80)).toBeLessThanOrEqual(12 * workFor(8));
  });
});

it('has the recorder render a request twice at most, however many spans came before', async () => {
  const { format, count } = counting(await loadFamily('qwen3'));
  const reply: AssistantMessage = { role: 'assistant', content: 'a', reasoning_content: 'hm' };
  const messages: Message[] = [{ role: 'user', content: 'q' }];
  const sampled = format.reply(messages, reply);
  const recorder = createRecorder({ sampler: scriptedSampler(Array(12).fill(sampled)), format, seed: 0 });
  for (let turn = 0; turn < 12; turn++) {
    count.messages = 0;
    const { message } = await recorder.complete({ messages });
    expect(count.messages).toBeLessThanOrEqual(2 * messages.length);
    messages.push(message, at(messages, 0));
  }
  expect(recorder.trajectory().spans).toHaveLength(12);
});
