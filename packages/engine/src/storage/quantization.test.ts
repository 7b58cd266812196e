import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dequantize, fakeQuantize } from '@temperkit/qat-mxfp4';
import { describe, expect, test } from 'vitest';
import {
  largestGap,
  localRuntime,
  openTrainable,
  randomTokens,
  relativeGap,
  rowOf,
  scratchDirectory,
  slotOf,
  VOCABULARY,
} from '../testing/fixtures.ts';
import { k3Config } from '../testing/k3.ts';
import { ModelFolder } from './model-folder.ts';
import { writeRandomModel } from './random-model.ts';

const DENSE = {
  ...{ model_type: 'llama', vocab_size: VOCABULARY, max_position_embeddings: 64, initializer_range: 0.2 },
  ...{ hidden_size: 32, intermediate_size: 64, num_hidden_layers: 2, num_attention_heads: 2, mlp_bias: true },
};
/** Its second layer is dense. */
const MOE = {
  ...{ ...DENSE, model_type: 'qwen3_moe', mlp_bias: false, head_dim: 16, num_key_value_heads: 1, mlp_only_layers: [1] },
  ...{ num_experts: 4, num_experts_per_tok: 2, moe_intermediate_size: 32, norm_topk_prob: true },
};
/** Each with the tensors that are quantised by default. */
const MODELS = {
  dense: [DENSE, /\.mlp\.\w+_proj\.weight$/],
  'Qwen3-MoE': [MOE, /\.experts\./],
  K3: [k3Config({ initializer_range: 0.2, num_nextn_predict_layers: 1 }), /\.experts\./],
};
const TOKENS = randomTokens(1, 24);
const LORA = { lora: { rank: 2 } };
const GATE = 'model.layers.1.mlp.gate_proj.weight';

async function setUp(config = DENSE, dtype = 'bf16') {
  const [root, runtime] = [scratchDirectory(), localRuntime()];
  const base = join(root, 'base');
  await writeRandomModel(base, config, { seed: 1, dtype });
  let count = 0;
  const fresh = () => join(root, String(count++));
  return {
    ...{ base, runtime, fresh },
    scores: async (options) => (await runtime.open({ base, ...options })).score({ tokens: TOKENS }),
    async exported(options) {
      const directory = fresh();
      await runtime.export({ base, directory, ...options });
      return directory;
    },
    async trained(options, steps = 2) {
      const { model, learner } = await openTrainable({ base, ...options }, runtime);
      for (let step = 0; step < steps; step++) {
        await learner.accumulate([rowOf(TOKENS)]);
        await learner.step({ learningRate: 0.01 });
      }
      const scores = await model.score({ tokens: TOKENS });
      return { model, learner, scores, checkpoint: await learner.save({ directory: fresh() }) };
    },
  };
}

const jsonOf = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const namesIn = (directory) => [...new ModelFolder(directory).tensors.tensors.keys()];

function overwrite(directory, name, bytes) {
  const { file, offset } = new ModelFolder(directory).tensors.get(name);
  const contents = readFileSync(file);
  contents.set(bytes, offset);
  writeFileSync(file, contents);
}

