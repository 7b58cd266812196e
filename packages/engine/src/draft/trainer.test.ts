import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fakeQuantize } from '@temperkit/qat-mxfp4';
import { describe, expect, test } from 'vitest';
import { sha256OfFile } from '../storage/file-hash.ts';
import { ALL_IDS, ownRows, trainedDraft } from '../testing/drafts.ts';
import {
  fixture,
  largestGap,
  localRuntime,
  randomTokens,
  relativeGap,
  rowOf,
  scratchDirectory,
} from '../testing/fixtures.ts';
import { tinyK3 } from '../testing/k3.ts';
import { listTensors, listTensorsWithIntegers, readValues } from '../weights/safetensors.ts';
import { chainBatches } from './chains.ts';

const base = fixture('llama');
const tensorsIn = (directory, file = 'model.safetensors') =>
  new Map(listTensorsWithIntegers(join(directory, file)).map((tensor) => [tensor.name, tensor]));

async function saved(model, optimizer = true) {
  const directory = join(scratchDirectory(), 'saved');
  return model.learner.save({ directory, optimizer });
}

/** After one step with β₁ = 0, AdamW's mean is the gradient. */
async function gradientOf(batches, options = {}, runtimeOptions = {}) {
  const model = await localRuntime(runtimeOptions).trainDraft({ base, vocabulary: ALL_IDS.slice(5), ...options });
  for (const rows of batches) await model.learner.accumulate(rows);
  await model.learner.step({ learningRate: 0, betas: [0, 0.5], maxGradNorm: Number.POSITIVE_INFINITY });
  const file = join((await saved(model)).location, 'adam-mean.safetensors');
  return listTensors(file).flatMap((tensor) => [...readValues(tensor)]);
}

const turns = rowOf(randomTokens(1, 20), 4);
// Tokens 9 to 11 are a tool's, and no chain may run across them.
const agent = {
  ...turns,
  mask: turns.mask.map((bit, i) => (i >= 9 && i < 12 ? 0 : bit)),
  objective: { kind: 'weights', weights: Array(13).fill(1) },
};
const rows = [agent, rowOf(randomTokens(2, 9), 1)];

test('chains start at every trained token, and stop where training does', () => {
  const lesson = { tokens: [9, 8, 7, 6, 5, 4, 3], positions: [1, 2, 3, 4, 6], features: Array(6).fill(null) };
  const [batch] = chainBatches([lesson], 2, 99);
  expect(batch.chains.map(({ anchor, steps }) => [anchor, steps])).toEqual([
    [0, 2],
    [1, 2],
    [2, 1],
    [4, 1],
  ]);
  expect([...batch.tokens]).toEqual([8, 7, 6, 5, 4]);
});

describe('the gradient', () => {
  test('is the same with little memory, and with no features kept', async () => {
    const whole = await gradientOf([rows, rows]);
    expect(
      relativeGap(await gradientOf([rows, rows], {}, { activationBytes: 1e5, cacheBytes: 1 }), whole),
    ).toBeLessThan(1e-5);
  });
});

test('a new head reads the deepest features alone, and has the rows of the target for its ids', async () => {
  const directory = await trainedDraft(localRuntime(), { base, vocabulary: [7, 2, 5] }, 0);
  const tensors = tensorsIn(directory);
  const [hidden] = tensors.get('fc.weight').shape;
  const identity = Array.from({ length: 3 * hidden * hidden }, (_, i) =>
    Number(i % (3 * hidden) === 2 * hidden + Math.floor(i / (3 * hidden))),
  );
  expect([...readValues(tensors.get('fc.weight'))]).toEqual(identity);
  const own = tensorsIn(base);
  const head = own.get('lm_head.weight') ?? own.get('model.embed_tokens.weight');
  expect(readValues(tensors.get('lm_head.weight'), hidden, hidden)).toEqual(readValues(head, 5 * hidden, hidden));
});

test('where the target has a multi-token prediction layer, the head starts as that layer', async () => {
  const target = tinyK3({ num_nextn_predict_layers: 1 });
  const own = tensorsIn(target);
  const copied = [...tensorsIn(await trainedDraft(localRuntime(), { base: target }, 0))].filter(
    ([name]) => !['fc.weight', 'lm_head.weight', 'd2t', 't2d'].includes(name),
  );
  expect(copied.filter(([name]) => name.includes('.experts.'))).toHaveLength(12);
  for (const [name, tensor] of copied) expect(readValues(tensor), name).toEqual(readValues(own.get(name)));
});

