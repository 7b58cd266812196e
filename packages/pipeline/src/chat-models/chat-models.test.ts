import { fromOpenAI } from '@temperkit/core/adapters';
import { fails, replies, scriptedChatModel, serveChat } from '@temperkit/core/testing';
import OpenAI from 'openai';
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from 'undici';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createJudge } from '../judge/create.ts';
import { findChatModel, guardSource } from './open.ts';

const request = { messages: [{ role: 'user', content: 'Hi.' }] };

async function serve(act) {
  const server = await serveChat([], act);
  onTestFinished(server.close);
  return server;
}

describe.each([
  ['a url', (url, settings) => findChatModel({ url, name: 'm', ...settings }, { key: 'model' })],
  [
    "a client of the user's",
    async (baseURL, settings) => {
      const model = fromOpenAI(new OpenAI({ baseURL, apiKey: 'unused' }), { model: 'm' });
      return guardSource({ model, identity: 'm' }, settings, false);
    },
  ],
])('a chat model behind %s', (_, find) => {
  it('is waited for beyond the time at which fetch gives up', async () => {
    const before = getGlobalDispatcher();
    onTestFinished(() => setGlobalDispatcher(before));
    // Stands for the 300 s of Node's own agent. Its timers tick twice a second.
    setGlobalDispatcher(new Agent({ headersTimeout: 1 }));
    const { baseURL } = await serve((...given) => setTimeout(replies('Late.'), 1500, ...given));
    const { model } = (await find(baseURL, { timeoutSeconds: 900, retries: 0 })).open();
    expect((await model.complete(request)).message.content).toBe('Late.');
  });

  it('is retried only as its settings say', async () => {
    const { baseURL, requests } = await serve(fails(503, { 'retry-after-ms': '1' }));
    const { model } = (await find(baseURL, { retries: 0 })).open();
    await expect(model.complete(request)).rejects.toThrow('503');
    expect(requests).toHaveLength(1);
  });
});

it.each([
  [true, undefined, 0],
  [true, 0.5, 0.5],
  [false, undefined, undefined],
  [false, 0, 0],
])('a judge that is local (%s) and has the temperature %s is sent %s', async (isLocal, temperature, sent) => {
  const model = scriptedChatModel(() => 'No.');
  await createJudge(model, { temperature }, isLocal).grade({ prompt: 'Count.', candidates: ['1', '2'] });
  expect(new Set(model.requests.map((each) => each.temperature))).toEqual(new Set([sent]));
});
