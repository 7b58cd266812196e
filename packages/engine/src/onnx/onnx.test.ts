/** `npm run test:onnx` has transformers.js run such folders. Here their files are read back. */
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { InputError } from '@temperkit/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ModelFolder } from '../storage/model-folder.ts';
import { fixture, scratchDirectory } from '../testing/fixtures.ts';
import { printingAsPython } from './template.ts';
import { writeOnnx } from './write.ts';

function convert(family, files = {}) {
  const parent = scratchDirectory();
  const [model, directory] = [join(parent, 'model'), join(parent, 'out')];
  cpSync(fixture(family), model, { recursive: true });
  for (const [name, value] of Object.entries(files)) writeFileSync(join(model, name), JSON.stringify(value));
  const write = (options = {}) => writeOnnx({ model, directory, ...options });
  return { parent, model, directory, write, json: (name) => JSON.parse(readFileSync(join(directory, name), 'utf8')) };
}

/** The values of one field of a protobuf message. */
function field(bytes, number) {
  const [reader, values] = [new BinaryReader(bytes), []];
  while (reader.pos < reader.len) {
    const [found, type] = reader.tag();
    const value = type === WireType.Varint ? Number(reader.int64()) : Buffer.from(reader.bytes());
    if (found === number) values.push(value);
  }
  return values;
}

function readGraph(directory, file) {
  const [graph] = field(readFileSync(join(directory, 'onnx', file)), 7);
  const namesIn = (number) => field(graph, number).map((port) => String(field(port, 1)));
  const weights = field(graph, 5).flatMap((tensor) => {
    const place = field(tensor, 13).map((pair) => [String(field(pair, 1)), String(field(pair, 2))]);
    if (place.length === 0) return [];
    const { location, offset, length } = Object.fromEntries(place);
    const bytes = readFileSync(join(directory, 'onnx', location)).subarray(
      Number(offset),
      Number(offset) + Number(length),
    );
    return [[String(field(tensor, 8)), Uint8Array.from(bytes)]];
  });
  return { inputs: namesIn(11), outputs: namesIn(12), weights: new Map(weights) };
}

test('both forms have the files, inputs and outputs that transformers.js looks for', () => {
  const { directory, write, json } = convert('qwen3', { 'tokenizer.json': {}, LICENSE: 'terms' });
  write();
  expect(readdirSync(directory, { recursive: true }).sort()).toEqual([
    ...['LICENSE', 'config.json', 'generation_config.json', 'onnx'],
    ...['model.onnx', 'model.onnx_data', 'model_quantized.onnx', 'model_quantized.onnx_data'].map((name) =>
      join('onnx', name),
    ),
    ...['tokenizer.json', 'tokenizer_config.json'],
  ]);
  expect(json('config.json')['transformers.js_config']).toEqual({
    use_external_data_format: { 'model.onnx': 1, 'model_quantized.onnx': 1 },
  });
  const caches = (prefix) => ['0.key', '0.value', '1.key', '1.value'].map((name) => `${prefix}.${name}`);
  for (const file of ['model.onnx', 'model_quantized.onnx']) {
    expect(readGraph(directory, file)).toMatchObject({
      inputs: ['input_ids', 'attention_mask', 'position_ids', 'num_logits_to_keep', ...caches('past_key_values')],
      outputs: [...caches('present'), 'logits'],
    });
  }
});

test('however the weights are sharded, each is stored once and exactly, in the files that the config counts', () => {
  const holds = (family, shardBytes) => {
    const { model, directory, write, json } = convert(family);
    write({ dtype: 'fp32', shardBytes });
    const [{ architecture, tensors }, { weights }] = [new ModelFolder(model), readGraph(directory, 'model.onnx')];
    expect(weights.size).toBe(architecture.parameters.length);
    for (const spec of architecture.parameters) {
      expect(Buffer.compare(weights.get(spec.name), new Uint8Array(tensors.read(spec).buffer))).toBe(0);
    }
    const { dtype, use_external_data_format: counts } = json('config.json')['transformers.js_config'];
    const shards = Array.from(
      { length: counts['model.onnx'] },
      (_, index) => `model.onnx_data${index ? `_${index}` : ''}`,
    );
    expect([dtype, readdirSync(join(directory, 'onnx')).sort()]).toEqual(['fp32', ['model.onnx', ...shards].sort()]);
    const limit = Math.max(shardBytes, ...[...weights.values()].map(({ length }) => length));
    for (const shard of shards) expect(statSync(join(directory, 'onnx', shard)).size).toBeLessThanOrEqual(limit);
  };
  const families = fc.constantFrom('llama', 'llama-bias', 'granite4', 'gemma3-text');
  fc.assert(fc.property(families, fc.integer({ min: 1, max: 100_000 }), holds), { seed: 1, numRuns: 8 });
});

