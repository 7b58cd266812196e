import { describe, expect, test, vi } from 'vitest';
import { ModelFolder } from '../storage/model-folder.ts';
import {
  FAMILIES,
  fixture,
  largestGap,
  localRuntime,
  openTrainable,
  randomTokens,
  rowOf,
  scratchDirectory,
  VOCABULARY,
} from '../testing/fixtures.ts';

const base = fixture('llama');
const open = (options) => localRuntime(options).open({ base });

/** Groups of three, with prompts on either side of a page boundary. */
const REQUESTS = [1, 15, 16, 17, 70].flatMap((length) =>
  [1, 2, 3].map((seed) => ({
    prompt: randomTokens(length, length),
    seed,
    maxTokens: 10 * seed + 5,
    temperature: 0.6 * seed,
  })),
);
const sampleAll = (model) => Promise.all(REQUESTS.map((request) => model.sample(request)));

describe('sampler and trainer', () => {
  const cases = [...FAMILIES.map((name) => [name, 'full']), ['qwen3', { lora: { rank: 4 } }]];
  test.each(cases)('agree bit for bit on %s with %j, before and after an update', async (name, train) => {
    const { model, learner } = await openTrainable({ base: fixture(name), train });
    for (const version of [0, 1]) {
      const samples = await sampleAll(model);
      const rows = REQUESTS.map(({ prompt, temperature }, i) =>
        rowOf([...prompt, ...samples[i].tokens], prompt.length, temperature),
      );
      const scored = await Promise.all(rows.map((row) => model.score(row)));
      for (const [index, { logprobs }] of (await learner.accumulate(rows)).entries()) {
        expect([...logprobs]).toEqual(samples[index].logprobs);
        expect(scored[index].slice(-logprobs.length)).toEqual(logprobs);
        expect(new Set(samples[index].versions)).toEqual(new Set([version]));
      }
      await learner.step({ learningRate: 1e-2 });
    }
  });

  test('agree within rounding on the reference operations, and draw the same tokens as the kernels', async () => {
    const [expected, actual] = [await sampleAll(await open()), await sampleAll(await open({ backend: 'wasm' }))];
    expect(actual.map(({ tokens }) => tokens)).toEqual(expected.map(({ tokens }) => tokens));
    expect(largestGap(...[actual, expected].map((all) => all.flatMap(({ logprobs }) => logprobs)))).toBeLessThan(1e-4);
  });

  test('give ratio 1 under top-p, since log-probabilities are not renormalised', async () => {
    const model = await open();
    const { tokens, logprobs } = await model.sample({ prompt: [1], seed: 1, maxTokens: 30, topP: 0.75 });
    expect([...(await model.score({ tokens: [1, ...tokens] }))]).toEqual(logprobs);
    expect(tokens).not.toEqual((await model.sample({ prompt: [1], seed: 1, maxTokens: 30 })).tokens);
  });
});

test('a sample is the same alone, in a batch, on other threads, and when its cache is evicted', async () => {
  const together = await sampleAll(await open({ threads: 2 }));
  for (const [index, request] of REQUESTS.entries()) {
    expect(await (await open({ threads: 1 })).sample(request)).toEqual(together[index]);
  }
  for (const cacheBytes of [1, 20_000])
    expect(await sampleAll(await open({ threads: 3, cacheBytes }))).toEqual(together);
});

test('more requests than slots, with more prompt than a step holds, all finish as they would alone', async () => {
  const model = await open();
  const requests = Array.from({ length: 150 }, (_, seed) => ({ prompt: randomTokens(seed, 100), seed, maxTokens: 4 }));
  const samples = await Promise.all(requests.map((request) => model.sample(request)));
  const fresh = await open();
  for (const index of [0, 5, 6, 97, 149]) expect(samples[index]).toEqual(await fresh.sample(requests[index]));
});

test("a group's prompt is computed once, and a continuation computes only what is new", async () => {
  const runtime = localRuntime();
  const model = await runtime.open({ base });
  const embed = vi.spyOn((await runtime.device()).ops, 'embed');
  const fed = () => embed.mock.calls.splice(0).reduce((sum, [, ids]) => sum + ids.length, 0);
  const prompt = randomTokens(1, 50);
  const samples = await Promise.all([1, 2, 3, 4].map((seed) => model.sample({ prompt, seed, maxTokens: 5 })));
  expect(fed()).toBe(50 + 4 * 4);
  await model.sample({ prompt: [...prompt, ...samples[2].tokens, 7, 8], seed: 1, maxTokens: 1 });
  expect(fed()).toBe(3);
});

