import { expect, onTestFinished, test } from 'vitest';
import { createRuntime } from '../index.ts';
import { fixture, randomTokens } from '../testing/fixtures.ts';

test.each(['native', 'wasm'])('on %s the likeliest tokens are those that score highest', async (backend) => {
  const runtime = createRuntime({ backend });
  onTestFinished(runtime.close);
  const base = fixture('llama');
  const [model, { vocabularySize }] = [await runtime.open({ base }), await runtime.describe(base)];
  const request = { tokens: randomTokens(1, 8), positions: [2, 7], temperature: 0.7 };
  const { logprobs, top } = await model.likeliest({ ...request, count: 3, minProbability: 0 });
  expect(logprobs).toEqual(await model.score(request));

  for (const [i, position] of request.positions.entries()) {
    const scoreOf = async (_, token) => {
      const tokens = [...request.tokens.slice(0, position), token];
      return { token, logprob: (await model.score({ ...request, tokens, positions: [position] }))[0] };
    };
    const all = await Promise.all(Array.from({ length: vocabularySize }, scoreOf));
    const best = all.sort((a, b) => b.logprob - a.logprob).slice(0, 3);
    expect(top[i]).toEqual(best.map(({ token, logprob }) => ({ token, logprob: expect.closeTo(logprob, 4) })));
  }
  const minProbability = Math.exp((top[0][0].logprob + top[0][1].logprob) / 2);
  expect((await model.likeliest({ ...request, count: 3, minProbability })).top[0]).toEqual([top[0][0]]);
  await expect(model.likeliest({ ...request, count: 0, minProbability })).rejects.toThrow(/count/);
});
