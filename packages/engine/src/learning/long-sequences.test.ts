import { expect, test } from 'vitest';
import { trainedDraft } from '../testing/drafts.ts';
import {
  fixture,
  largestGap,
  localRuntime,
  openTrainable,
  randomTokens,
  relativeGap,
  rowOf,
  slotOf,
} from '../testing/fixtures.ts';

const base = fixture('phi4-long');
const LONG_AFTER = 24;
const request = { prompt: randomTokens(1, 10), seed: 1, maxTokens: 30 };

test('a token is sampled by the length so far, and a sequence is scored by its whole length', async () => {
  const model = await localRuntime().open({ base });
  const { tokens: sampled, logprobs } = await model.sample(request);
  const tokens = [...request.prompt, ...sampled];
  const [short, long] = await Promise.all(
    [tokens.slice(0, LONG_AFTER), tokens].map((tokens) => model.score({ tokens })),
  );
  expect([...short.slice(9)]).toEqual(logprobs.slice(0, LONG_AFTER - 10));
  expect([...long.slice(LONG_AFTER)]).toEqual(logprobs.slice(LONG_AFTER - 9));
  expect(largestGap(long.slice(0, LONG_AFTER - 1), short)).toBeGreaterThan(0.05);
  const justLong = { tokens: tokens.slice(0, LONG_AFTER + 1) };
  expect((await model.likeliest({ ...justLong, count: 1, minProbability: 0 })).logprobs).toEqual(
    long.slice(0, LONG_AFTER),
  );
});

test("each part of a sampled row that grew long gets its own tokens' advantages", async () => {
  const tokens = randomTokens(2, 40);
  const advantages = randomTokens(3, 39).map((id) => id / 30 - 1);
  const gradientOf = async (rows) => {
    const { model, learner } = await openTrainable({ base });
    const results = await learner.accumulate(rows);
    return { results, gradient: [...slotOf(model, 'gradient').values()].flatMap((values) => [...values]) };
  };
  const weighted = (row, weights) => ({ ...row, objective: { kind: 'weights', weights } });
  // The last token that is sampled short is left out: a row that ends with it is scored long.
  advantages[LONG_AFTER - 1] = 0;
  const parts = await gradientOf([
    weighted(rowOf(tokens.slice(0, LONG_AFTER)), advantages.slice(0, LONG_AFTER - 1)),
    weighted(rowOf(tokens, LONG_AFTER + 1), advantages.slice(LONG_AFTER)),
  ]);
  const samplerLogprobs = [...parts.results[0].logprobs, 0, ...parts.results[1].logprobs];
  const objective = { kind: 'policy', samplerLogprobs, advantages, ratioBounds: [0.5, 2], logRatioPenalty: 0 };
  expect(relativeGap((await gradientOf([{ ...rowOf(tokens), objective }])).gradient, parts.gradient)).toBeLessThan(
    1e-5,
  );
});

test.each(['phi4-long', 'gemma3', 'lfm2', 'qwen3.5-text'])('a draft head changes no sample of %s', async (name) => {
  const [runtime, base] = [localRuntime(), fixture(name)];
  const directory = await trainedDraft(runtime, { base }, 2);
  const drafted = await (await runtime.open({ base, draft: { directory, length: 4 } })).sample(request);
  expect(drafted.drafts.drafted[0]).toBeGreaterThan(5);
  expect(drafted).toMatchObject(await (await runtime.open({ base })).sample(request));
});
