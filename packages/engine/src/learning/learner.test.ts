import { createRandom, InputError, randomInt } from '@temperkit/core';
import * as tf from '@tensorflow/tfjs';
import { describe, expect, test } from 'vitest';
import { openOps } from '../ops/backends.ts';
import { writeRandomModel } from '../storage/random-model.ts';
import {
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
import { fill } from '../weights/transfer.ts';

const base = fixture('qwen3');
const TRUST = { ratioBounds: [0.5, 2], logRatioPenalty: 0.01 };
const LORA = { lora: { rank: 3 } };
const flat = (slots) => Float32Array.from([...slots.values()].flatMap((values) => [...values]));

/** Two groups that share a preamble, and within each a prompt. */
const GROUPS = [1, 2].flatMap((group) => {
  const prompt = [...randomTokens(0, 5), ...randomTokens(group, 14)];
  return [3, 9, 20].map((length) =>
    rowOf([...prompt, ...randomTokens(group * 100 + length, length)], prompt.length, 0.7),
  );
});

async function gradientOf(batches, { train = 'full', ...options } = {}) {
  const { model, learner } = await openTrainable({ base, train }, localRuntime(options));
  // A new adapter's `up` is zero, which would hide the gradient of its `down`.
  if (train !== 'full') {
    for (const { weight } of model.weights.trainable.parameters) {
      fill(weight, 'master', (_, count) =>
        Float32Array.from({ length: count * weight.columns }, (_, i) => Math.sin(i) / 9),
      );
    }
  }
  for (const rows of batches) await learner.accumulate(rows);
  return flat(slotOf(model, 'gradient'));
}

describe('gradients', () => {
  test.each(FAMILIES)('of %s match finite differences along each parameter', async (name) => {
    // An f32 model, since a 16-bit one would round the nudges away.
    const runtime = localRuntime();
    const directory = `${scratchDirectory()}/f32`;
    await runtime.export({ base: fixture(name), directory, dtype: 'f32' });
    const { model, learner } = await openTrainable({ base: directory }, runtime);
    const row = GROUPS[2];
    await learner.accumulate([row]);
    const [masters, gradients] = [slotOf(model, 'master'), slotOf(model, 'gradient')];
    const positions = row.mask.flatMap((trained, index) => (trained ? [index] : []));
    for (const { spec, weight } of model.weights.trainable.parameters) {
      const gradient = gradients.get(spec.name);
      const norm = Math.hypot(...gradient);
      const objectiveAt = async (distance) => {
        const moved = masters.get(spec.name).map((value, index) => value + (distance * gradient[index]) / norm);
        weight.write('master', 0, moved);
        return (await model.score({ ...row, positions })).reduce((sum, logprob) => sum + logprob, 0);
      };
      const distance = 0.05 / Math.max(norm, 5);
      const slope = ((await objectiveAt(distance)) - (await objectiveAt(-distance))) / (2 * distance);
      await objectiveAt(0);
      expect(Math.abs(slope - norm), spec.name).toBeLessThan(0.01 * norm + 0.005);
    }
  });

  test.each(['full', LORA])('over shared prefixes match the reference operations, row by row: %j', async (train) => {
    const alone = GROUPS.map((row) => [row]);
    const expected = await gradientOf(alone, { backend: 'wasm', train });
    expect(relativeGap(await gradientOf([GROUPS], { train }), expected)).toBeLessThan(1e-4);
    expect(relativeGap(await gradientOf([GROUPS], { backend: 'wasm', train }), expected)).toBeLessThan(1e-4);
  });

  test('of a batch split any way, or recomputed to fit the memory limit, are those of the whole', async () => {
    const whole = await gradientOf([GROUPS]);
    for (const cut of [1, 2, 3, 5]) {
      expect(relativeGap(await gradientOf([GROUPS.slice(cut), GROUPS.slice(0, cut)]), whole)).toBeLessThan(1e-5);
    }
    for (const activationBytes of [1, 100_000, 200_000]) {
      expect(relativeGap(await gradientOf([GROUPS], { activationBytes }), whole)).toBeLessThan(1e-5);
    }
  });

  test('are the same bits on any number of threads', async () => {
    expect(await gradientOf([GROUPS], { threads: 3 })).toEqual(await gradientOf([GROUPS], { threads: 1 }));
  });

  test("are divided by the whole step's token count, however the rows arrive", async () => {
    const weighted = (tokens, weight) => {
      const row = rowOf(tokens);
      return { ...row, objective: { kind: 'weights', weights: row.objective.weights.map(() => weight) } };
    };
    const [two, eight] = [weighted(randomTokens(1, 3), 5), weighted(randomTokens(2, 9), 0)];
    const stepAfter = async (batches) => {
      const { learner } = await openTrainable({ base });
      for (const rows of batches) await learner.accumulate(rows);
      return learner.step();
    };
    const alone = await stepAfter([[two]]);
    for (const batches of [[[two, eight]], [[two], [eight]], [[eight], [two]]]) {
      const { tokens, gradNorm } = await stepAfter(batches);
      expect(tokens).toBe(10);
      expect(gradNorm / alone.gradNorm).toBeCloseTo(2 / 10, 5);
    }
  });

  test('of a model distilled from itself are zero, and of a policy row are its advantages at ratio 1', async () => {
    const { model, learner } = await openTrainable({ base });
    const row = rowOf(randomTokens(1, 12), 1, 0.7);
    const own = await model.score(row);
    const distill = { kind: 'distill', ...TRUST, samplerLogprobs: own, teacherLogprobs: own, maxReward: 5 };
    await learner.accumulate([{ ...row, objective: distill }]);
    expect(flat(slotOf(model, 'gradient')).every((value) => value === 0)).toBe(true);
    const advantages = Array.from(own, (_, index) => index - 4);
    const policy = await gradientOf([
      [{ ...row, objective: { kind: 'policy', ...TRUST, samplerLogprobs: own, advantages } }],
    ]);
    expect(policy).toEqual(await gradientOf([[{ ...row, objective: { kind: 'weights', weights: advantages } }]]));
  });
});

describe('a step', () => {
  test.each(['native', 'wasm'])("on %s follows tfjs's Adam, after clipping and decay", async (backend) => {
    await openOps('wasm');
    const { model, learner } = await openTrainable({ base }, localRuntime({ backend }));
    const options = { learningRate: 1e-2, betas: [0.8, 0.9], epsilon: 1e-4, weightDecay: 0.1, maxGradNorm: 0.5 };
    const name = 'model.layers.1.mlp.down_proj';
    const variable = tf.variable(tf.tensor(slotOf(model, 'master').get(name)));
    const adam = tf.train.adam(options.learningRate, ...options.betas, options.epsilon);
    for (const row of GROUPS.slice(0, 3)) {
      await learner.accumulate([row]);
      const sums = slotOf(model, 'gradient');
      const norm = Math.sqrt(flat(sums).reduce((sum, value) => sum + value ** 2, 0));
      const { gradNorm, tokens } = await learner.step(options);
      expect(gradNorm).toBeCloseTo(norm / tokens, 3);
      expect(gradNorm).toBeGreaterThan(options.maxGradNorm);
      variable.assign(tf.mul(variable, 1 - options.learningRate * options.weightDecay));
      adam.applyGradients({ [variable.name]: tf.mul(tf.tensor(sums.get(name)), -options.maxGradNorm / norm) });
    }
    expect(largestGap(slotOf(model, 'master').get(name), variable.dataSync())).toBeLessThan(1e-6);
  });

  test('trains the last token of a reply even when its id is 0, and reports the share of 16-bit values changed', async () => {
    const { model, learner } = await openTrainable({ base });
    const tokens = [5, 7, 8, 0];
    const before = await model.score({ tokens });
    await learner.accumulate([rowOf(tokens)]);
    const small = await learner.step({ learningRate: 1e-6 });
    await learner.accumulate([rowOf(tokens)]);
    const large = await learner.step({ learningRate: 1e-2 });
    expect((await model.score({ tokens }))[2]).toBeGreaterThan(before[2] + 0.5);
    expect(small.changedShare).toBeLessThan(0.05);
    expect(large.changedShare).toBeGreaterThan(0.8);
    expect([small.version, large.version, model.version]).toEqual([1, 2, 2]);
  });

  test.each([Number.NaN, Number.POSITIVE_INFINITY, 1e38])('with a weight of %d leaves no trace', async (poison) => {
    const [poisoned, clean] = [await openTrainable({ base }), await openTrainable({ base })];
    await poisoned.learner.accumulate([{ ...rowOf([1, 2, 3]), objective: { kind: 'weights', weights: [1, poison] } }]);
    expect(await poisoned.learner.step()).toMatchObject({ skipped: 'non-finite', version: 0 });
    expect(await poisoned.learner.step()).toMatchObject({ skipped: 'empty', version: 0 });
    for (const { learner } of [poisoned, clean]) {
      await learner.accumulate(GROUPS);
      await learner.step({ learningRate: 1e-2 });
    }
    expect(slotOf(poisoned.model, 'master')).toEqual(slotOf(clean.model, 'master'));
  });

  test.each([
    [{ tokens: [1, 99, 3] }, 'row 1: tokens[1] is 99'],
    [{ tokens: randomTokens(1, 129) }, "129 tokens, but the model's context holds 128"],
    [{ mask: [0, 1] }, 'mask has 2 values for 3 tokens'],
    [{ mask: [1, 1, 0] }, 'nothing predicts the first token'],
    [{ temperature: 0 }, 'row 1: temperature is 0'],
    [{ objective: { kind: 'weights', weights: [1] } }, 'objective.weights has 1 values for 2 trained tokens'],
    [{ objective: { kind: 'ppo' } }, 'objective.kind is "ppo"'],
  ])('takes nothing from a batch with a bad row: %#', async (change, message) => {
    const { learner } = await openTrainable({ base });
    const error = await learner.accumulate([rowOf([1, 2, 3]), { ...rowOf([1, 2, 3]), ...change }]).catch((e) => e);
    expect(InputError.is(error)).toBe(true);
    expect(error.message).toContain(message);
    expect((await learner.step()).skipped).toBe('empty');
  });
});

test.each([
  ['native', 'full', 1000],
  ['native', LORA, 100],
  ['wasm', 'full', 8],
])('memory stays flat on %s with %j over %d steps of sampling and learning', async (backend, train, steps) => {
  const runtime = localRuntime({ backend });
  const { ops } = await runtime.device();
  const usage = () => [tf.memory().numTensors, backend === 'native' ? ops.usedBytes() : 0];
  const unopened = usage();
  const { model, learner } = await openTrainable({ base, train }, runtime);
  const random = createRandom(1);
  const seen = new Set();
  for (let step = 0; step < steps; step++) {
    const prompt = randomTokens(step, randomInt(random, 1, 20));
    const samples = await Promise.all([1, 2].map((seed) => model.sample({ prompt, seed, maxTokens: 3 })));
    await learner.accumulate(samples.map(({ tokens }) => rowOf([...prompt, ...tokens], prompt.length)));
    await learner.step();
    seen.add(String(usage()));
  }
  expect(seen.size).toBe(1);
  await model.close();
  expect(usage()).toEqual(unopened);
});

test('rows whose logits take several chunks get the gradient of the same rows sent one at a time', async () => {
  const directory = scratchDirectory();
  const shape = {
    vocab_size: 50_000,
    hidden_size: 8,
    intermediate_size: 8,
    num_hidden_layers: 1,
    num_attention_heads: 1,
  };
  await writeRandomModel(directory, { model_type: 'llama', ...shape, initializer_range: 0.5 }, { seed: 1 });
  const [together, apart] = [await openTrainable({ base: directory }), await openTrainable({ base: directory })];
  const rows = [];
  for (const seed of [1, 2, 3]) {
    const row = rowOf(randomTokens(seed, 110, 50_000));
    const samplerLogprobs = (await apart.model.score(row)).map((logprob, index) => logprob + Math.sin(index));
    rows.push({
      ...row,
      objective: { kind: 'policy', ...TRUST, samplerLogprobs, advantages: samplerLogprobs.map(Math.cos) },
    });
  }
  const expected = [];
  for (const row of rows) expected.push(...(await apart.learner.accumulate([row])));
  expect(await together.learner.accumulate(rows)).toEqual(expected);
  expect(relativeGap(flat(slotOf(together.model, 'gradient')), flat(slotOf(apart.model, 'gradient')))).toBeLessThan(
    1e-5,
  );
});

test.each(['full', LORA])('a pass with %j stays within the memory limit', async (train) => {
  const directory = scratchDirectory();
  const shape = {
    vocab_size: 16,
    hidden_size: 32,
    intermediate_size: 96,
    num_hidden_layers: 16,
    num_attention_heads: 2,
  };
  await writeRandomModel(directory, { model_type: 'llama', ...shape }, { seed: 1 });
  const activationBytes = 4e6;
  const runtime = localRuntime({ activationBytes });
  const { learner } = await openTrainable({ base: directory, train }, runtime);
  const { ops } = await runtime.device();
  await learner.accumulate([rowOf([1, 2])]);
  const [before, linear] = [ops.usedBytes(), ops.linear.bind(ops)];
  let peak = 0;
  ops.linear = (...args) => {
    peak = Math.max(peak, ops.usedBytes() - before);
    return linear(...args);
  };
  await learner.accumulate([
    rowOf(randomTokens(0, 300, 16)),
    ...[...Array(40).keys()].map((i) => rowOf(randomTokens(i, 9, 16))),
  ]);
  expect(peak).toBeGreaterThan(0.5 * activationBytes);
  expect(peak).toBeLessThan(1.05 * activationBytes);
});