test("a group's attempts run together when their shared prompt fits the cache once", async () => {
  const runtime = localRuntime({ cacheBytes: 4 * new ModelFolder(base).architecture.cacheFloats * 200 });
  const model = await runtime.open({ base });
  const sample = vi.spyOn((await runtime.device()).ops, 'sample');
  await Promise.all([1, 2, 3, 4].map((seed) => model.sample({ prompt: randomTokens(1, 100), seed, maxTokens: 5 })));
  expect(sample.mock.calls.map(([logits]) => logits.shape[0])).toEqual([4, 4, 4, 4, 4]);
});

test('paused after 7 of 10 tokens, a request gives the other 3 as if it had never stopped', async () => {
  const request = { prompt: [4, 5], seed: 9, maxTokens: 10 };
  const whole = await (await open()).sample(request);
  const model = await open();
  const controller = new AbortController();
  const seen = [];
  const first = await model.sample({
    ...request,
    signal: controller.signal,
    onToken: (t) => seen.push(t) === 7 && controller.abort(),
  });
  const rest = await model.sample({ ...request, prompt: [...request.prompt, ...first.tokens], maxTokens: 3 });
  expect([first.stopReason, rest.stopReason, seen]).toEqual(['aborted', 'length', first.tokens]);
  expect([...first.tokens, ...rest.tokens]).toEqual(whole.tokens);
  expect([...first.logprobs, ...rest.logprobs]).toEqual(whole.logprobs);
  expect(await model.sample({ ...request, signal: controller.signal })).toMatchObject({
    tokens: [],
    stopReason: 'aborted',
  });
});

test('after an update, new and running requests get the log-probabilities of a freshly loaded model', async () => {
  const { model, learner } = await openTrainable({ base });
  const request = { prompt: randomTokens(1, 40), seed: 1, maxTokens: 30 };
  const before = await model.sample(request);
  await learner.accumulate([rowOf(request.prompt)]);
  let count = 0;
  const during = await model.sample({
    ...request,
    onToken: () => ++count === 5 && learner.step({ learningRate: 1e-2 }),
  });
  const fresh = await localRuntime().open({
    base,
    checkpoint: await learner.save({ directory: `${scratchDirectory()}/c` }),
  });
  expect(during.versions).toEqual([...Array(5).fill(0), ...Array(25).fill(1)]);
  expect([...(await fresh.score({ tokens: [...request.prompt, ...during.tokens] }))].slice(-25)).toEqual(
    during.logprobs.slice(5),
  );
  expect(await model.sample(request)).toEqual(await fresh.sample(request));
  expect((await model.sample(request)).logprobs).not.toEqual(before.logprobs);
});

test('a sample ends on a stop token, which it keeps, or when the context is full', async () => {
  const model = await open();
  const request = { prompt: [1], seed: 1, maxTokens: Number.POSITIVE_INFINITY };
  const { tokens, stopReason } = await model.sample(request);
  expect([tokens.length, stopReason]).toEqual([127, 'context']);
  const kept = tokens.slice(0, tokens.indexOf(tokens[6]) + 1);
  expect(await model.sample({ ...request, stop: [tokens[6]] })).toMatchObject({ tokens: kept, stopReason: 'stop' });
  expect(await model.sample({ ...request, prompt: randomTokens(1, 200) })).toMatchObject({
    tokens: [],
    stopReason: 'context',
  });
});

test("first tokens follow the model's distribution, and greedy takes its mode", async () => {
  const model = await open();
  const prompt = [3, 9];
  const ids = [...Array(VOCABULARY).keys()];
  const scores = await Promise.all(
    ids.map((id) => model.score({ tokens: [...prompt, id], positions: [2], temperature: 1.5 })),
  );
  const draws = 6000;
  const counts = ids.map(() => 0);
  const requests = Array.from({ length: draws }, (_, seed) =>
    model.sample({ prompt, seed, maxTokens: 1, temperature: 1.5 }),
  );
  for (const { tokens } of await Promise.all(requests)) counts[tokens[0]]++;
  const expected = scores.map(([logprob]) => draws * Math.exp(logprob));
  // The 99.9th percentile of chi-square with 66 degrees of freedom is 107.
  expect(ids.reduce((sum, id) => sum + (counts[id] - expected[id]) ** 2 / expected[id], 0)).toBeLessThan(107);
  const { tokens } = await model.sample({ prompt, seed: 1, maxTokens: 1, temperature: 0 });
  expect(tokens).toEqual([expected.indexOf(Math.max(...expected))]);
});

test('a top-k of 1 is greedy at any temperature', async () => {
  const model = await localRuntime().open({ base });
  const request = { prompt: [1, 2, 3], seed: 5, maxTokens: 12 };
  const { tokens } = await model.sample({ ...request, temperature: 0 });
  expect((await model.sample({ ...request, temperature: 3, topK: 1 })).tokens).toEqual(tokens);
  expect((await model.sample({ ...request, temperature: 3 })).tokens).not.toEqual(tokens);
});
