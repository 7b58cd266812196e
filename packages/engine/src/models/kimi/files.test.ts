import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ModelFolder } from '../../storage/model-folder.ts';
import { writeRandomModel } from '../../storage/random-model.ts';
import { localRuntime, randomTokens, scratchDirectory, VOCABULARY } from '../../testing/fixtures.ts';
import { k3Config, TINY_K3, tinyK3 } from '../../testing/k3.ts';
import { listTensors, readValues, writeTensors } from '../../weights/safetensors.ts';
import { sizeOf } from '../architecture.ts';
import { architectureOf } from '../registry.ts';

const LAYER = 'language_model.model.layers.0.';
const RATES = `${LAYER}self_attn.A_log`;
const tokens = randomTokens(1, 12);
const linear = (changes) => ({ linear_attn_config: { ...TINY_K3.linear_attn_config, ...changes } });

function tensorsIn(directory) {
  const stored = listTensors(join(directory, 'model.safetensors'));
  return Object.fromEntries(stored.map((tensor) => [tensor.name, { ...tensor, values: readValues(tensor) }]));
}

/** The small model, with some tensors replaced or added. */
function withTensors(change) {
  const directory = tinyK3();
  const tensors = tensorsIn(directory);
  const all = Object.entries({ ...tensors, ...change(tensors) });
  rmSync(join(directory, 'model.safetensors'));
  writeTensors(
    join(directory, 'model.safetensors'),
    all.map(([name, { dtype = 'F32', values, shape = [values.length] }]) => ({
      name,
      dtype,
      shape,
      pieces: () => [values],
    })),
  );
  return directory;
}

test('the published sizes make a model of 2.8 trillion parameters, tapped after blocks 1, 4 and 8', () => {
  const layers = Array.from({ length: 93 }, (_, index) => index + 1);
  const isFull = (layer) => layer % 4 === 0 || layer === 93;
  const lists = { kda_layers: layers.filter((layer) => !isFull(layer)), full_attn_layers: layers.filter(isFull) };
  const config = k3Config({
    ...{ hidden_size: 7168, num_hidden_layers: 93, vocab_size: 163_840, intermediate_size: 33_792 },
    ...linear({ ...lists, num_heads: 96, head_dim: 128 }),
    ...{ num_attention_heads: 96, q_lora_rank: 1536, kv_lora_rank: 512, attn_res_block_size: 12 },
    ...{ qk_nope_head_dim: 128, qk_rope_head_dim: 64, v_head_dim: 128, num_experts: 896, num_experts_per_token: 16 },
    ...{ moe_intermediate_size: 3072, routed_expert_hidden_size: 3584 },
  });
  const { parameters, featureLayers } = architectureOf({ ...config, auto_map: {}, vision_config: {} }, 'K3');
  expect(parameters.reduce((sum, spec) => sum + sizeOf(spec), 0) / 1e12).toBeCloseTo(2.8, 1);
  expect(parameters.find(({ name }) => name === RATES).parts).toMatchObject([{ rows: 96, shape: [128] }]);
  expect(featureLayers).toEqual([11, 47, 92]);
});

test.each([
  [{ hidden_act: 'gelu' }, 'hidden_act is "gelu": only "silu" and "situ"'],
  [{ activation_situ_beta: null }, 'activation_situ_beta is missing, and hidden_act is "situ"'],
  [{ mla_use_nope: false }, 'mla_use_nope is false: rotating'],
  [{ attention_bias: true }, 'attention_bias is true'],
  [{ num_key_value_heads: 1 }, 'num_key_value_heads is 1, but must equal num_attention_heads (2)'],
  [{ kv_lora_rank: undefined }, 'kv_lora_rank is missing'],
  [{ attn_res_block_size: 0 }, 'attn_res_block_size is 0'],
  [{ num_nextn_predict_layers: 2 }, 'num_nextn_predict_layers is 2'],
  [{ mtp_loss_scaling_factor: 0.3 }, 'mtp_loss_scaling_factor is 0.3, but num_nextn_predict_layers is not 1'],
  [{ moe_router_activation_func: 'softmax' }, 'moe_router_activation_func is "softmax"'],
  [{ moe_layer_freq: 2 }, 'moe_layer_freq is 2'],
  [{ num_experts: null }, 'num_experts is missing, and some layers have experts'],
  [{ num_experts_per_token: 5 }, 'num_experts, num_experts_per_token, num_expert_group and topk_group: a token'],
  [{ layer_types: ['full_attention'] }, 'layer_types has 1 entries for 5 layers'],
  [linear({ gate_lower_bound: 5 }), 'linear_attn_config.gate_lower_bound is 5'],
  [linear({ head_dim: undefined }), 'linear_attn_config.head_dim is missing'],
  [linear({ kda_layers: [0, 1, 3] }), 'linear_attn_config.kda_layers.0 is 0: layers are counted from 1'],
  [linear({ kda_layers: [1, 2] }), 'linear_attn_config.kda_layers and full_attn_layers leave out layer 4'],
  [linear({ kda_layers: [1, 2, 3, 4] }), 'linear_attn_config.kda_layers and full_attn_layers name layer 3 twice'],
  [linear({ kda_layers: [1, 2, 4, 6] }), 'linear_attn_config.kda_layers and full_attn_layers name layer 6.'],
])('%j is refused by its key', (changes, message) => {
  expect(() => architectureOf(k3Config(changes), 'config.json')).toThrow(`config.json: text_config.${message}`);
});

