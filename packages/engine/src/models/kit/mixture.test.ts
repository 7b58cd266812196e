import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import { expect, test } from 'vitest';
import { ModelFolder } from '../../storage/model-folder.ts';
import {
  fixture,
  largestGap,
  localRuntime,
  openTrainable,
  randomTokens,
  relativeGap,
  rowOf,
  scratchDirectory,
  slotOf,
} from '../../testing/fixtures.ts';
import { activeSizeOf } from '../architecture.ts';

const LORA = { lora: { rank: 3 } };
const tokens = randomTokens(1, 30);

function edited(name, changes) {
  const directory = scratchDirectory();
  cpSync(fixture(name), directory, { recursive: true });
  const file = join(directory, 'config.json');
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), ...changes }));
  return directory;
}

test("experts' adapters are sampled bit for bit, and merge into an export with a tensor for each expert", async () => {
  const [base, runtime] = [fixture('qwen3-moe-fused'), localRuntime()];
  const { model, learner } = await openTrainable({ base, train: LORA }, runtime);
  const before = await model.score({ tokens });
  for (let step = 0; step < 3; step++) {
    await learner.accumulate([rowOf(tokens)]);
    await learner.step({ learningRate: 0.02 });
  }
  const after = await model.score({ tokens });
  expect(largestGap(after, before)).toBeGreaterThan(1);

  const sample = await model.sample({ prompt: [1], maxTokens: 20, seed: 0 });
  expect([...(await model.score({ tokens: [1, ...sample.tokens] }))]).toEqual([...sample.logprobs]);

  const directory = scratchDirectory();
  const checkpoint = await learner.save({ directory: join(scratchDirectory(), 'saved') });
  await runtime.export({ base, checkpoint, directory });
  expect(largestGap(await (await runtime.open({ base: directory })).score({ tokens }), after)).toBeLessThan(1e-4);
  expect(readFileSync(join(directory, 'model.safetensors'), 'latin1')).toContain(
    'layers.1.mlp.experts.4.up_proj.weight',
  );
});

test("their gradients match the reference's, also when blocks are recomputed", async () => {
  const gradientsOf = async (options) => {
    const { model, learner } = await openTrainable(
      { base: fixture('qwen3-moe-fused'), train: LORA },
      localRuntime(options),
    );
    // A new adapter's `up` is zero, which would hide the gradient of its `down`.
    for (const { weight } of model.weights.trainable.parameters) {
      weight.write(
        'master',
        0,
        new Float32Array(weight.rows * weight.columns).map((_, i) => Math.sin(i) / 9),
      );
    }
    await learner.accumulate([rowOf(tokens)]);
    return slotOf(model, 'gradient');
  };
  const [actual, expected] = [await gradientsOf({ activationBytes: 1 }), await gradientsOf({ backend: 'wasm' })];
  expect([...expected.keys()].filter((name) => name.includes('.experts.'))).toHaveLength(4);
  for (const [name, values] of expected) expect(relativeGap(actual.get(name), values), name).toBeLessThan(1e-4);
});

test('a token reads only its own experts', () => {
  const { parameters } = new ModelFolder(fixture('qwen3-moe')).architecture;
  const stacks = parameters.filter(({ experts }) => experts);
  expect(stacks.reduce((sum, spec) => sum + activeSizeOf(spec), 0)).toBe(2 * 3 * (3 * 11 * 36));
});

test.each([
  ['qwen3-moe', { num_experts_per_tok: 7 }, 'num_experts_per_tok: a token is to go to 7 experts, but there are 6'],
  ['qwen3-moe', { num_local_experts: 4 }, 'num_experts is 6, but num_local_experts is 4'],
  ['qwen3-moe', { num_experts: 7 }, '"model.layers.0.mlp.gate.weight" has shape [6,36]'],
  ['qwen3-moe', { mlp_only_layers: [] }, '"model.layers.1.mlp.gate.weight" is missing'],
  ['qwen3-moe', { decoder_sparse_step: 0 }, 'decoder_sparse_step'],
  ['qwen3-moe-fused', { moe_intermediate_size: 20 }, 'has shape [5,36,19], but the config asks for [5,36,20]'],
])('%s with %j is refused', (name, changes, message) => {
  const directory = edited(name, changes);
  expect(() => new ModelFolder(directory)).toThrow(InputError);
  expect(() => new ModelFolder(directory)).toThrow(message);
});
