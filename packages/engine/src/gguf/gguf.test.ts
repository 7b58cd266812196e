/** `npm run test:llama-cpp` has llama.cpp run such files. Here Hugging Face's reader opens them. */
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { GGMLQuantizationType, gguf } from '@huggingface/gguf';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { widen } from '../dtypes.ts';
import { listTensors, readValues, writeTensors } from '../weights/safetensors.ts';
import { toF16, toQ8 } from './encodings.ts';
import { writeGguf } from './write.ts';

const BYTES = { pre_tokenizer: { type: 'ByteLevel' }, model: { vocab: { a: 0, b: 1, ab: 2 }, merges: [['a', 'b']] } };
const fromHalves = (halves) => widen(Uint16Array.from(halves).buffer, 'F16');

const PIECES = {
  normalizer: { type: 'Sequence', normalizers: [{ type: 'Prepend' }, { type: 'Replace' }] },
  model: { byte_fallback: true, vocab: { '<0x0A>': 0, '▁a': 1, ab: 2 }, merges: ['a b', '▁ a'] },
};

function convert(family, tokenizer = BYTES, settings = {}) {
  const model = mkdtempSync(join(tmpdir(), 'temperkit-gguf-'));
  onTestFinished(() => rmSync(model, { recursive: true }));
  cpSync(fileURLToPath(new URL(`../../fixtures/${family}`, import.meta.url)), model, { recursive: true });
  const config = join(model, 'config.json');
  writeFileSync(config, JSON.stringify({ ...JSON.parse(readFileSync(config, 'utf8')), ...settings }));
  const added_tokens = [{ id: 3, content: '<end>', special: true }];
  writeFileSync(join(model, 'tokenizer.json'), JSON.stringify({ ...tokenizer, added_tokens }));
  const directory = join(model, 'out');
  const write = () => writeGguf({ model, directory, dtype: 'q8_0', chatTemplate: 'é', stopTokens: [3] });
  const read = () => {
    write();
    return gguf(join(directory, 'model.gguf'), { allowLocalFile: true });
  };
  return { model, directory, write, read };
}

test('every finite half comes back, and a tie goes to the even neighbour', () => {
  const all = Array.from({ length: 0x7c00 }, (_, half) => half);
  const values = fromHalves(all);
  expect([...toF16(values, '')]).toEqual(all);
  const ties = values.slice(1).map((value, i) => -(value + values[i]) / 2);
  expect([...toF16(ties, '')]).toEqual(all.slice(0, -1).map((half) => 0x8000 | (half + (half % 2))));
  expect(() => toF16(Float32Array.of(65_520), 'big')).toThrow('"big" needs 65520');
});

test('Q8_0 is within half a step, and what its f16 scale loses', () => {
  const block = fc.float32Array({ minLength: 32, maxLength: 32, min: -100, max: 100, noNaN: true });
  const holds = (values) => {
    const bytes = toQ8(values, '');
    const [scale] = fromHalves(new Uint16Array(bytes.buffer, 0, 1));
    return values.every((value, i) => Math.abs(value - scale * bytes[2 + i]) <= 0.57 * scale + 1e-5);
  };
  fc.assert(fc.property(block, holds), { seed: 1 });
});

test('another reader finds the settings, the tokens and the values', async () => {
  const { model, directory, write } = convert('qwen3');
  write();
  const file = join(directory, 'model.gguf');
  const { metadata, tensorInfos, tensorDataOffset } = await gguf(file, { allowLocalFile: true });
  expect(metadata).toMatchObject({
    'general.architecture': 'qwen3',
    'qwen3.attention.key_length': 10,
    'qwen3.rope.freq_base': 500,
    'tokenizer.ggml.merges': ['a b'],
    'tokenizer.chat_template': 'é',
  });
  expect(metadata['tokenizer.ggml.tokens'].slice(2, 5)).toEqual(['ab', '<end>', '[PAD4]']);
  const { shape, dtype, offset } = tensorInfos.find(({ name }) => name === 'blk.1.ffn_up.weight');
  // Its rows are no whole blocks of 32.
  expect([shape, dtype]).toEqual([[36n, 43n], GGMLQuantizationType.F16]);
  const start = Number(tensorDataOffset + offset);
  const found = widen(Uint8Array.from(readFileSync(file).subarray(start, start + 2 * 36 * 43)).buffer, 'F16');
  const original = listTensors(join(model, 'model.safetensors')).find(({ name }) => name.includes('1.mlp.up_proj'));
  expect(Math.max(...readValues(original).map((value, i) => Math.abs(value - found[i])))).toBeLessThan(1e-3);
});

