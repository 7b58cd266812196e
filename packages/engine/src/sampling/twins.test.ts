import { expect, test, vi } from 'vitest';
import { NativeOps } from '../ops/native.ts';
import { fixture, localRuntime, randomTokens } from '../testing/fixtures.ts';

const open = () => localRuntime().open({ base: fixture('llama') });
const prompt = randomTokens(1, 20);

test.each([0.02, 0.2, 1])(
  'attempts that agree sample what each would alone, at temperature %d',
  async (temperature) => {
    const requests = Array.from({ length: 12 }, (_, seed) => ({ prompt, seed, temperature, maxTokens: 20 + seed }));
    const model = await open();
    const together = await Promise.all(requests.map((request) => model.sample(request)));
    for (const [i, request] of requests.entries()) expect(await model.sample(request)).toEqual(together[i]);
  },
);

test.each([undefined, 0])(
  'they are fed once while they agree, even after the first has ended: keepCacheSince %s',
  async (keepCacheSince) => {
    const model = await open();
    const stop = new AbortController();
    const requests = [
      { maxTokens: 30, signal: stop.signal, onToken: () => stop.abort() },
      ...[5, 30, 30, 30].map((maxTokens) => ({ maxTokens })),
    ];
    const embed = vi.spyOn(NativeOps.prototype, 'embed');
    const samples = await Promise.all(
      requests.map((own, seed) => model.sample({ prompt, seed, temperature: 0, keepCacheSince, ...own })),
    );
    expect(embed.mock.calls.flatMap(([, ids]) => [...ids])).toHaveLength(prompt.length + 29);
    embed.mockRestore();
    expect(samples.map(({ tokens }) => tokens.length)).toEqual([1, 5, 30, 30, 30]);
  },
);
