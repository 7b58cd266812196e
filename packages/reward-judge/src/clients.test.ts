import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { fromAiSdk, fromOpenAI } from '@temperkit/core/adapters';
import OpenAI from 'openai';
import { describe, expect, it, onTestFinished } from 'vitest';
import { guardModel, rubricJudge } from './index.ts';
import { instantClock, scoring } from './testing/judges.ts';

const JSON_TYPE = { 'content-type': 'application/json' };
const NOW = Date.UTC(2030, 0, 1);

const completion = (message, finish_reason = 'stop') =>
  JSON.stringify({
    choices: [{ index: 0, message: { role: 'assistant', ...message }, finish_reason }],
    usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
  });
const sends = (body) => (response) => response.writeHead(200, JSON_TYPE).end(body);
const fails = (status, headers) => (response) =>
  response.writeHead(status, { ...JSON_TYPE, ...headers }).end('{"error": {"message": "not now"}}');
const sound = (response, request) => sends(completion({ content: scoring(Number)(request) }))(response);

/** Each fault, and whether it is the call that fails, or only the reply. */
const FAULTS = [
  ['a 429', fails(429), true],
  ['a 500', fails(500), true],
  ["a proxy's error page", (response) => response.writeHead(502).end('<html>Bad gateway</html>'), true],
  ['a body that is cut off', sends(completion({ content: 'x' }).slice(0, 40)), true],
  ['a dropped connection', (response) => response.destroy(), true],
  ['JSON cut off at the token limit', sends(completion({ content: '{"criteria": [{"text": "It' }, 'length')), false],
  ['a refusal', sends(completion({ content: null, refusal: 'I cannot help with that.' })), false],
  ['a filtered reply', sends(completion({ content: '' }, 'content_filter')), false],
];

/** A loopback server that acts out `script`, and then `rest` for ever. */
async function serve(script, rest = sound) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    (script[requests.push(body) - 1] ?? rest)(response, body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { baseURL: `http://127.0.0.1:${server.address().port}/v1`, requests };
}

describe.each([
  ['openai', (baseURL) => fromOpenAI(new OpenAI({ baseURL, apiKey: 'unused', maxRetries: 0 }), { model: 'm' })],
  ['the AI SDK', (baseURL) => fromAiSdk(createOpenAICompatible({ name: 'local', baseURL })('m'))],
])('through %s', (_, connect) => {
  async function grade(script, rest, options) {
    const { baseURL, requests } = await serve(script, rest);
    const clock = instantClock(NOW);
    const model = guardModel(connect(baseURL), { clock, retries: 2, ...options });
    const judgment = await rubricJudge(model).grade({ prompt: 'Name a large number.', candidates: ['3', '8'] });
    return { ...judgment, requests, waits: clock.waits, usage: model.usage() };
  }

  it.each(FAULTS)('recovers from %s, and gives null if it lasts', async (_, fault, outage) => {
    const passing = await grade([fault]);
    expect(passing).toMatchObject({ rewards: [0, 1], usage: { calls: 4, inputTokens: outage ? 300 : 400 } });
    const lasting = await grade([], fault);
    expect(lasting).toMatchObject({ rewards: [null, null], failure: { outage }, waits: outage ? [1000, 2000] : [] });
    expect(lasting.requests).toHaveLength(3);
  });

  it('gives up on silence, before the headers or after them, and counts what may be billed', async () => {
    const stalls = (response) => response.writeHead(200, JSON_TYPE).write('{"choices": [');
    const { rewards, failure, usage } = await grade([() => {}], stalls, { timeoutMs: 40, retries: 1 });
    expect(rewards).toEqual([null, null]);
    expect(failure.reason).toBe("The model's call failed 2 times: no reply within 0.04 s");
    expect(usage).toMatchObject({ calls: 2, estimated: 2, outputTokens: 2 * 4096 });
  });

  it.each([
    [{ 'retry-after': '7' }, 7000],
    [{ 'retry-after': new Date(NOW + 30_000).toUTCString() }, 30_000],
    [{ 'retry-after-ms': '2500', 'retry-after': '3' }, 2500],
    [{ 'retry-after': 'soon' }, 1000],
  ])('waits as %j says', async (headers, expected) => {
    const { rewards, waits } = await grade([fails(429, headers)]);
    expect([rewards, waits.reduce((a, b) => a + b)]).toEqual([[0, 1], expected]);
  });

  it.each([
    [fails(401), 'with status 401'],
    [fails(429, { 'retry-after': '3600' }), 'asks for a wait of 3600 s'],
  ])('does not retry what waiting will not mend (%#)', async (fault, reason) => {
    const { rewards, failure, requests } = await grade([], fault);
    expect([rewards, requests.length]).toEqual([[null, null], 1]);
    expect(failure.reason).toContain(reason);
  });

  it('inspects with tool calls', async () => {
    const call = { id: 'c1', type: 'function', function: { name: 'read', arguments: '{"path": "a.txt"}' } };
    const script = [
      sends(completion({ content: null, tool_calls: [call] }, 'tool_calls')),
      sends(completion({ content: 'Fine.' })),
    ];
    const { baseURL, requests } = await serve(script);
    const fork = {
      listFiles: async () => ['a.txt'],
      readFile: async () => Buffer.from('hello'),
      close: async () => {},
    };
    const candidates = [{ text: '6', sandbox: { fork: async () => fork } }];
    expect((await rubricJudge(connect(baseURL)).grade({ prompt: 'Greet.', candidates })).rewards).toEqual([0.6]);
    expect(requests[0].tools.map((tool) => tool.function.name)).toEqual(['run', 'read']);
    expect(requests[1].messages.at(-1)).toEqual({ role: 'tool', tool_call_id: 'c1', content: 'Result: "hello"' });
  });
});
