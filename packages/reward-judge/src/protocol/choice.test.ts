import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fromOpenAI } from '@temperkit/core/adapters';
import { scriptedChatModel, serveChat } from '@temperkit/core/testing';
import fc from 'fast-check';
import OpenAI from 'openai';
import { expect, it, onTestFinished } from 'vitest';
import { choiceConversations, choiceJudge, guardModel } from '../index.ts';
import { fieldsIn } from '../testing/judges.ts';

const groupOf = (...candidates) => ({ prompt: 'Name a large number.', candidates: candidates.map(String) });

/** How likely "A" is, from a model that leans a little to the larger number and by `bias` to the first shown. */
function chanceOfA(request, bias) {
  const { 'Response A': a, 'Response B': b } = fieldsIn(request);
  return 1 / (1 + Math.exp(-bias - 0.01 * (a - b)));
}

const leaning = (bias, requests = []) => ({
  async complete(request) {
    requests.push(request);
    const a = chanceOfA(request, bias);
    const usage = { inputTokens: 1, outputTokens: 1 };
    return {
      message: { role: 'assistant', content: 'A' },
      finishReason: 'stop',
      usage,
      probabilities: [a / 2, (1 - a) / 2],
    };
  },
});

it('ranks as the model leans, however much it favours a position, in one call an order', () => {
  const numbers = fc.uniqueArray(fc.nat(9), { minLength: 2, maxLength: 5 });
  const property = fc.asyncProperty(numbers, fc.integer({ min: -8, max: 8 }), async (all, bias) => {
    const requests = [];
    const judge = choiceJudge(leaning(bias, requests));
    const { rewards } = await judge.grade(groupOf(...all));
    expect(rewards).toEqual(all.map((own) => all.filter((other) => other < own).length / (all.length - 1)));
    expect(requests).toHaveLength(all.length * (all.length - 1));
    expect((await judge.estimate(groupOf(...all))).calls).toBe(requests.length);
  });
  return fc.assert(property, { seed: 1, numRuns: 20 });
});

it("reads a server's top log-probabilities through the openai client, and again from the cache", async () => {
  const { baseURL, requests, close } = await serveChat([], (response, body) => {
    const a = chanceOfA(body, 3);
    const top = Object.entries({ A: a / 2, ' A': a / 4, B: (1 - a) / 2, The: 0.1 });
    const logprobs = {
      content: [{ top_logprobs: top.map(([token, chance]) => ({ token, logprob: Math.log(chance) })) }],
    };
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ choices: [{ message: { content: 'A' }, finish_reason: 'length', logprobs }] }));
  });
  const directory = await mkdtemp(join(tmpdir(), 'choice-'));
  onTestFinished(() => Promise.all([close(), rm(directory, { recursive: true })]));
  const model = fromOpenAI(new OpenAI({ baseURL, apiKey: 'unused' }), { model: 'm' });
  const judge = choiceJudge(guardModel(model, { cache: { directory, model: 'm' } }));
  for (const _ of [0, 1]) expect((await judge.grade(groupOf(3, 8))).rewards).toEqual([0, 1]);
  expect(requests).toMatchObject(Array(2).fill({ logprobs: true, top_logprobs: 20, max_completion_tokens: 1 }));
});

it('grades nothing with a model that gives no probabilities, and says so', async () => {
  expect(await choiceJudge(scriptedChatModel(() => 'A')).grade(groupOf(3, 8))).toMatchObject({
    rewards: [null, null],
    failure: { reason: expect.stringContaining('no token probabilities') },
  });
});

it('is taught with the very prompts that it asks, and the letter of the better response', async () => {
  const requests = [];
  await choiceJudge(leaning(0, requests)).grade({ ...groupOf(8, 3), criterion: 'Size' });
  const pair = { prompt: 'Name a large number.', a: '3', b: '8', label: 'b' };
  expect(choiceConversations({ ...pair, criterion: 'Size' })).toEqual(
    requests.map(({ messages }) => [
      ...messages,
      { role: 'assistant', content: fieldsIn({ messages })['Response A'] === '8' ? 'A' : 'B' },
    ]),
  );
  expect(choiceConversations({ ...pair, label: 'tie' })).toEqual([]);
});
