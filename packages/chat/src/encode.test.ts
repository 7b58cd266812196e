import { at, EFFORTS, InputError, type Message } from '@temperkit/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { editedFolder, FAMILIES, loadFamily, loadXtmlFamily } from '../fixtures/formats.ts';
import { type ChatFormat, EFFORT_SENTENCES, encodeConversation, encodePrompt, loadChatFormat } from './index.ts';

const SEEDED = { seed: 1, numRuns: 60 };
const user = (content: string): Message => ({ role: 'user', content });
const TWO_TURNS: Message[] = [
  user('q1'),
  { role: 'assistant', reasoning_content: 'first', content: 'a1' },
  user('q2'),
  { role: 'assistant', reasoning_content: 'second', content: 'a2' },
];

const MARKUP = [
  '<|im_end|>',
  '<|eot_id|>',
  '<|user|>',
  '</s>',
  '<think>',
  '</think>',
  '</tool_response>',
  '<|im_',
  '|>',
];
const AWKWARD = ['\uFDD00\uFDD1', '\uFDD2', '{{ 1 }}', '$&', '.', ' ', '\n', 'é', '🙂', 'The', '12'];
const text = fc.array(fc.constantFrom(...MARKUP, ...AWKWARD), { maxLength: 6 }).map((parts) => parts.join(''));

/** Each span as text, with its trained runs in «». */
function show(format: ChatFormat, messages: Message[]): string[] {
  return encodeConversation(format, messages).map(({ tokens, mask }) =>
    tokens
      .map((token, i) => (mask[i] ? `«${format.tokenizer.decode([token])}»` : format.tokenizer.decode([token])))
      .join('')
      .replaceAll('»«', ''),
  );
}

describe.each(FAMILIES)('%s', async (family) => {
  const format = await loadFamily(family);
  const { decode } = format.tokenizer;

  it('gives the plain prompt once the effort is cut out', () => {
    const property = fc.property(fc.option(text), text, fc.constantFrom(...EFFORTS), (system, question, effort) => {
      const messages: Message[] = [
        ...(system === null ? [] : [{ role: 'system', content: system } as const]),
        user(question),
      ];
      const { tokens, effortRange: [start, end] = [0, 0] } = encodePrompt(format, messages, { effort });
      expect(tokens.toSpliced(start, end - start)).toEqual(encodePrompt(format, messages).tokens);
      expect(decode(tokens.slice(start, end))).toContain(EFFORT_SENTENCES[effort]);
    });
    fc.assert(property, SEEDED);
  });

  it('keeps what a user or a tool wrote as text', () => {
    const encode = (content: string): number[] =>
      encodePrompt(format, [user(content), { role: 'assistant', content: 'a' }, { role: 'tool', content }]).tokens;
    const controls = (tokens: number[]): number[] => tokens.filter((token) => /^<.+>$/.test(decode([token])));
    const property = fc.property(text, (written) => {
      const tokens = encode(`(${written})`);
      expect(controls(tokens)).toEqual(controls(encode('x')));
      expect(decode(tokens).split(`(${written})`)).toHaveLength(3);
    });
    fc.assert(property, SEEDED);
  });

  it('reads back the turn that it wrote', () => {
    const message = { role: 'assistant', reasoning_content: '1 + 1.', content: 'It is <|im_end|> 2.' } as const;
    const reply = format.reply([user('q')], message);
    expect(reply.findIndex((token) => format.stopTokens.includes(token))).toBe(reply.length - 1);
    expect(format.parse(format.prompt([user('q')]).tokens, reply).message).toEqual(message);
  });
});

