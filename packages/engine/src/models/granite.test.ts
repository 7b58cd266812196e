import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ModelFolder } from '../storage/model-folder.ts';
import { writeRandomModel } from '../storage/random-model.ts';
import { trainedDraft } from '../testing/drafts.ts';
import { largestGap, localRuntime, randomTokens, scratchDirectory } from '../testing/fixtures.ts';
import { listTensorsWithIntegers, readValues } from '../weights/safetensors.ts';
import { architectureOf } from './registry.ts';

const CONFIG = {
  ...{ model_type: 'granitemoe', vocab_size: 67, hidden_size: 64, intermediate_size: 32, num_hidden_layers: 2 },
  ...{ num_attention_heads: 2, num_local_experts: 4, attention_multiplier: 0.2, initializer_range: 0.15 },
};

test('exports quantised experts as the tensors that transformers reads, with the values of MXFP4', async () => {
  const [base, directory] = [join(scratchDirectory(), 'base'), join(scratchDirectory(), 'export')];
  await writeRandomModel(base, CONFIG, { seed: 0, dtype: 'bf16' });
  const runtime = localRuntime();
  await runtime.export({ base, qat: true, directory });
  const { quantizationConfig, tensors } = new ModelFolder(directory);
  expect(quantizationConfig).toBeUndefined();
  expect(tensors.get('model.layers.0.block_sparse_moe.input_linear.weight').shape).toEqual([4, 64, 64]);

  const scoreOf = async (options) => (await runtime.open(options)).score({ tokens: randomTokens(1, 30) });
  const quantized = await scoreOf({ base, qat: true });
  expect(largestGap(await scoreOf({ base }), quantized)).toBeGreaterThan(0.01);
  expect(largestGap(await scoreOf({ base: directory }), quantized)).toBeLessThan(1e-4);
  expect(await scoreOf({ base: directory, qat: true })).toEqual(quantized);
});

test("starts a draft head with logits of the target's size", async () => {
  const base = join(scratchDirectory(), 'base');
  await writeRandomModel(base, { ...CONFIG, logits_scaling: 8 }, { seed: 0, dtype: 'bf16' });
  const draft = await trainedDraft(localRuntime(), { base, vocabulary: [7, 2, 5] }, 0);
  const gains = listTensorsWithIntegers(join(draft, 'model.safetensors')).find(({ name }) => name === 'norm.weight');
  const own = readValues(new ModelFolder(base).tensors.get('model.norm.weight'));
  expect(readValues(gains)).toEqual(own.map((gain) => gain / 8));
});

test.each([
  [{ attention_bias: true }, 'a bias in Granite is not supported'],
  [{ num_experts_per_tok: 5 }, 'a token is to go to 5 experts, but there are 4'],
  [{ logits_scaling: 0 }, 'logits_scaling'],
])('refuses %j', (settings, message) => {
  expect(() => architectureOf({ ...CONFIG, ...settings }, 'config.json')).toThrow(message);
});
