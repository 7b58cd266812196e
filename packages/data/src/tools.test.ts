import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { readConversations } from './index.ts';
import { assistant, trained, user } from './testing/rows.ts';
import { save, saveLines } from './testing/scratch.ts';

const parameters = { type: 'object', properties: { n: { type: 'integer', default: null } } };
const flat = { name: 'f', description: 'd', parameters };
const spec = { type: 'function', function: flat };
const call = (text: string, id: unknown = expect.any(String)) => ({
  id,
  type: 'function',
  function: { name: 'f', arguments: text },
});
const calling = (args: unknown, more: object = {}) => [
  user('q'),
  assistant(null, { tool_calls: [{ function: { name: 'f', arguments: args } }], ...more }),
];

describe('tools', () => {
  const read = (columns: object) => readConversations(saveLines({ prompt: 'q', completion: 'a', ...columns }));

  it.each([
    { tools: [flat] },
    { tools: JSON.stringify([flat]) },
    { tools: [JSON.stringify(spec)] },
    { tools: flat },
    { tools: [{ type: 'function', ...flat }] },
    { tools: [{ name: 'f', description: 'd', input_schema: parameters }] },
    { tools: [{ function: { ...flat, parameters: JSON.stringify(parameters) } }] },
    { functions: [flat] },
  ])("in %j get OpenAI's shape", async (columns) => {
    const { conversations, unused } = await read(columns);
    expect(JSON.stringify(conversations[0]?.metadata?.tools)).toBe(JSON.stringify([spec]));
    expect(unused).toEqual([]);
  });

  it('are never dropped in silence', async () => {
    await expect(read({ tools: "[{'name': 'f'}]" })).rejects.toThrow('not JSON');
    await expect(read({ tools: [flat, { type: 'web_search' }] })).rejects.toThrow('tool 2 has no "name"');
    expect((await read({ tools: ['hammer'] })).unused).toEqual(['tools']);
  });
});

describe('calls and results', () => {
  const text = '{"name": "f", "arguments": {"n": 1}}';
  const result = { role: 'tool', content: 'ok' };

  it.each<[string, unknown[]]>([
    [
      "ShareGPT's",
      [
        { from: 'function_call', value: text },
        { from: 'observation', value: 'ok' },
      ],
    ],
    [
      "ms-swift's",
      [
        { role: 'tool_call', content: text },
        { role: 'tool_response', content: 'ok' },
      ],
    ],
    ['function_call', [assistant(null, { function_call: JSON.parse(text) }), { role: 'function', content: 'ok' }]],
    ['flat tool_calls', [assistant('', { tool_calls: `[${text}]` }), { role: 'ipython', content: 'ok' }]],
    [
      "Anthropic's",
      [
        assistant([{ type: 'tool_use', id: 'c', name: 'f', input: { n: 1 } }]),
        user([{ type: 'tool_result', tool_use_id: 'c', content: [{ type: 'text', text: 'ok' }] }]),
      ],
    ],
  ])('are read in the shape of %s', async (_, turns) => {
    const messages = await trained({ messages: [user('q'), ...turns] });
    const id = messages?.[1]?.role === 'assistant' && messages[1].tool_calls?.[0]?.id;
    expect(messages).toEqual([
      user('q'),
      assistant('', { tool_calls: [call('{"n":1}')] }),
      { ...result, tool_call_id: id },
    ]);
  });

  it('join the reply before them, and are answered in order', async () => {
    const turns = [
      { from: 'gpt', value: 'Looking.' },
      { from: 'function_call', value: `[${text}, ${text}]` },
      { from: 'observation', value: 'ok' },
      { from: 'observation', value: { n: 2 } },
    ];
    expect((await trained({ conversations: [user('q'), ...turns] }))?.slice(1)).toEqual([
      assistant('Looking.', { tool_calls: [call('{"n":1}', 'call_2_0'), call('{"n":1}', 'call_2_1')] }),
      { ...result, tool_call_id: 'call_2_0' },
      { role: 'tool', content: '{"n":2}', tool_call_id: 'call_2_1' },
    ]);
  });
});

describe('arguments', () => {
  const text = '{"n": 1.0}';

  it.each([
    [JSON.stringify(text), text],
    [JSON.stringify(JSON.stringify(text)), text],
    ['', '{}'],
    [{ n: null }, '{"n":null}'],
  ])('%j are trained as %s', async (args, expected) => {
    expect((await trained({ messages: calling(args) }))?.[1]).toMatchObject({ tool_calls: [call(expected)] });
  });

  it.each(["{'n': 1}", '{"n": 1', '"one"', '[1]'])('%s are refused, unless their turn is context', async (args) => {
    await expect(trained({ messages: calling(args) })).rejects.toThrow('"f" are not a JSON object');
    expect(await trained({ messages: [...calling(args, { weight: 0 }), assistant('a')] })).toHaveLength(3);
  });

  it('keep a long integer a number, and its digits in quotes a string', async () => {
    const args = '{"n":98765432109876543211,"s":"98765432109876543211","l":[-98765432109876543211]}';
    const messages = JSON.stringify(calling('ARGS')).replace('"ARGS"', args);
    for (const cell of [messages, JSON.stringify(messages)]) {
      const { conversations } = await readConversations(save('a.jsonl', `{"messages": ${cell}}`));
      expect(conversations[0]?.messages[1]).toMatchObject({ tool_calls: [call(args)] });
    }
  });
});

describe("another row's keys", () => {
  it("are not in a row of pyarrow's structs", async () => {
    const { conversations } = await readConversations(
      fileURLToPath(new URL('../fixtures/structs.parquet', import.meta.url)),
    );
    const [first, second] = conversations.map((row) => JSON.stringify(row));
    expect(first).toContain('{\\"parcel\\":9223372036854775807}');
    expect(first).not.toMatch(/city|null/);
    expect(second).not.toMatch(/parcel|null/);
  });

  it('are not in JSON that was saved from such a table', async () => {
    const tools = [{ name: 'f', parameters: { properties: { n: { type: 'integer', enum: null }, other: null } } }];
    const { conversations } = await readConversations(saveLines({ tools, messages: calling({ n: 1, other: null }) }));
    expect(JSON.stringify(conversations)).not.toMatch(/other|null/);
  });
});
