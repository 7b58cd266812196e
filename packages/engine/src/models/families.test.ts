import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ModelFolder } from '../storage/model-folder.ts';
import {
  expectedOf,
  FAMILIES,
  fixture,
  largestGap,
  localRuntime,
  openTrainable,
  randomTokens,
  relativeGap,
  rowOf,
  scratchDirectory,
  slotOf,
} from '../testing/fixtures.ts';
import { expectedGradients } from '../testing/gradients.ts';
import { listTensors } from '../weights/safetensors.ts';
import { architectureOf } from './registry.ts';

describe.each(['native', 'wasm'] as const)('on %s, against transformers', (backend) => {
  test.each([...FAMILIES, 'phi4-long'])('%s gives the same log-probabilities', async (name) => {
    const { tokens, logprobs } = expectedOf(name);
    const model = await localRuntime({ backend }).open({ base: fixture(name) });
    expect(largestGap(await model.score({ tokens }), logprobs)).toBeLessThan(1e-4);
  });

  test.each([...FAMILIES, 'phi4-long'])('%s gives the same gradient for every tensor', async (name) => {
    const { tokens } = expectedOf(name);
    const { model, learner } = await openTrainable({ base: fixture(name) }, localRuntime({ backend }));
    await learner.accumulate([rowOf(tokens)]);
    const sums = slotOf(model, 'gradient');
    const specs = model.weights.trainable.parameters.map(({ spec }) => spec);
    const expected = expectedGradients(name, specs);
    expect(specs.flatMap((spec) => spec.parts).length).toBe(expected.tensors.size);
    for (const spec of specs) {
      const mean = sums.get(spec.name).map((sum) => sum / (tokens.length - 1));
      expect(relativeGap(mean, expected.read(spec)), spec.name).toBeLessThan(1e-4);
    }
  });
});

describe.each([...FAMILIES, 'phi4-long', 'kimi-linear'])('%s', (name) => {
  const shared = randomTokens(1, 19);
  const requests = [0, 0, 3, 21].map((more, seed) => ({
    prompt: [...shared, ...randomTokens(2, more)],
    seed,
    maxTokens: 30,
  }));

  /** Stops after 4 tokens, and goes on from a cache that has been to the host's memory. */
  async function sampleWithPause(model, request) {
    const [controller, seen] = [new AbortController(), []];
    const onToken = (token) => seen.push(token) === 4 && controller.abort();
    const first = await model.sample({ ...request, signal: controller.signal, onToken });
    expect(first.stopReason).toBe('aborted');
    await model.sample({ prompt: randomTokens(9, 100), seed: 0, maxTokens: 2 });
    const rest = await model.sample({ ...request, prompt: [...request.prompt, ...first.tokens], maxTokens: 26 });
    return { tokens: [...first.tokens, ...rest.tokens], logprobs: [...first.logprobs, ...rest.logprobs] };
  }

  test.each(['full', { lora: { rank: 3 } }])(
    'with %j samples the bits that it trains, through a pause and a shared prefix',
    async (train) => {
      const cacheBytes = 4 * 100 * new ModelFolder(fixture(name)).architecture.cacheFloats;
      const { model, learner } = await openTrainable(
        { base: fixture(name), train },
        localRuntime({ cacheBytes, hostCacheBytes: 1e8 }),
      );
      await learner.accumulate([rowOf(shared)]);
      await learner.step({ learningRate: 1e-2 });
      const samples = await Promise.all(requests.map((request) => model.sample(request)));
      expect(model.status().reusedTokens).toBeGreaterThanOrEqual(16);
      for (const [i, request] of requests.entries())
        expect(samples[i]).toMatchObject(await sampleWithPause(model, request));
      expect(model.status().hostTokens).toBeGreaterThan(0);

      const rows = samples.map(({ tokens, logprobs }, i) => ({
        ...rowOf([...requests[i].prompt, ...tokens], requests[i].prompt.length),
        objective: {
          kind: 'policy',
          samplerLogprobs: logprobs,
          advantages: tokens.map(() => 1),
          ratioBounds: [0.5, 2],
          logRatioPenalty: 0,
        },
      }));
      const trained = await learner.accumulate(rows);
      expect(trained.map(({ logprobs }) => [...logprobs])).toEqual(samples.map(({ logprobs }) => logprobs));
    },
  );
});