test.each([
  ['granite4', 'granite', 'blk.0.ffn_gate.weight'],
  ['granite4-moe', 'granitemoe', 'blk.1.ffn_up_shexp.weight'],
  ['lfm2', 'lfm2', 'blk.2.shortconv.conv.weight'],
  ['phi4', 'phi3', 'rope_factors_short.weight'],
  ['qwen3.5-text', 'qwen35', 'blk.2.ssm_a'],
  ['kimi-linear', 'kimi-linear', 'blk.1.attn_k_b.weight'],
])('each tensor of a %s has a name of its own', async (family, architecture, tensor) => {
  const { metadata, tensorInfos } = await convert(family).read();
  const names = tensorInfos.map(({ name }) => name);
  expect(metadata['general.architecture']).toBe(architecture);
  expect(names).toContain(tensor);
  expect([...new Set(names)].filter((name) => !name.includes('undefined'))).toEqual(names);
});

test("each expert's gates and ups come apart with their values", async () => {
  const { model, directory, read } = convert('granite4-moe');
  const { tensorInfos, tensorDataOffset } = await read();
  const start = Number(tensorDataOffset + tensorInfos.find(({ name }) => name === 'blk.0.ffn_up_exps.weight').offset);
  const [experts, each] = [4, 7 * 36];
  const bytes = readFileSync(join(directory, 'model.gguf')).subarray(start, start + 2 * experts * each);
  const fused = listTensors(join(model, 'model.safetensors')).find(({ name }) =>
    name.includes('0.block_sparse_moe.input'),
  );
  const ups = readValues(fused).filter((_, i) => Math.floor(i / each) % 2 === 1);
  expect(new Uint16Array(Uint8Array.from(bytes).buffer)).toEqual(toF16(ups, ''));
});

test.each([
  ['ministral', 'llama', 18],
  ['phi4-long', 'phi3', 24],
])('the context of a %s ends where llama.cpp would differ', async (family, architecture, length) => {
  expect((await convert(family).read()).metadata[`${architecture}.context_length`]).toBe(length);
});

test("SentencePiece's pieces are scored in the order of their merges", async () => {
  const { metadata } = await convert('llama', PIECES).read();
  expect(metadata).toMatchObject({ 'tokenizer.ggml.model': 'llama', 'tokenizer.ggml.add_space_prefix': true });
  expect(metadata['tokenizer.ggml.token_type'].slice(0, 5)).toEqual([6, 1, 1, 3, 5]);
  const [, later, first] = metadata['tokenizer.ggml.scores'];
  expect(first).toBeGreaterThan(later);
});

test.each([
  ['qwen3-moe', BYTES, {}, 'a mixture with dense layers'],
  ['kimi-linear', BYTES, { moe_renormalize: false }, 'a kimi_linear with moe_renormalize false'],
  ['smollm3', BYTES, {}, 'no_rope_layers other than every fourth'],
  ['gemma3-text', BYTES, {}, 'full attention other than in every sixth layer'],
  ['llama', { ...BYTES, pre_tokenizer: { type: 'Metaspace' } }, {}, 'this is none of them'],
  ['llama', { ...BYTES, normalizer: { type: 'Lowercase' } }, {}, 'this is none of them'],
  ['llama', { ...PIECES, pre_tokenizer: { type: 'Digits' } }, {}, 'this is none of them'],
])('what llama.cpp would get wrong is refused: %s', (family, tokenizer, settings, message) => {
  const { directory, write } = convert(family, tokenizer, settings);
  expect(write).toThrow(message);
  expect(existsSync(directory)).toBe(false);
});

test('Kimi K3 is refused by its name', () => {
  const { model, write } = convert('kimi-linear');
  const [config, weights] = [join(model, 'config.json'), join(model, 'model.safetensors')];
  writeFileSync(
    config,
    JSON.stringify({ model_type: 'kimi_k3', text_config: JSON.parse(readFileSync(config, 'utf8')) }),
  );
  const renamed = listTensors(weights).map((tensor) => {
    const values = readValues(tensor);
    return { name: `language_model.${tensor.name}`, dtype: 'F32', shape: tensor.shape, pieces: () => [values] };
  });
  rmSync(weights);
  writeTensors(weights, renamed);
  expect(write).toThrow('this model is a kimi_k3');
});

test('the license lies beside the file', () => {
  const { model, directory, write } = convert('qwen3');
  writeFileSync(join(model, 'LICENSE.txt'), 'terms');
  write();
  expect(readFileSync(join(directory, 'LICENSE.txt'), 'utf8')).toBe('terms');
});