test('an untrained model starts as K3 does', async () => {
  const directory = scratchDirectory();
  await writeRandomModel(directory, k3Config({ initializer_range: 0.1 }), { seed: 1, dtype: 'bf16' });
  const tensors = tensorsIn(directory);
  const valuesOf = (name) => [...tensors[LAYER + name].values];
  expect(tensors[RATES]).toMatchObject({ shape: [10], values: new Float32Array(10) });
  expect(tensors[`${LAYER}mlp_res_proj.weight`]).toMatchObject({ shape: [1, 32], values: new Float32Array(32) });
  expect(tensors[`${LAYER}self_attn.k_conv1d.weight`].shape).toEqual([30, 1, 4]);
  expect(new Set(valuesOf('mlp_res_norm.weight'))).toEqual(new Set([1]));
  const exponents = valuesOf('self_attn.dt_bias').map((bias) => Math.log10(Math.log1p(Math.exp(bias))));
  expect(new Set(exponents.map(Math.floor))).toEqual(new Set([-3, -2]));
  expect(Math.hypot(...valuesOf('mlp.up_proj.weight')) / 32).toBeCloseTo(0.1, 2);
  expect(new ModelFolder(directory).config.torch_dtype).toBe('bfloat16');
});

test('A_log has a value for each head, and any number of zeros after them', async () => {
  const score = async (base) => (await localRuntime().open({ base })).score({ tokens });
  const withRates = (tail, heads = 3) =>
    withTensors((all) => ({ [RATES]: { values: Float32Array.of(...all[RATES].values.slice(0, heads), ...tail) } }));
  const expected = await score(tinyK3());
  for (const zeros of [0, 125]) expect(await score(withRates(Array(zeros).fill(0)))).toEqual(expected);
  expect(() => new ModelFolder(withRates([0, 0.5]))).toThrow('A_log" has shape [5], but the config asks for 3 values');
  expect(() => new ModelFolder(withRates([], 2))).toThrow('A_log" has shape [2]');
});

test('vision tensors are not run, and come unchanged through new tokens and an export', async () => {
  const vision = {
    'vision_tower.patch_embed.proj.weight': { dtype: 'BF16', shape: [2, 1, 2], values: Float32Array.of(1, 2, 3, 4) },
    'mm_projector.proj.0.weight': { dtype: 'F32', shape: [1], values: Float32Array.of(0.1) },
  };
  const [runtime, scratch] = [localRuntime(), scratchDirectory()];
  const [grown, exported] = [join(scratch, 'grown'), join(scratch, 'exported')];
  await runtime.addTokens({
    base: withTensors(() => vision),
    directory: grown,
    tokens: [{ id: VOCABULARY, like: [] }],
  });
  await runtime.export({ base: grown, directory: exported });
  expect(tensorsIn(exported)).toMatchObject(vision);
  expect(new ModelFolder(exported).architecture.vocabularySize).toBe(VOCABULARY + 1);
  expect(() => new ModelFolder(withTensors(() => ({ 'audio.weight': { values: Float32Array.of(1) } })))).toThrow(
    'has no place in the kimi_k3 model',
  );
});

test('quantization_config may lie in text_config', async () => {
  const [runtime, directory] = [localRuntime(), join(scratchDirectory(), 'packed')];
  await runtime.export({ base: tinyK3(), directory, qat: { activations: true } });
  const expected = await (await runtime.open({ base: directory })).score({ tokens });
  const file = join(directory, 'config.json');
  const { quantization_config, ...config } = JSON.parse(readFileSync(file, 'utf8'));
  writeFileSync(file, JSON.stringify({ ...config, text_config: { ...config.text_config, quantization_config } }));
  expect(await (await localRuntime().open({ base: directory })).score({ tokens })).toEqual(expected);
});