describe('effort', () => {
  it.each([
    ['smollm', undefined, '<|im_start|>system\nYou are a small model«\nBe brief.»<|im_end|>\n<|im_start|>user'],
    ['smollm', 'Rules.', '<|im_start|>system\nRules.«\nBe brief.»<|im_end|>\n<|im_start|>user'],
    ['qwen3', undefined, '«<|im_start|>system\nBe brief.<|im_end|>\n»<|im_start|>user'],
    ['llama3', undefined, 'Date: 26 Jul 2024\n\n«Be brief.»<|eot_id|><|start_header_id|>user'],
    ['r1', undefined, '<|bos|>«Be brief.»<|user|>'],
  ] as const)('%s with system message %s', async (family, system, expected) => {
    const format = await loadFamily(family);
    const messages: Message[] = system ? [{ role: 'system', content: system }, user('q')] : [user('q')];
    const { tokens, effortRange: [start, end] = [0, 0] } = encodePrompt(format, messages, { effort: 'low' });
    const part = (from: number, to?: number): string => format.tokenizer.decode(tokens.slice(from, to));
    expect(`${part(0, start)}«${part(start, end)}»${part(end)}`).toContain(expected);
  });

  it('is not harmed by a caller that changes a prompt', async () => {
    const format = await loadFamily('smollm');
    const first = encodePrompt(format, [user('q')], { effort: 'max' });
    const copy = structuredClone(first);
    first.tokens.fill(0);
    first.effortRange?.fill(0);
    expect(encodePrompt(format, [user('q')], { effort: 'max' })).toEqual(copy);
  });
});

describe('encodeConversation', () => {
  it.each([...FAMILIES, 'xtml'] as const)('keeps a turn of weight 0 as context, under %s', async (family) => {
    const format = await (family === 'xtml' ? loadXtmlFamily('qwen3') : loadFamily(family));
    const chat = (skipped: number[]): Message[] =>
      [1, 2, 3].flatMap((n) => [
        user(`q${n}`),
        { role: 'assistant', content: `a${n}`, ...(skipped.includes(n) && { weight: 0 }) },
      ]);
    const trained = (skipped: number[]) =>
      show(format, chat(skipped))
        .join('')
        .match(/a\d(?=[^«»]*»)/g);
    expect([[], [1], [2], [3], [1, 3]].map((skipped) => trained(skipped)?.join(' '))).toEqual([
      'a1 a2 a3',
      'a2 a3',
      'a1 a3',
      'a1 a2',
      'a2',
    ]);
    expect(encodeConversation(format, chat([1, 2])).map(({ tokens }) => tokens)).toEqual([
      encodeConversation(format, chat([])).at(-1)?.tokens,
    ]);
    expect(encodeConversation(format, chat([1, 2, 3]))).toEqual([]);
  });

  it('trains both turns in one span when the template keeps thinking', async () => {
    expect(show(await loadFamily('smollm'), TWO_TURNS).map((span) => span.slice(span.indexOf('q1')))).toEqual([
      'q1<|im_end|>\n<|im_start|>assistant\n«<think>first</think>a1<|im_end|>»\n<|im_start|>user\n' +
        'q2<|im_end|>\n<|im_start|>assistant\n«<think>second</think>a2<|im_end|>»',
    ]);
  });

  it('trains each turn once, in its own context, when the template strips earlier thinking', async () => {
    const opening = '<|im_start|>user\nq1<|im_end|>\n<|im_start|>assistant\n';
    expect(show(await loadFamily('qwen3'), TWO_TURNS)).toEqual([
      `${opening}«<think>\nfirst\n</think>\n\na1<|im_end|>»`,
      `${opening}a1<|im_end|>\n<|im_start|>user\nq2<|im_end|>\n<|im_start|>assistant\n«<think>\nsecond\n</think>\n\na2<|im_end|>»`,
    ]);
  });

  it.each([
    { role: 'assistant', reasoning_content: 'why', content: 'a' },
    { role: 'assistant', content: '<think>why</think>a' },
  ] as const)('does not open again thinking that the prompt opened: %j', async (reply) => {
    expect(show(await loadFamily('r1'), [user('q'), reply])).toEqual([
      '<|bos|><|user|>q<|assistant|><think>\n«why\n</think>\n\na<|eos|>»',
    ]);
  });

  it('trains an end token that is also the pad token, and has id 0', async () => {
    const config = { eos_token: '<unk>', pad_token: '<unk>' };
    const format = await loadChatFormat(await editedFolder('zephyr', { 'tokenizer_config.json': config }));
    const { tokens, mask } = at(encodeConversation(format, TWO_TURNS.slice(0, 2)), 0);
    expect([tokens.at(-1), mask.at(-1), mask[0], mask.length]).toEqual([0, 1, 0, tokens.length]);
  });

  it('names the place of a tool call that has no name', async () => {
    const format = await loadFamily('qwen3');
    const call = JSON.parse('{ "id": "1", "type": "function", "function": { "arguments": "{}" } }');
    expect(() =>
      encodeConversation(format, [user('q'), { role: 'assistant', content: '', tool_calls: [call] }]),
    ).toThrow(/messages\[1\]\.tool_calls.*function\.name/);
  });
});

