import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import { expect, onTestFinished, test } from 'vitest';
import { createRuntime } from './runtime.ts';
import { writeRandomModel } from './storage/random-model.ts';
import { expectedOf, fixture, largestGap, rowOf, scratchDirectory } from './testing/fixtures.ts';

const base = fixture('llama');

function runtimeOf(options) {
  const runtime = createRuntime({ threads: 1, ...options });
  onTestFinished(() => runtime.close());
  return runtime;
}

async function longModel() {
  const directory = scratchDirectory();
  const shape = {
    vocab_size: 50,
    hidden_size: 32,
    intermediate_size: 64,
    num_hidden_layers: 1,
    num_attention_heads: 2,
  };
  await writeRandomModel(directory, { model_type: 'llama', ...shape, max_position_embeddings: 1e6 }, { seed: 1 });
  return directory;
}

test.each(['native', 'wasm'])('every capability works through the worker on %s', async (backend) => {
  const runtime = runtimeOf({ backend });
  const { tokens, logprobs } = expectedOf('llama');
  expect(await runtime.describe(base)).toMatchObject({ architecture: 'llama', vocabularySize: 67, contextLength: 128 });
  const model = await runtime.open({ base, train: 'full' });
  expect(largestGap(await model.score({ tokens }), logprobs)).toBeLessThan(1e-4);
  for (let step = 0; step < 25; step++) {
    await model.learner.accumulate([rowOf(tokens.slice(0, 12))]);
    await model.learner.step({ learningRate: 1e-2 });
  }
  const streamed = [];
  const request = { prompt: tokens.slice(0, 2), maxTokens: 10, seed: 0, temperature: 0 };
  const sample = await model.sample({ ...request, onToken: (token) => streamed.push(token) });
  expect([sample.tokens, streamed, model.version]).toEqual([tokens.slice(2, 12), tokens.slice(2, 12), 25]);

  const checkpoint = await model.learner.save({ directory: join(scratchDirectory(), 'checkpoint') });
  await runtime.verify({ base, checkpoint });
  const directory = join(scratchDirectory(), 'export');
  await runtime.export({ base, checkpoint, directory });
  const exported = await runtime.open({ base: directory });
  expect(exported.learner).toBeUndefined();
  expect((await exported.sample(request)).tokens).toEqual(sample.tokens);

  const [full, lora] = await Promise.all(
    ['full', { lora: { rank: 1 } }].map((train) => runtime.estimate({ base, train })),
  );
  expect(full.checkpointBytes).toBe(12 * (await runtime.describe(base)).parameters);
  expect(lora.memoryBytes).toBeLessThan(full.memoryBytes);
  expect(full.trainRate).toBeLessThan(full.scoreRate);
});

test('timers fire while the engine computes, and an abort returns the tokens so far', async () => {
  const model = await runtimeOf().open({ base: await longModel() });
  const controller = new AbortController();
  const onToken = () => setTimeout(() => controller.abort());
  const request = { prompt: [1], seed: 1, maxTokens: 1e6 - 1, signal: controller.signal, onToken };
  const samples = await Promise.all(Array.from({ length: 20 }, () => model.sample(request)));
  expect(samples.map(({ stopReason }) => stopReason)).toEqual(Array(20).fill('aborted'));
  expect(samples[0].tokens.length).toBeGreaterThan(0);
});

test("one request's mistake, or its callback's, does not touch another", async () => {
  const model = await runtimeOf().open({ base });
  const request = { prompt: [1], seed: 1, maxTokens: 5 };
  const onToken = () => {
    throw new Error('my own bug');
  };
  const [bad, thrown, good] = await Promise.allSettled(
    [{ ...request, prompt: [1, 67] }, { ...request, onToken }, request].map((each) => model.sample(each)),
  );
  expect(InputError.is(bad.reason)).toBe(true);
  expect(bad.reason.message).toBe(
    "sample: prompt[1] is 67, but this model's token ids are whole numbers from 0 to 66.",
  );
  expect(thrown.reason.message).toBe('my own bug');
  expect(good.value.tokens).toHaveLength(5);
});

test('closing ends what is under way, and later calls say why they fail', async () => {
  const runtime = runtimeOf();
  const directory = await longModel();
  const [first, second] = [await runtime.open({ base: directory }), await runtime.open({ base: directory })];
  const endless = { prompt: [1], seed: 1, maxTokens: Number.POSITIVE_INFINITY };
  const [ended, cut] = [first.sample(endless), second.sample(endless).catch((error) => error)];
  await first.close();
  expect((await ended).stopReason).toBe('aborted');
  await expect(first.score({ tokens: [1, 2] })).rejects.toThrow('The model is closed.');
  await runtime.close();
  expect((await cut).message).toBe('The runtime is closed.');
  await second.close();
});

test('bad options and a missing optional backend are named', async () => {
  expect(() => createRuntime({ threads: 0 })).toThrow('createRuntime: threads is 0');
  await expect(runtimeOf().open({ base, train: 'lora' })).rejects.toThrow("give 'full' or { lora: { rank } }");
  await expect(runtimeOf({ backend: 'tensorflow' }).open({ base })).rejects.toThrow('needs @tensorflow/tfjs-node-gpu');
});
