import { expect, test, vi } from 'vitest';
import { Guides } from '../constraint/guide.ts';
import { fixture, localRuntime, randomTokens } from '../testing/fixtures.ts';

const REQUESTS = [3, 20, 40].map((length, seed) => ({
  prompt: randomTokens(seed, length),
  seed,
  maxTokens: 8,
}));
const fail = () => {
  throw new Error('this one is broken');
};

/** The good requests must give what they give on a model that never failed, on either side of the bad one. */
async function expectOnlyItFails(bad, prepare = () => {}) {
  const base = fixture('llama');
  const calm = await localRuntime().open({ base });
  const expected = await Promise.all(REQUESTS.map((request) => calm.sample(request)));
  const runtime = localRuntime();
  const model = await runtime.open({ base });
  prepare((await runtime.device()).ops);
  const requests = REQUESTS.toSpliced(1, 0, { prompt: [1, 2], seed: 9, maxTokens: 4, ...bad });
  const outcomes = await Promise.all(requests.map((request) => model.sample(request).catch(({ message }) => message)));
  expect(outcomes).toEqual(expected.toSpliced(1, 0, 'this one is broken'));
  expect(await model.sample(REQUESTS[2])).toEqual(expected[2]);
}

test.each([1, 4])('a request whose onToken throws at token %i of 4 fails alone', (fatal) => {
  let count = 0;
  return expectOnlyItFails({ onToken: () => ++count === fatal && fail() });
});

test('a request whose constraint throws fails alone', async () => {
  const open = vi
    .spyOn(Guides.prototype, 'open')
    .mockImplementation(({ seed }) => (seed === 9 ? (tokens) => (tokens.length > 3 ? fail() : [5]) : undefined));
  await expectOnlyItFails({}).finally(() => open.mockRestore());
});

test('a request that breaks the pass of its batch, after the caches have grown, fails alone', () =>
  expectOnlyItFails({ temperature: 0.5 }, (ops) => {
    const sample = ops.sample.bind(ops);
    vi.spyOn(ops, 'sample').mockImplementation((logits, choices) =>
      choices.some(({ temperature }) => temperature === 0.5) ? fail() : sample(logits, choices),
    );
  }));

test('requests that fail only together all finish', async () => {
  const runtime = localRuntime();
  const model = await runtime.open({ base: fixture('llama') });
  const sampleAll = () => Promise.all(REQUESTS.map((request) => model.sample(request)));
  const expected = await sampleAll();
  const { ops } = await runtime.device();
  const sample = ops.sample.bind(ops);
  const spy = vi
    .spyOn(ops, 'sample')
    .mockImplementation((logits, options) => (logits.shape[0] > 1 ? fail() : sample(logits, options)));
  expect(await sampleAll()).toEqual(expected);
  expect(spy.mock.results.filter(({ type }) => type === 'throw').length).toBeLessThan(4);
});