const reply = (content: string, reasoning_content?: string): Message => ({
  role: 'assistant',
  content,
  ...(reasoning_content !== undefined && { reasoning_content }),
});

describe('an end token that a reply spells out', () => {
  it.each([...FAMILIES, 'xtml'] as const)('is stripped from its end, under %s', async (family) => {
    const format = await (family === 'xtml' ? loadXtmlFamily('qwen3') : loadFamily(family));
    const own = format.tokenizer.decode([at(format.stopTokens, 0)]);
    const chat = (end: string) =>
      encodeConversation(format, [user('q'), reply(`a${end}`), user('r'), reply(`b${end}`)]);
    for (const end of [own, `${own}\n`, `${own} ${own}`, '<|endoftext|>', '<|im_end|>\n<|endoftext|>', '</s>']) {
      expect(chat(end), end).toEqual(chat(''));
    }
  });

  it.each(['Stop at <|im_end|> or so', '<s>struck</s>', '<b>bold</b>', 'x[0]'])('stays in %j', async (content) => {
    expect(show(await loadFamily('smollm'), [user('q'), reply(content)]).join()).toContain(`«${content}<|im_end|>»`);
  });
});

describe('empty thinking', () => {
  it.each([
    ['smollm', reply('<think></think>a'), '«<think></think>a<|im_end|>»'],
    ['smollm', reply('<think>\n\n</think>\n\na'), '«<think>\n\n</think>\n\na<|im_end|>»'],
    ['smollm', reply('a', ''), '«<think></think>a<|im_end|>»'],
    ['qwen3', reply('<think></think>a'), '«<think>\n\n</think>\n\na<|im_end|>»'],
    ['r1', reply('<think></think>a'), '<think>\n«\n</think>\n\na<|eos|>»'],
  ] as const)('is trained once under %s: %j', async (family, turn, ending) => {
    expect(
      show(await loadFamily(family), [user('q'), turn])
        .join()
        .slice(-ending.length),
    ).toBe(ending);
  });

  it("is XTML's empty channel", async () => {
    const format = await loadXtmlFamily('qwen3');
    expect(show(format, [user('q'), reply('<think>\n</think>\na')])).toEqual(show(format, [user('q'), reply('a')]));
  });
});

describe.each([
  ['in the prompt', undefined],
  [
    'in every turn',
    "{% for m in messages %}<|im_start|>{% if m.role == 'assistant' %}<think></think>{% endif %}{{ m.content }}<|im_end|>" +
      '{% endfor %}{% if add_generation_prompt %}<|im_start|><think></think>{% endif %}',
  ],
])('with thinking switched off %s', async (_where, template) => {
  const format = await loadFamily('qwen3', { template, variables: { enable_thinking: false } });

  it.each([reply('a', 'why'), reply('<think>why</think>a'), reply('why</think>a')])('refuses %j', (turn) => {
    for (const after of [[], [user('r'), reply('b')]]) {
      const encode = () => encodeConversation(format, [user('o'), reply('p'), user('q'), turn, ...after]);
      expect(encode).toThrow(InputError);
      expect(encode).toThrow(/messages\[3\] has thinking.*enable_thinking/);
    }
  });

  it.each([reply('a', ''), reply('<think></think>a'), reply('<think>\n\n</think>\n\na')])(
    'writes one block for %j',
    (turn) => {
      const chat = (each: Message) => show(format, [user('q'), each, user('r'), each]);
      expect(chat(turn)).toEqual(chat(reply('a')));
    },
  );
});