test('a quantised weight is within half a step of its value', () => {
  const { model, directory, write } = convert('qwen2');
  write({ dtype: 'q8' });
  const [{ architecture, tensors }, { weights }] = [
    new ModelFolder(model),
    readGraph(directory, 'model_quantized.onnx'),
  ];
  const errors = architecture.parameters
    .filter(({ columns }) => columns > 1)
    .flatMap((spec) => {
      const [codes, scales] = [
        weights.get(`${spec.name}.codes`),
        new Float32Array(weights.get(`${spec.name}.scales`).buffer),
      ];
      return Array.from(tensors.read(spec), (value, index) => {
        const [row, column] = [Math.floor(index / spec.columns), index % spec.columns];
        return Math.abs(value / scales[row] - (codes[column * scales.length + row] - 128));
      });
    });
  expect(errors.reduce((a, b) => Math.max(a, b))).toBeCloseTo(0.5, 2);
});

test('the chat format goes where transformers.js reads it', () => {
  const { write, json } = convert('llama', {
    'tokenizer.json': {},
    'tokenizer_config.json': {
      chat_template: 'old',
      bos_token: null,
      eos_token: { content: '<end>' },
      add_bos_token: false,
    },
    'special_tokens_map.json': { bos_token: { content: '<start>' }, eos_token: '<other>' },
    'generation_config.json': { eos_token_id: 2, repetition_penalty: 1.1, top_k: 20 },
  });
  write({ chatTemplate: 'é', stopTokens: [5, 2] });
  expect(json('tokenizer_config.json')).toEqual({
    ...{ chat_template: 'é', bos_token: '<start>', eos_token: '<end>', add_bos_token: false },
    ...{ clean_up_tokenization_spaces: false, padding_side: 'left' },
  });
  expect(json('generation_config.json')).toEqual({ eos_token_id: [5, 2], repetition_penalty: 1, top_k: 20 });
});

test("a template's text, literals, comments and longer expressions are left as they are", () => {
  const source = `a | string {{ "b | string }}" ~ 'c|string' }} {# d | string #} {{ e['f'].g | string ~ h | trim | string ~ i[j] | string }}`;
  expect(printingAsPython(source)).toBe(source);
  expect(printingAsPython(`${source}{{ k.l|string }}`).endsWith(`${source}{{ temperkit_string(k.l) }}`)).toBe(true);
});

test.each([
  ['lfm2', 'this model is a lfm2'],
  ['qwen3-moe', 'this model is a qwen3_moe'],
  ['qwen3.5', 'this model is a qwen3_5'],
  ['gemma3', 'this model is a gemma3.'],
  ['granitemoe', 'this model is a granitemoe'],
  ['kimi-linear', 'this model is a kimi_linear'],
  ['granite4-moe', 'this granitemoehybrid has routed experts'],
  ['phi4-long', 'LongRoPE, which this phi3 has'],
])('%s is refused by name, and nothing is written', (family, message) => {
  const { parent, write } = convert(family);
  expect(write).toThrow(InputError);
  expect(write).toThrow(message);
  expect(readdirSync(parent)).toEqual(['model']);
});

test('a failure halfway leaves nothing, and a folder in use is left alone', () => {
  const { parent, model, directory, write } = convert('qwen3');
  const { file, offset } = new ModelFolder(model).tensors.get('model.norm.weight');
  writeFileSync(file, readFileSync(file).fill(0xff, offset, offset + 4));
  expect(write).toThrow('"model.norm.weight" holds NaN');
  expect(readdirSync(parent)).toEqual(['model']);

  mkdirSync(join(directory, 'mine'), { recursive: true });
  expect(write).toThrow('is not an empty folder');
  expect(readdirSync(directory)).toEqual(['mine']);
});
