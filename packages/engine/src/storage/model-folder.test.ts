import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRandom, InputError, randomInt } from '@temperkit/core';
import { expect, test } from 'vitest';
import { fixture, largestGap, localRuntime, scratchDirectory } from '../testing/fixtures.ts';
import { listTensors, readValues, writeTensors } from '../weights/safetensors.ts';
import { ModelFolder } from './model-folder.ts';

function copyOf(name, config = {}) {
  const directory = scratchDirectory();
  cpSync(fixture(name), directory, { recursive: true });
  const file = join(directory, 'config.json');
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), ...config }));
  return directory;
}

/** Rewrites the weights of a copy. `change` edits a map from names to shapes and values. */
function withTensors(change) {
  const directory = copyOf('llama');
  const file = join(directory, 'model.safetensors');
  const tensors = new Map(
    listTensors(file).map((tensor) => [tensor.name, { shape: tensor.shape, values: readValues(tensor) }]),
  );
  change(tensors);
  rmSync(file);
  writeTensors(
    file,
    [...tensors].map(([name, { shape, values }]) => ({ name, shape, dtype: 'F32', pieces: () => [values] })),
  );
  return directory;
}

async function refusal(base) {
  const error = await localRuntime()
    .open({ base })
    .catch((thrown) => thrown);
  expect(InputError.is(error), String(error)).toBe(true);
  return error.message;
}

test.each([
  [{ model_type: 'mamba' }, 'model_type "mamba" is not supported. The engine runs llama, qwen2, qwen3'],
  [{ architectures: ['LlamaForSequenceClassification'] }, 'architectures.0 is "LlamaForSequenceClassification"'],
  [{ hidden_act: 'gelu' }, 'hidden_act is "gelu"'],
  [{ use_sliding_window: true }, 'use_sliding_window is true'],
  [{ sliding_window: 16 }, 'sliding_window is 16'],
  [{ layer_types: ['full_attention', 'sliding_attention'] }, 'layer_types.1 is "sliding_attention"'],
  [{ partial_rotary_factor: 0.5 }, 'partial_rotary_factor is 0.5'],
  [{ rope_interleaved: true }, 'rope_interleaved is true'],
  [{ rope_scaling: { rope_type: 'dynamic', factor: 2 } }, 'rope_scaling: rope_type is "dynamic"'],
  [{ rope_scaling: { type: 'yarn', factor: 2, mscale: 3 } }, 'rope_scaling: Unrecognized key: "mscale"'],
  [{ quantization_config: { quant_method: 'gptq' } }, 'quantization_config is {"quant_method":"gptq"}'],
  [{ auto_map: { AutoModel: 'custom.Model' } }, 'auto_map'],
  [{ num_key_value_heads: 5 }, 'no multiple of num_key_value_heads (5)'],
  [{ hidden_size: undefined }, 'hidden_size is missing'],
])('config.json with %j is refused by name', async (config, message) => {
  const base = copyOf('llama', config);
  expect(await refusal(base)).toContain(`${join(base, 'config.json')}: `);
  expect(await refusal(base)).toContain(message);
});

test.each([
  [{ num_hidden_layers: 3 }, 'tensor "model.layers.2.input_layernorm.weight" is missing'],
  [{ num_hidden_layers: 1 }, 'has no place in the llama model'],
  [{ intermediate_size: 44 }, 'has shape [43,36], but the config asks for [44,36]'],
  [{ tie_word_embeddings: false }, 'tensor "lm_head.weight" is missing'],
])('weights that do not fit %j are refused by tensor', async (config, message) => {
  expect(await refusal(copyOf('llama', config))).toContain(message);
});

test('a tied head may be stored too, but only if it equals the embedding', async () => {
  const withHead = (offset) =>
    withTensors((tensors) => {
      const { shape, values } = tensors.get('model.embed_tokens.weight');
      tensors.set('lm_head.weight', { shape, values: values.map((value) => value + offset) });
    });
  expect(new ModelFolder(withHead(0)).architecture.name).toBe('llama');
  expect(await refusal(withHead(1))).toContain('Set tie_word_embeddings to false');
});

test('a tied model may store its one table as the head', async () => {
  const base = withTensors((tensors) => {
    tensors.set('lm_head.weight', tensors.get('model.embed_tokens.weight'));
    tensors.delete('model.embed_tokens.weight');
  });
  const scoreOf = async (folder) => (await localRuntime().open({ base: folder })).score({ tokens: [1, 2, 3] });
  expect(largestGap(await scoreOf(base), await scoreOf(fixture('llama')))).toBeLessThan(1e-5);
});

test('YaRN lengthens the context even if max_position_embeddings was left alone', () => {
  expect(new ModelFolder(copyOf('qwen2', { max_position_embeddings: 32 })).architecture.contextLength).toBe(128);
});

test('a non-finite weight, a cut-off file and a Git LFS pointer are named', async () => {
  const poisoned = withTensors((tensors) => tensors.get('model.norm.weight').values.fill(Number.NaN, 7, 8));
  expect(await refusal(poisoned)).toContain('tensor "model.norm.weight" holds NaN at index 7');
  const base = copyOf('llama');
  truncateSync(join(base, 'model.safetensors'), 9000);
  expect(await refusal(base)).toMatch(
    /model.safetensors: tensor ".+" ends at byte \d+, but the file is cut off at 9000/,
  );
  writeFileSync(join(base, 'model.safetensors'), 'version https://git-lfs.github.com/spec/v1\n');
  expect(await refusal(base)).toContain('git lfs pull');
});

test('a shard outside the folder is refused', async () => {
  const base = copyOf('llama3');
  writeFileSync(join(base, 'model.safetensors.index.json'), '{"weight_map": {"x": "../elsewhere.safetensors"}}');
  expect(await refusal(base)).toContain('a shard must lie beside its index');
});

test('the fingerprint follows contents, not place, and a byte-order mark in the config is fine', () => {
  const [a, b] = [copyOf('llama'), copyOf('llama')];
  expect(new ModelFolder(a).fingerprint).toBe(new ModelFolder(b).fingerprint);
  writeFileSync(join(b, 'config.json'), `\uFEFF${readFileSync(join(b, 'config.json'))}`);
  expect(new ModelFolder(a).fingerprint).not.toBe(new ModelFolder(b).fingerprint);
});

test('a header damaged at random is read or refused, never anything else', () => {
  const file = join(copyOf('llama'), 'model.safetensors');
  const original = readFileSync(file);
  const headerEnd = 8 + original.readUInt32LE(0);
  const random = createRandom(1);
  let refused = 0;
  for (let round = 0; round < 400; round++) {
    const bytes = Buffer.from(original);
    const characters = round % 2 ? '0123456789' : '-.e"[]{},:\0\xff';
    bytes[randomInt(random, 0, round % 10 ? headerEnd : 7)] = characters.charCodeAt(
      randomInt(random, 0, characters.length - 1),
    );
    writeFileSync(file, bytes);
    try {
      for (const tensor of listTensors(file)) readValues(tensor);
    } catch (error) {
      expect(InputError.is(error), String(error)).toBe(true);
      refused++;
    }
  }
  expect(refused).toBeGreaterThan(100);
});
