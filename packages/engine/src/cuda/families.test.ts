/** Every family and every format of weights on the CUDA device. It multiplies in bf16, so means are compared. */
import { describe, expect, test } from 'vitest';
import { onGpu, randomLlama, sampleThenTrain } from '../testing/cuda.ts';
import {
  expectedOf,
  FAMILIES,
  fixture,
  localRuntime,
  openTrainable,
  randomTokens,
  rowOf,
  slotOf,
} from '../testing/fixtures.ts';
import { meanGap, relativeDistance } from '../testing/gaps.ts';
import { expectedGradients } from '../testing/gradients.ts';
import { tinyK3 } from '../testing/k3.ts';

const LORA = { lora: { rank: 3 } };

test.each([...FAMILIES, 'phi4-long'])("%s has transformers' log-probabilities and gradient", async (name) => {
  const { tokens, logprobs } = expectedOf(name);
  const { model, learner } = await openTrainable({ base: fixture(name) }, onGpu());
  const [trained] = await learner.accumulate([rowOf(tokens)]);
  const sums = slotOf(model, 'gradient');
  const specs = model.weights.trainable.parameters.map(({ spec }) => spec);
  const expected = expectedGradients(name, specs);
  expect(meanGap(trained.logprobs, logprobs)).toBeLessThan(0.03);
  for (const spec of specs) {
    const mean = sums.get(spec.name).map((sum) => sum / (tokens.length - 1));
    expect(relativeDistance(mean, expected.read(spec)), spec.name).toBeLessThan(0.15);
  }
});

describe.each([...FAMILIES, 'phi4-long', 'kimi-linear', 'idefics3'])('%s', (name) => {
  test.each(['full', LORA])('with %j samples the bits that it trains', async (train) => {
    const { sampled, trained } = await sampleThenTrain(onGpu(), { base: fixture(name), train });
    expect(trained).toEqual(sampled);
  });
});

describe.each(['int8', 'int4', 'mxfp4'])('over a base in %s', (quantize) => {
  test.each(['qwen3', 'qwen3-moe'])("%s has the CPU's model, and samples the bits that it trains", async (name) => {
    const opening = { base: fixture(name), train: LORA, quantize };
    const { sampled, trained } = await sampleThenTrain(onGpu(), opening);
    expect(trained).toEqual(sampled);
    const { tokens } = expectedOf(name);
    const [gpu, cpu] = await Promise.all(
      [onGpu(), localRuntime()].map(async (on) => (await on.open(opening)).score({ tokens })),
    );
    // The CPU rounds activations to 8 bits. Four bits move these models by about 0.5.
    expect(meanGap(gpu, cpu)).toBeLessThan(0.06);
  });
});

test('a K3 under QAT, with its routers balanced, samples the bits that it trains', async () => {
  const opening = { base: tinyK3(), qat: { activations: true }, balanceExperts: true };
  const { sampled, trained } = await sampleThenTrain(onGpu(), opening);
  expect(trained).toEqual(sampled);
});

test('so does a sequence whose keys are split between blocks, also after a turn in the host’s memory', async () => {
  const runtime = onGpu({ cacheBytes: 1, hostCacheBytes: 1e8 });
  const base = await randomLlama({});
  const model = await runtime.open({ base });
  const prompt = randomTokens(1, 508);
  const first = await model.sample({ prompt, seed: 0, maxTokens: 3 });
  const rest = await model.sample({ prompt: [...prompt, ...first.tokens], seed: 0, maxTokens: 4 });
  expect(model.status().hostTokens).toBeGreaterThan(500);
  const scores = await model.score({ tokens: [...prompt, ...first.tokens, ...rest.tokens] });
  expect([...scores.slice(-7)]).toEqual([...first.logprobs, ...rest.logprobs]);
});

test('what a GPU cannot do is refused by name, when the model is estimated or opened', async () => {
  for (const [runtime, base, message] of [
    [onGpu({ matmul: 'f32' }), fixture('llama'), 'not as matmul "f32" asks'],
    [onGpu(), await randomLlama({ head_dim: 258 }), 'heads of 258 features, and a GPU takes at most 256'],
  ]) {
    await expect(runtime.estimateMemory({ base })).rejects.toThrow(message);
    await expect(runtime.open({ base, train: 'full' })).rejects.toThrow(message);
  }
});