test("the head takes its target's QAT setting", async () => {
  const target = { base: tinyK3({ num_nextn_predict_layers: 1 }), qat: { scaleRule: 'floor' } };
  const tensors = tensorsIn(await trainedDraft(localRuntime(), target, 1));
  const isOnGrid = (values) => largestGap(values, fakeQuantize(values, { scaleRule: 'floor' })) === 0;
  for (const [name, tensor] of tensors) {
    if (tensor.shape[1] % 32 === 0) expect(isOnGrid(readValues(tensor)), name).toBe(name.includes('.experts.'));
  }
});

test('the folder has the names, shapes and types that vLLM and SGLang load', async () => {
  const directory = await trainedDraft(localRuntime(), { base: fixture('llama3'), vocabulary: [7, 2, 5] }, 0);
  const [config, target] = [directory, fixture('llama3')].map((folder) =>
    JSON.parse(readFileSync(join(folder, 'config.json'), 'utf8')),
  );
  const { hidden_size: d, intermediate_size: wide, head_dim: size } = config;
  const [queries, keys] = [target.num_attention_heads * size, target.num_key_value_heads * size];
  const tensors = tensorsIn(directory);
  expect(Object.fromEntries([...tensors].map(([name, { shape }]) => [name, shape]))).toEqual({
    d2t: [3],
    t2d: [67],
    'fc.weight': [d, 3 * d],
    'lm_head.weight': [3, d],
    'norm.weight': [d],
    'midlayer.hidden_norm.weight': [d],
    'midlayer.input_layernorm.weight': [d],
    'midlayer.post_attention_layernorm.weight': [d],
    'midlayer.self_attn.q_proj.weight': [queries, 2 * d],
    'midlayer.self_attn.k_proj.weight': [keys, 2 * d],
    'midlayer.self_attn.v_proj.weight': [keys, 2 * d],
    'midlayer.self_attn.o_proj.weight': [d, queries],
    'midlayer.mlp.gate_proj.weight': [wide, d],
    'midlayer.mlp.up_proj.weight': [wide, d],
    'midlayer.mlp.down_proj.weight': [d, wide],
  });
  expect([tensors.get('d2t').dtype, tensors.get('t2d').dtype]).toEqual(['I64', 'BOOL']);
  expect([...readValues(tensors.get('d2t'))]).toEqual([2, 4, 5]);
  expect(config).toMatchObject({
    architectures: ['LlamaForCausalLMEagle3'],
    num_hidden_layers: 1,
    vocab_size: 67,
    draft_vocab_size: 3,
    tie_word_embeddings: false,
    rope_scaling: { rope_type: 'llama3' },
  });
});

test('resumed equals uninterrupted', async () => {
  const runtime = localRuntime();
  const options = { base, vocabulary: ALL_IDS };
  const update = async (model, batch) => {
    const [{ logprobs }] = await model.learner.accumulate(batch);
    await model.learner.step({ optimizer: 'muon', learningRate: 0.01 });
    return logprobs;
  };
  const whole = await runtime.trainDraft(options);
  const own = await ownRows(whole);
  const before = await update(whole, own);
  const resume = await saved(whole);
  const resumed = await runtime.trainDraft({ ...options, resume });
  const after = await update(whole, own.slice(0, 1));
  expect(await update(resumed, own.slice(0, 1))).toEqual(after);
  expect(largestGap(before, after)).toBeGreaterThan(0.01);
  const [a, b] = [await saved(whole, false), await saved(resumed, false)];
  expect(sha256OfFile(join(b.location, 'model.safetensors'))).toBe(sha256OfFile(join(a.location, 'model.safetensors')));
  await expect(runtime.trainDraft({ base, vocabulary: [1], resume })).rejects.toThrow('has another vocabulary');
});

test('bad settings and rows are refused by name', async () => {
  const runtime = localRuntime();
  await expect(runtime.trainDraft({ base, vocabulary: [67] })).rejects.toThrow('trainDraft: vocabulary.0 is 67');
  await expect(runtime.trainDraft({ base, vocabulary: [1], loss: 'tv' })).rejects.toThrow('loss is "tv"');
  const { learner } = await runtime.trainDraft({ base, vocabulary: [1] });
  const ones = Array(8).fill(1);
  const objective = {
    kind: 'policy',
    advantages: ones,
    samplerLogprobs: ones,
    ratioBounds: [0.5, 2],
    logRatioPenalty: 0,
  };
  await expect(learner.accumulate([{ ...rows[1], objective }])).rejects.toThrow('row 0: a draft learns from a weights');
  await learner.accumulate([rowOf([1, 2], 1), rowOf([1, 2], 2)]);
  expect(await learner.step()).toMatchObject({ skipped: 'empty' });
});