describe.each(Object.entries(MODELS))('%s', (_, [config, quantized]) => {
  test.each([
    ['full', true],
    ['full', { scaleRule: 'floor', activations: true }],
    [LORA, { scaleRule: 'rceil' }],
  ])('trained as %j with qat %j, sampler, trainer, checkpoint and export agree', async (train, qat) => {
    const { scores, exported, trained } = await setUp(config);
    const { model, learner, checkpoint, scores: after } = await trained({ train, qat });
    expect(largestGap(after, await scores({ qat }))).toBeGreaterThan(0.1);
    expect(largestGap(after, await scores({ checkpoint, qat: false }))).toBeGreaterThan(0.01);

    const prompt = TOKENS.slice(0, 5);
    const samples = await Promise.all(
      [2, 5, 9, 20].map((maxTokens) => model.sample({ prompt, maxTokens, seed: maxTokens })),
    );
    const rows = await learner.accumulate(samples.map(({ tokens }) => rowOf([...prompt, ...tokens], prompt.length)));
    expect(rows.map(({ logprobs }) => [...logprobs])).toEqual(samples.map(({ logprobs }) => logprobs));

    expect(await scores({ checkpoint })).toEqual(after);
    const directory = await exported({ checkpoint });
    const gap = largestGap(await scores({ base: directory }), after);
    expect(gap).toBeLessThanOrEqual(train === 'full' ? 0 : 2e-3);
    expect(jsonOf(directory, 'config.json').quantization_config.scale_rule).toBe(qat.scaleRule ?? 'even');
  });

  test('by default the right tensors are packed, and the config names just those', async () => {
    const { base, exported } = await setUp(config);
    const directory = await exported({ qat: true });
    const expected = namesIn(base).filter((name) => quantized.test(name));
    const packed = namesIn(directory).flatMap((name) => /(.*)_packed$/.exec(name)?.[1] ?? []);
    expect(packed.sort()).toEqual(expected.sort());
    const { targets, ignore } = new ModelFolder(directory).quantizationConfig;
    const declared = (module) =>
      targets.some((target) => RegExp(target.slice(3)).test(module)) && !ignore.includes(module);
    expect(
      namesIn(base)
        .filter((name) => declared(name.replace(/\.weight$/, '')))
        .sort(),
    ).toEqual(expected);
    const report = jsonOf(directory, 'quantization.json');
    expect(report.tensors.map(({ name }) => name).sort()).toEqual(expected);
    expect(report.total.relativeError).toBeCloseTo(0.115, 1);
  });

  // SGLang raises at a linear module that is neither a target nor ignored.
  test.for([
    ['experts or MLPs', true, {}],
    ['MLPs', { weights: 'mlp' }, {}],
    ['a tied head', true, { tie_word_embeddings: true }],
  ])('with %s, every matrix that is not packed is ignored', async ([, qat, changes]) => {
    const { exported } = await setUp({ ...config, ...changes });
    const directory = await exported({ qat });
    const { tensors, quantizationConfig } = new ModelFolder(directory);
    const plain = [...tensors.tensors.values()]
      .filter(({ name, shape }) => name.endsWith('.weight') && shape.length > 1)
      .map(({ name }) => name.replace(/\.weight$/, ''));
    expect(quantizationConfig.ignore).toEqual(expect.arrayContaining(plain));
    expect(quantizationConfig.ignore).toContainEqual(expect.stringMatching(/lm_head$/));
    expect(quantizationConfig.ignore.filter((name) => namesIn(directory).includes(`${name}.weight_packed`))).toEqual(
      [],
    );
  });

  test('an export runs packed, exports as it is, and trains on from the same values', async () => {
    const { runtime, scores, exported, trained } = await setUp(config);
    const base = await exported({ qat: { scaleRule: 'floor' }, shardBytes: 8000 });
    expect(readdirSync(base).filter((name) => name.endsWith('.safetensors')).length).toBeGreaterThan(2);
    const expected = await scores({ qat: { scaleRule: 'floor' } });
    const { weights } = await runtime.open({ base });
    for (const { spec, weight } of weights.sets[0].parameters) {
      expect(weight.precision === 'mxfp4').toBe(quantized.test(spec.parts[0].tensor));
    }
    expect(await scores({ base })).toEqual(expected);
    expect(await scores({ base: await exported({ base }) })).toEqual(expected);
    expect(await scores({ base, train: 'full' })).toEqual(expected);
    const { checkpoint, scores: after } = await trained({ base, train: 'full' });
    expect(jsonOf(checkpoint.location, 'checkpoint.json').qat.scaleRule).toBe('floor');
    expect(largestGap(after, expected)).toBeGreaterThan(0.1);
    expect(await scores({ base: await exported({ base, checkpoint }) })).toEqual(after);
  });
});

test('the gradient is that of the quantised model, passed straight to the masters', async () => {
  const { base, runtime, exported } = await setUp();
  const gradientsOf = async (options, on = runtime) => {
    const { model, learner } = await openTrainable(options, on);
    await learner.accumulate([rowOf(TOKENS)]);
    return slotOf(model, 'gradient');
  };
  const plain = await exported({ base: await exported({ qat: true }), qat: false });
  const actual = await gradientsOf({ base, qat: true });
  const others = [
    await gradientsOf({ base: plain }),
    await gradientsOf({ base, qat: true }, localRuntime({ backend: 'wasm' })),
  ];
  for (const other of others) {
    for (const [name, expected] of other) expect(relativeGap(actual.get(name), expected), name).toBeLessThan(1e-4);
  }
});

test('resumed equals uninterrupted, and the masters keep what four bits cannot', async () => {
  const { trained } = await setUp();
  const whole = await trained({ qat: { activations: true } }, 3);
  const { checkpoint } = await trained({ qat: { activations: true } }, 1);
  expect((await trained({ checkpoint, qat: true }, 2)).scores).toEqual(whole.scores);
  const masters = slotOf(whole.model, 'master').get('model.layers.0.mlp.down_proj');
  expect(largestGap(masters, fakeQuantize(masters))).toBeGreaterThan(0.01);
});

test('MXFP8 activations and each choice of weights make another model', async () => {
  const { base, scores } = await setUp();
  const all = [false, true, { activations: true }, { weights: 'projections' }, { scaleRule: 'floor' }];
  expect(new Set(await Promise.all(all.map(async (qat) => String(await scores({ qat }))))).size).toBe(all.length);
  await expect(scores({ qat: { weights: 'experts' } })).rejects.toThrow(`the llama model in ${base} has none`);
  await expect(scores({ qat: { rule: 'even' } })).rejects.toThrow(/qat.*rule/s);
});

test.each(['full', LORA])('a checkpoint trained as %j without QAT opens with it, as its export does', async (train) => {
  const { scores, exported, trained } = await setUp();
  const { checkpoint, scores: plain } = await trained({ train });
  const quantized = await scores({ checkpoint, qat: true });
  expect(largestGap(quantized, plain)).toBeGreaterThan(0.01);
  const reloaded = await scores({ base: await exported({ checkpoint, qat: true }) });
  expect(largestGap(reloaded, quantized)).toBeLessThanOrEqual(train === 'full' ? 0 : 2e-3);
  expect(await scores({ checkpoint })).toEqual(plain);
});

