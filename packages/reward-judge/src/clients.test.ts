import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { fromAiSdk, fromOpenAI } from '@temperkit/core/adapters';
import { CHAT_FAULTS, fails, replies, SILENCES, serveChat } from '@temperkit/core/testing';
import OpenAI from 'openai';
import { describe, expect, it, onTestFinished } from 'vitest';
import { guardModel, onePromptJudge, rubricJudge } from './index.ts';
import { instantClock, scoring } from './testing/judges.ts';

const NOW = Date.UTC(2030, 0, 1);

async function serve(script, rest = replies(scoring(Number))) {
  const server = await serveChat(script, rest);
  onTestFinished(server.close);
  return server;
}

describe.each([
  ['openai', (baseURL) => fromOpenAI(new OpenAI({ baseURL, apiKey: 'unused' }), { model: 'm' })],
  [
    'the AI SDK',
    (baseURL) => fromAiSdk(createOpenAICompatible({ name: 'local', baseURL, supportsStructuredOutputs: true })('m')),
  ],
])('through %s', (_, connect) => {
  async function grade(script, rest, options) {
    const { baseURL, requests } = await serve(script, rest);
    const clock = instantClock(NOW);
    const model = guardModel(connect(baseURL), { clock, retries: 2, ...options });
    const judgment = await rubricJudge(model).grade({ prompt: 'Name a large number.', candidates: ['3', '8'] });
    return { ...judgment, requests, waits: clock.waits, usage: model.usage() };
  }

  it.each(CHAT_FAULTS)('recovers from %s, and gives null if it lasts', async (_, fault, outage) => {
    const passing = await grade([fault]);
    expect(passing).toMatchObject({ rewards: [0, 1], usage: { calls: 4, inputTokens: outage ? 300 : 400 } });
    const lasting = await grade([], fault);
    expect(lasting).toMatchObject({ rewards: [null, null], failure: { outage }, waits: outage ? [1000, 2000] : [] });
    expect(lasting.requests).toHaveLength(3);
  });

  it('gives up on silence, before the headers or after them, and counts what may be billed', async () => {
    const { rewards, failure, usage } = await grade([SILENCES.beforeHeaders], SILENCES.afterHeaders, {
      timeoutMs: 40,
      retries: 1,
    });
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

  it('retries in one layer, though the client and a guard within would retry too', async () => {
    const { baseURL, requests } = await serve([], fails(503, { 'retry-after-ms': '1' }));
    const clock = instantClock(NOW);
    const model = guardModel(guardModel(connect(baseURL), { clock }), { clock, retries: 2 });
    await expect(model.complete({ messages: [{ role: 'user', content: 'Hi.' }] })).rejects.toThrow('3 times');
    expect(requests).toHaveLength(3);
  });

  it.each([rubricJudge, onePromptJudge])('sends a temperature only if one is set (%#)', async (judgeOf) => {
    for (const temperature of [undefined, 0, 0.7]) {
      const { baseURL, requests } = await serve([]);
      await judgeOf(connect(baseURL), { temperature, tries: 1 }).grade({ prompt: 'Count.', candidates: ['3', '8'] });
      expect(new Set(requests.map((request) => request.temperature))).toEqual(new Set([temperature]));
    }
  });

  it('sends a schema for each step when it is constrained', async () => {
    const { baseURL, requests } = await serve([]);
    const { rewards } = await rubricJudge(connect(baseURL), { constrain: true }).grade({
      prompt: 'Name a number.',
      candidates: ['3', '8'],
    });
    expect(rewards).toEqual([0, 1]);
    const formats = requests.map(({ response_format: format }) => [format.type, format.json_schema.schema.required]);
    expect(formats).toEqual(['criteria', 'scores', 'scores'].map((field) => ['json_schema', [field]]));
  });

  it('inspects with tool calls', async () => {
    const call = { id: 'c1', type: 'function', function: { name: 'read', arguments: '{"path": "a.txt"}' } };
    const script = [replies({ content: null, tool_calls: [call] }, 'tool_calls'), replies('Fine.')];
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

it("waits for its own timeout, not for the openai client's", async () => {
  const { baseURL } = await serve([], (response, ...rest) => setTimeout(replies('Late.'), 100, response, ...rest));
  const client = new OpenAI({ baseURL, apiKey: 'unused', timeout: 1 });
  const model = guardModel(fromOpenAI(client, { model: 'm' }), { retries: 0 });
  expect((await model.complete({ messages: [{ role: 'user', content: 'Hi.' }] })).message.content).toBe('Late.');
});
