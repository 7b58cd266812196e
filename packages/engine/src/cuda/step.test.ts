/** What a decoding step asks of CUDA, as the emulated runtime counts it. */
import { createRequire } from 'node:module';
import { describe, expect, test } from 'vitest';
import { onGpu, randomLlama } from '../testing/cuda.ts';
import { fixture, randomTokens, VOCABULARY } from '../testing/fixtures.ts';
import { tinyK3 } from '../testing/k3.ts';

const addon = process.env.TEMPERKIT_CUDA_ADDON;
const counts = addon && createRequire(import.meta.url)(addon).counts;

const ONE_OF_EACH = {
  pinnedUploads: 1,
  graphLaunches: 1,
  downloads: 1,
  syncs: 1,
  ...{ pageableUploads: 0, deviceCopies: 0, launches: 0, blasCalls: 0, graphsBuilt: 0, allocations: 0 },
};

/** For each step from the fourth on. Before that come the prompt, the kernels alone, and their graph. */
async function countSteps(opening, requests = [{}], promptTokens = 11) {
  const model = await onGpu().open(opening);
  const seen = [];
  await Promise.all(
    requests.map((request, seed) =>
      model.sample({
        ...{ prompt: randomTokens(seed, promptTokens), seed, maxTokens: 11 },
        ...(seed === 0 && { onToken: () => seen.push(counts()) }),
        ...request,
      }),
    ),
  );
  expect(seen).toHaveLength(11);
  const since = (before, now) => Object.fromEntries(Object.keys(now).map((name) => [name, now[name] - before[name]]));
  return seen.slice(3).map((now, index) => since(seen[index + 2], now));
}

describe.runIf(counts)('a decoding step is one upload, one graph, one download and one wait', () => {
  test('whatever the number of layers', async () => {
    const kernels = [];
    for (const layers of [1, 2, 12]) {
      const steps = await countSteps({ base: await randomLlama({ num_hidden_layers: layers }) });
      for (const step of steps) expect(step).toMatchObject(ONE_OF_EACH);
      kernels.push(steps[0].kernels);
      // Until a new page moves what is allocated after it, the graph runs as it is.
      expect(steps.filter(({ nodeUpdates }) => nodeUpdates > 0)).toEqual([]);
    }
    expect(kernels[2] - kernels[0]).toBe(11 * (kernels[1] - kernels[0]));
    expect(kernels[1]).toBeGreaterThan(kernels[0]);
  });

  test.each([
    ['routed experts', () => ({ base: fixture('qwen3-moe') })],
    [
      'experts in int4 under LoRA',
      () => ({ base: fixture('qwen3-moe'), quantize: 'int4', train: { lora: { rank: 4 } } }),
    ],
    ['convolutions', () => ({ base: fixture('lfm2') })],
    ['windows', () => ({ base: fixture('gemma3-text') })],
    ['delta attention', () => ({ base: fixture('qwen3.5-text') })],
    ['a K3 under QAT', () => ({ base: tinyK3(), qat: true })],
  ])('with %s, for a batch', async (_, opening) => {
    for (const step of await countSteps(opening(), [{}, {}, {}])) expect(step).toMatchObject(ONE_OF_EACH);
  });

  test('with its keys split between blocks, and into a new page', async () => {
    for (const step of await countSteps({ base: await randomLlama({}) }, [{}], 314)) {
      expect(step).toMatchObject(ONE_OF_EACH);
    }
  });

  test('under top-p, top-k and a schema', async () => {
    const bytes = Uint8Array.from({ length: VOCABULARY - 1 }, (_, index) => 32 + index);
    const spellings = { bytes, offsets: Uint32Array.from({ length: VOCABULARY + 1 }, (_, id) => Math.max(0, id - 1)) };
    const constraint = { schema: { type: 'string', minLength: 8 }, spellings, start: 11, closing: [0] };
    const requests = [{ constraint, stop: [0] }, { topP: 0.8 }, { topK: 5 }, { temperature: 0 }];
    for (const step of await countSteps({ base: fixture('llama') }, requests)) expect(step).toMatchObject(ONE_OF_EACH);
  });
});
