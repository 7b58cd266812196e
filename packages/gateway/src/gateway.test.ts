import { once, setMaxListeners } from 'node:events';
import { get } from 'node:http';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { startGateway } from './gateway.ts';
import { StopStrings } from './stop-strings.ts';
import { clientsOf, serve, tinyFormat } from './testing/serve.ts';

const format = await tinyFormat('chatml');
const [end] = format.stopTokens;
const said = (text) => [...format.tokenizer.encode(text), end];
const ASK = { model: 'm', max_tokens: 200, messages: [{ role: 'user', content: 'Hi' }] };
const tools = [{ type: 'function', function: { name: 'add' } }];
const failureOf = (call) =>
  call.then(
    () => expect.unreachable(),
    (error) => error,
  );

it('ends at a stop string, however the text is cut into tokens', async () => {
  const letters = fc.string({ unit: fc.constantFrom('a', 'b', 'c'), minLength: 1, maxLength: 3 });
  const check = fc.property(fc.array(letters), letters, (pieces, stop) => {
    const stops = new StopStrings([stop]);
    expect(pieces.map((piece) => stops.push(piece)).join('') + stops.flush()).toBe(pieces.join('').split(stop)[0]);
  });
  fc.assert(check, { seed: 1 });

  const { anthropic } = await serve(format, [said('<think>END</think>one END two')]);
  expect(await anthropic.messages.create({ ...ASK, stop_sequences: ['END'] })).toMatchObject({
    content: [{ thinking: 'END' }, { text: 'one ' }],
    stop_reason: 'stop_sequence',
    stop_sequence: 'END',
    usage: { output_tokens: 25 },
  });
});

it('gives no call that was cut off, and keeps broken arguments as text', async () => {
  const { openai, anthropic } = await serve(format, [
    said('<tool_call>{"name": "add", "arguments": {"a": 1,}</tool_call>'),
  ]);
  const cut = await openai.chat.completions.create({ ...ASK, tools, max_tokens: 46 });
  expect([cut.choices[0].finish_reason, cut.choices[0].message.tool_calls]).toEqual(['length', undefined]);
  expect(await openai.responses.create({ input: 'Hi', max_output_tokens: 3 })).toMatchObject({
    status: 'incomplete',
    output_text: '<to',
  });
  const { content } = await anthropic.messages.create({ ...ASK, tools: [{ name: 'add', input_schema: {} }] });
  expect(content[0].input).toEqual({ unparsed_arguments: '{"a": 1,' });
});

it("refuses in each API's own shape, by the field", async () => {
  const { openai, anthropic, gateway } = await serve(format, [said('ok')], {
    apiKey: 'key',
    contextLength: 100,
    limits: { bodyBytes: 5000 },
  });
  const saying = (content) => ({ ...ASK, stream: true, messages: [{ role: 'user', content }] });
  const deep = JSON.parse(`${'['.repeat(200)}${']'.repeat(200)}`);
  const cases = [
    [
      openai.chat.completions.create(saying('x'.repeat(100))),
      400,
      'maximum context length is 100',
      { code: 'context_length_exceeded' },
    ],
    [openai.chat.completions.create(saying([{ type: 'input_audio' }])), 400, 'messages[0].content[0].type: only text'],
    [openai.chat.completions.create({ ...ASK, n: 2 }), 400, 'n: send a request for each choice'],
    [
      openai.chat.completions.create({ ...ASK, tools, tool_choice: { function: { name: 'x' } } }),
      400,
      'no tool named "x"',
    ],
    [openai.chat.completions.create({ ...ASK, deep }), 400, 'nested'],
    [
      openai.responses.create({ input: 'Hi', previous_response_id: 'resp_1' }),
      400,
      'previous_response_id: conversations are not stored',
    ],
    [openai.embeddings.create({ input: 'Hi' }), 404, 'The routes are'],
    [
      anthropic.messages.create(saying('x'.repeat(9000))),
      413,
      '5000',
      { error: { type: 'error', error: { type: 'request_too_large' } } },
    ],
    [anthropic.messages.create({ ...ASK, messages: [] }), 400, 'needs a message'],
    [clientsOf({ url: gateway.url, apiKey: 'ke' }).anthropic.messages.create(ASK), 401, 'authentication_error'],
    [clientsOf({ url: gateway.url, apiKey: 'ke' }).openai.models.list(), 401, 'key', { code: 'invalid_api_key' }],
  ];
  const errors = await Promise.all(cases.map(([call]) => failureOf(call)));
  for (const [i, [, status, text, fields]] of cases.entries()) {
    expect(errors[i], text).toMatchObject({ status, message: expect.stringContaining(text), ...fields });
  }
});

it('needs a key beyond loopback, and with none answers only to its own name', async () => {
  await expect(startGateway({ host: '0.0.0.0' })).rejects.toThrow('Give an API key');
  const { gateway } = await serve(format, [[]]);
  const [response] = await once(
    get(`${gateway.url}/v1/models`, { headers: { host: 'localhost.example.com' } }),
    'response',
  );
  expect(response.resume().statusCode).toBe(403);
});

it('reports a failure in the middle of a stream to the client and to its owner', async () => {
  const heard = [];
  const afterToken = () => Promise.reject(new Error('the engine died'));
  const { openai, anthropic } = await serve(format, [said('ok')], {
    afterToken,
    onError: (error) => heard.push(error.message),
  });
  await expect(openai.chat.completions.stream(ASK).finalChatCompletion()).rejects.toThrow('the engine died');
  await expect(anthropic.messages.stream(ASK).finalMessage()).rejects.toThrow('the engine died');
  expect(await openai.responses.stream({ input: 'Hi' }).finalResponse()).toMatchObject({ status: 'failed' });
  expect(heard).toEqual(Array(3).fill('the engine died'));
});

it('serves 200 clients at once or tells them 429, and frees the place of one that hangs up', async () => {
  const { openai, sampler } = await serve(format, [said('ok')], { limits: { running: 4, queued: 6 } });
  const crowd = (count, signal) => {
    const statuses = [];
    const ended = Array.from({ length: count }, () =>
      openai.chat.completions
        .create(ASK, { signal })
        .then(
          () => 200,
          ({ status }) => status,
        )
        .then((status) => statuses.push(status)),
    );
    return { statuses, ended: Promise.all(ended) };
  };
  sampler.pause();
  const leaving = new AbortController();
  setMaxListeners(Number.POSITIVE_INFINITY, leaving.signal);
  const first = crowd(200, leaving.signal);
  await expect.poll(() => first.statuses, { timeout: 30_000 }).toEqual(Array(190).fill(429));
  expect(sampler.requests).toHaveLength(4);
  leaving.abort();
  await expect.poll(() => sampler.requests.every(({ signal }) => signal.aborted), { timeout: 30_000 }).toBe(true);
  sampler.resume();
  await expect
    .poll(
      async () => {
        const { statuses, ended } = crowd(10);
        return ended.then(() => statuses);
      },
      { timeout: 30_000 },
    )
    .toEqual(Array(10).fill(200));
});