test('LoRA leaves quantised matrices alone, and refuses to lose or lack adapters', async () => {
  const { trained } = await setUp();
  const { model } = await trained({ train: LORA, qat: true });
  expect([...slotOf(model, 'master').keys()].map((name) => name.split('.')[3])).toEqual(Array(8).fill('self_attn'));
  await expect(trained({ train: LORA, qat: { weights: 'projections' } })).rejects.toThrow('LoRA has nothing to train');
  const { checkpoint } = await trained({ train: LORA });
  await expect(trained({ train: LORA, checkpoint, qat: true })).rejects.toThrow('has adapters on other matrices');
});

test.each([
  ['floor', [6, 0.5]],
  ['even', [8, 0]],
])('training, sampling and export share the rule %s, which the file names', async (scaleRule, expected) => {
  const { base, scores, exported, trained } = await setUp(DENSE, 'f32');
  overwrite(base, GATE, new Uint8Array(Float32Array.of(7.5, 0.5, ...Array(30).fill(0)).buffer));
  const { checkpoint, scores: served } = await trained({ qat: { scaleRule } }, 0);
  const folder = new ModelFolder(await exported({ checkpoint }));
  const spec = folder.architecture.parameters.find(({ parts }) => parts[0].tensor === GATE);
  expect([...dequantize(folder.tensors.readCodes(spec, 0, 1)).subarray(0, 2)]).toEqual(expected);
  expect(folder.quantizationConfig.scaleRule).toBe(scaleRule);
  expect(await scores({ base: folder.directory })).toEqual(served);
  await expect(exported({ checkpoint, qat: { scaleRule: 'rceil' } })).rejects.toThrow(`scale rule "${scaleRule}"`);
});

test("an export keeps a config's whole floats as floats, and its integers as integers", async () => {
  const { base, exported } = await setUp({ ...DENSE, rope_theta: 500 });
  const file = join(base, 'config.json');
  writeFileSync(file, readFileSync(file, 'utf8').replace('500', '5e2'));
  const text = readFileSync(join(await exported({ qat: true }), 'config.json'), 'utf8');
  expect(text.match(/.*\.0,?$/gm)).toEqual(['  "rope_theta": 500.0,']);
});

test('a random model may repeat its values', async () => {
  const directory = scratchDirectory();
  await writeRandomModel(directory, DENSE, { seed: 1, period: 7 });
  const { architecture, tensors } = new ModelFolder(directory);
  const values = tensors.read(architecture.parameters.find(({ mlp }) => mlp));
  expect(new Set(values).size).toBe(7);
  expect(values.subarray(7)).toEqual(values.subarray(0, -7));
});

test('new tokens leave a packed model packed', async () => {
  const { runtime, fresh, exported } = await setUp();
  const [base, directory] = [await exported({ qat: { scaleRule: 'floor' } }), fresh()];
  await runtime.addTokens({ base, directory, tokens: [{ id: VOCABULARY, like: [] }] });
  expect(namesIn(directory)).toEqual(namesIn(base));
  expect(jsonOf(directory, 'config.json')).toEqual({ ...jsonOf(base, 'config.json'), vocab_size: VOCABULARY + 1 });
});

describe('an error names the tensor', () => {
  test('whose width is no multiple of 32', async () => {
    const { scores, exported } = await setUp({ ...DENSE, intermediate_size: 48 });
    const error = 'tensor "model.layers.0.mlp.down_proj.weight" is 48 wide, which is no multiple of 32';
    for (const use of [scores, exported]) await expect(use({ qat: true })).rejects.toThrow(error);
  });

  test('that holds a weight that is not finite', async () => {
    const { base, scores, exported } = await setUp();
    const packed = await exported({ qat: true });
    overwrite(base, GATE, [0, 0, 0x80, 0x7f]);
    overwrite(packed, `${GATE}_scale`, [127, 255]);
    for (const use of [scores, exported]) {
      await expect(use({ qat: true })).rejects.toThrow(`tensor "${GATE}" holds Infinity at index 1`);
      await expect(use({ base: packed })).rejects.toThrow(`tensor "${GATE}_scale" holds byte 255 at index 1`);
    }
  });

  test('that is cut off, or has the wrong shape', async () => {
    const { scores, exported } = await setUp();
    const [cut, resized] = [await exported({ qat: true }), await exported({ qat: true })];
    const { file, offset } = new ModelFolder(cut).tensors.get(`${GATE}_packed`);
    truncateSync(file, offset + 5);
    await expect(scores({ base: cut })).rejects.toThrow(/tensor ".*1.mlp.gate_proj.weight_packed" ends at .* cut off/);
    const config = { ...jsonOf(resized, 'config.json'), intermediate_size: 96 };
    writeFileSync(join(resized, 'config.json'), JSON.stringify(config));
    await expect(scores({ base: resized })).rejects.toThrow('gate_proj.weight_packed" is U8 [64,16], but in MXFP4');
  });
});