const configOf = (directory) => JSON.parse(readFileSync(join(directory, 'config.json'), 'utf8'));

test.each([
  ['granite4', { layer_types: ['attention', 'mamba'] }, 'layer_types.1 is "mamba": Mamba layers are not supported'],
  ['granite4', { layer_types: undefined }, 'layer_types is missing'],
  ['granite4', { layer_types: ['attention'] }, 'layer_types has 1 entries for 2 layers'],
  ['gemma3-text', { final_logit_softcapping: 30 }, 'final_logit_softcapping is 30'],
  ['gemma3-text', { use_bidirectional_attention: true }, 'use_bidirectional_attention is true'],
  ['gemma3-text', { hidden_activation: 'gelu' }, 'hidden_activation is "gelu"'],
  ['gemma3', { text_config: { attn_logit_softcapping: 50 } }, 'text_config: attn_logit_softcapping is 50'],
  ['gemma3', { architectures: ['Gemma3ForSequenceClassification'] }, 'only causal language models'],
  ['qwen3.5-text', { linear_value_head_dim: 20 }, 'linear_value_head_dim is 20'],
  ['qwen3.5-text', { linear_num_value_heads: 3 }, 'linear_num_value_heads (3) is no multiple'],
  ['qwen3.5', { model_type: 'qwen3_5_moe' }, 'model_type "qwen3_5_moe" is not supported'],
  ['lfm2', { conv_bias: true }, 'conv_bias is true'],
  ['smollm3', { use_sliding_window: true }, 'use_sliding_window is true'],
  ['smollm3', { no_rope_layers: [1] }, 'no_rope_layers has 1 entries for 2 layers'],
  ['mistral', { rope_parameters: { partial_rotary_factor: 0.5 } }, 'partial_rotary_factor is 0.5'],
  ['mistral', { model_type: 'constructor' }, 'model_type "constructor" is not supported'],
  ['phi4', { partial_rotary_factor: 1 }, 'rope_scaling.short_factor has 3 values for 6 pairs'],
  ['phi4', { partial_rotary_factor: 0.25 }, 'rotates 3 features'],
])('%s with %j is refused from its config alone', (name, settings, message) => {
  expect(() => architectureOf({ ...configOf(fixture(name)), ...settings }, 'config.json')).toThrow(message);
});

test('an export keeps lists of floats as floats, and names no Python file that it lacks', async () => {
  const [base, directory] = [join(scratchDirectory(), 'base'), join(scratchDirectory(), 'export')];
  cpSync(fixture('phi4'), base, { recursive: true });
  const text = readFileSync(join(base, 'config.json'), 'utf8');
  writeFileSync(
    join(base, 'config.json'),
    text.replace('{', '{"auto_map": {"AutoConfig": "phi3.Config"}, "ids": [1, 2],'),
  );
  await localRuntime().export({ base, directory });
  const exported = readFileSync(join(directory, 'config.json'), 'utf8').replace(/\s/g, '');
  for (const kept of ['"long_factor":[1.5,3.0,7.0]', '"rope_theta":100.0', '"ids":[1,2]'])
    expect(exported).toContain(kept);
  expect(exported).not.toContain('auto_map');
});

test.each(['gemma3', 'qwen3.5'])("an export of %s keeps its tower and its processor's settings", async (name) => {
  const [base, directory] = [join(scratchDirectory(), 'base'), join(scratchDirectory(), 'export')];
  cpSync(fixture(name), base, { recursive: true });
  writeFileSync(join(base, 'preprocessor_config.json'), '{"size": 2}');
  await localRuntime().export({ base, directory });
  const namesIn = (folder) =>
    listTensors(join(folder, 'model.safetensors'))
      .map((tensor) => tensor.name)
      .sort();
  expect(namesIn(directory)).toEqual(namesIn(base));
  expect(namesIn(directory).join()).toMatch(/vision_tower|visual/);
  expect(readFileSync(join(directory, 'preprocessor_config.json'), 'utf8')).toBe('{"size": 2}');
});
