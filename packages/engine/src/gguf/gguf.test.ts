/** `npm run test:llama-cpp` has llama.cpp run such files. Here Hugging Face's reader opens them. */
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { GGMLQuantizationType, gguf } from '@huggingface/gguf';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { widen } from '../dtypes.ts';
import { listTensors, readValues } from '../weights/safetensors.ts';
import { toF16, toQ8 } from './encodings.ts';
import { writeGguf } from './write.ts';

const BYTES = { pre_tokenizer: { type: 'ByteLevel' }, model: { vocab: { a: 0, b: 1, ab: 2 }, merges: [['a', 'b']] } };
const fromHalves = (halves) => widen(Uint16Array.from(halves).buffer, 'F16');

function convert(family, tokenizer = BYTES) {
  const model = mkdtempSync(join(tmpdir(), 'temperkit-gguf-'));
  onTestFinished(() => rmSync(model, { recursive: true }));
  cpSync(fileURLToPath(new URL(`../../fixtures/${family}`, import.meta.url)), model, { recursive: true });
  const added_tokens = [{ id: 3, content: '<end>', special: true }];
  writeFileSync(join(model, 'tokenizer.json'), JSON.stringify({ ...tokenizer, added_tokens }));
  const directory = join(model, 'out');
  const write = () => writeGguf({ model, directory, dtype: 'q8_0', chatTemplate: 'é', stopTokens: [3] });
  return { model, directory, write };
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
  ['kimi-linear', BYTES, 'this model is a kimi_linear'],
  ['qwen3-moe', BYTES, 'a mixture with dense layers'],
  ['llama', { ...BYTES, pre_tokenizer: { type: 'Metaspace' } }, 'this is none of them'],
])('what llama.cpp would get wrong is refused: %s', (family, tokenizer, message) => {
  const { directory, write } = convert(family, tokenizer);
  expect(write).toThrow(message);
  expect(existsSync(directory)).toBe(false);
});

test('the license lies beside the file', () => {
  const { model, directory, write } = convert('qwen3');
  writeFileSync(join(model, 'LICENSE.txt'), 'terms');
  write();
  expect(readFileSync(join(directory, 'LICENSE.txt'), 'utf8')).toBe('terms');
});
