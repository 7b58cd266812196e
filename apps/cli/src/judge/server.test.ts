import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { scriptedChatModel } from '@temperkit/core/testing';
import { guardModel, onePromptJudge } from '@temperkit/reward-judge';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createJudgeServer } from './server.ts';

const GROUP = { prompt: 'Name a large number.', candidates: ['1', '2'] };

function larger({ messages }) {
  const [a, b] = [...messages[1].content.matchAll(/^Response .: "(\d+)"/gm)].map(([, digits]) => Number(digits));
  return `Winner: ${a > b ? 'A' : 'B'}`;
}

async function serve({ script = larger, guard, ...options } = {}) {
  const model = scriptedChatModel(script);
  const guarded = guardModel(model, guard);
  const limits = { maxBodyBytes: 1000, maxCandidates: 4, maxGroups: 1 };
  const server = createJudgeServer({ judge: onePromptJudge(guarded), usage: guarded.usage, ...limits, ...options });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const send = async (body, { headers, ...more } = {}) => {
    const target = { host: '127.0.0.1', port: server.address().port, method: 'POST', path: '/grade' };
    const sent = request({ ...target, headers: { 'content-type': 'application/json', ...headers }, ...more });
    const [response] = await once(sent.end(typeof body === 'object' ? JSON.stringify(body) : body), 'response');
    return { status: response.statusCode, ...(await json(response)) };
  };
  return { model, send };
}

test('it grades a group, with the length limit and the budget', async () => {
  const { send } = await serve();
  const candidates = [
    { text: '1', length: 5, used: 15 },
    { text: '3', length: 5, used: 16 },
    { text: '2', length: 5 },
    { text: '9', length: 7 },
  ];
  expect(await send({ ...GROUP, candidates, baseLength: 4, budget: 10, multiplier: 1.5, reference: null })).toEqual({
    status: 200,
    rewards: [1 / 3, -1, 2 / 3, 0],
    judged: [1 / 3, 1, 2 / 3, 0],
    flipRate: 0,
    failure: null,
  });
  expect((await send({ ...GROUP, audit: true })).audit.steps).toHaveLength(2);
  expect((await send(undefined, { method: 'GET', path: '/usage' })).usage.calls).toBe(8);
});

test('it takes a limit in tokens, and reports a group that is wholly over its limit', async () => {
  const { send } = await serve();
  const candidates = [2, 3, 4].map((tokens) => ({ text: `${tokens}00000`, tokens }));
  expect(await send({ ...GROUP, candidates, baseTokens: 2, budget: 3 })).toMatchObject({ rewards: [0.5, 1, -1] });
  expect(await send({ ...GROUP, candidates, baseLength: 2 })).toMatchObject({
    rewards: [null, null, null],
    failure: expect.stringContaining('limit of 3 characters'),
  });
});

test('a judge that fails gives null and the reason, and the budget still applies', async () => {
  const onFailure = vi.fn();
  const { send } = await serve({ script: () => 'Hm.', onFailure });
  const candidates = [1, 9].map((length) => ({ text: `${length}`, length }));
  const { rewards, failure } = await send({ ...GROUP, candidates, budget: 5 });
  expect([rewards, failure]).toEqual([[null, -1], expect.stringContaining('no usable reply')]);
  expect(onFailure).toHaveBeenCalledWith(failure);
});

test('it refuses a bad request before any call', async () => {
  const { send, model } = await serve();
  for (const [body, options, status, error] of [
    ['{"prompt": ', {}, 400, 'not JSON'],
    [{ ...GROUP, budgets: 5 }, {}, 400, '"budgets"'],
    [{ ...GROUP, budget: 5 }, {}, 400, 'needs "used" or "length"'],
    [{ ...GROUP, prompt: 7 }, {}, 400, 'prompt: expected text'],
    [{ ...GROUP, candidates: [...'12345'] }, {}, 413, '--max-candidates is 4'],
    [{ ...GROUP, prompt: 'x'.repeat(200_000) }, {}, 413, '--max-body is 1000'],
    [GROUP, { headers: { 'content-type': 'text/plain' } }, 415, 'application/json'],
    [GROUP, { headers: { host: '127.0.0.1.example.com' } }, 403, 'loopback'],
    [GROUP, { path: '/' }, 404, 'POST /grade'],
  ]) {
    expect(await send(body, options)).toEqual({ status, error: expect.stringContaining(error) });
  }
  expect(model.requests).toHaveLength(0);
});

test('it asks for its token, and answers 402 at the spending cap', async () => {
  const { send } = await serve({ token: 'secret', guard: { maxTotalTokens: 10 } });
  const statusWith = async (authorization) => (await send(GROUP, { headers: { authorization } })).status;
  expect([await statusWith('Bearer secre'), await statusWith('Bearer secret')]).toEqual([401, 402]);
});

test('it bounds the groups under way, and drops one whose client has gone', async () => {
  const { send, model } = await serve();
  const client = new AbortController();
  model.pause();
  const abandoned = send(GROUP, { signal: client.signal }).catch(({ name }) => name);
  await expect.poll(() => model.requests.length, { interval: 5, timeout: 30_000 }).toBe(2);
  expect((await send(GROUP)).status).toBe(503);
  client.abort();
  await Promise.all([abandoned, once(model.requests[0].signal, 'abort')]);
  model.resume();
  expect((await send(GROUP)).rewards).toEqual([0, 1]);
});
