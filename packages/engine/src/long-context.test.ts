import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRandom, randomInt } from '@temperkit/core';
import { expect, onTestFinished, test } from 'vitest';
import { createRuntime, writeRandomModel } from './index.ts';

const LENGTH = 32_768;

test('at 32,768 tokens the sampler and the trainer agree bit for bit, and a step learns', async () => {
  const [base, runtime, random] = [mkdtempSync(join(tmpdir(), 'temperkit-long-')), createRuntime(), createRandom(0)];
  onTestFinished(() => runtime.close().then(() => rmSync(base, { recursive: true })));
  const shape = {
    vocab_size: 16,
    hidden_size: 32,
    intermediate_size: 32,
    num_hidden_layers: 2,
    num_attention_heads: 1,
  };
  await writeRandomModel(base, { model_type: 'llama', max_position_embeddings: LENGTH, ...shape }, { seed: 0 });
  const model = await runtime.open({ base, train: 'full' });
  const prompt = Array.from({ length: LENGTH - 2 }, () => randomInt(random, 0, 15));
  const sample = await model.sample({ prompt, maxTokens: 9, seed: 0 });
  expect(sample.stopReason).toBe('context');

  const tokens = [...prompt, ...sample.tokens];
  const mask = tokens.map((_, i) => Number(i >= prompt.length));
  const row = { tokens, mask, temperature: 1, objective: { kind: 'weights', weights: [1, 1] } };
  const [{ logprobs }] = await model.learner.accumulate([row]);
  expect([...logprobs]).toEqual(sample.logprobs);
  await model.learner.step({ learningRate: 1e-3 });
  const [first, second] = await model.score({ tokens, positions: [LENGTH - 2, LENGTH - 1] });
  expect(first + second).toBeGreaterThan(logprobs[0] + logprobs[1]);
});
