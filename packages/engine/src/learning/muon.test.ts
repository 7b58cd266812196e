import { join } from 'node:path';
import { createRandom, InputError, randomNormal } from '@temperkit/core';
import { describeCpu } from '@temperkit/native';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openOps } from '../ops/backends.ts';
import { NativeOps } from '../ops/native.ts';
import {
  fixture,
  openTrainable,
  randomTokens,
  relativeGap,
  rowOf,
  scratchDirectory,
  slotOf,
} from '../testing/fixtures.ts';
import { listTensors } from '../weights/safetensors.ts';

const base = fixture('qwen3-moe');
const MUON = { optimizer: 'muon', learningRate: 0.01, momentum: 0.8, weightDecay: 0.5 };
const rowsAt = (step) => [1, 2].map((row) => rowOf(randomTokens(10 * step + row, 60)));

const transpose = (m) => m[0].map((_, j) => m.map((row) => row[j]));
const times = (a, b) => a.map((row) => b[0].map((_, j) => row.reduce((sum, value, k) => sum + value * b[k][j], 0)));

/** One step of one block, in float64. It changes `weights` and `mean`. */
function plainMuon(weights, mean, gradient, columns, { learningRate, momentum, weightDecay }) {
  const rows = weights.length / columns;
  for (const [i, value] of gradient.entries()) mean[i] = momentum * mean[i] + (1 - momentum) * value;
  const update = gradient.map((value, i) => (1 - momentum) * value + momentum * mean[i]);
  const norm = Math.max(Math.hypot(...update), 1e-7);
  let x = Array.from({ length: rows }, (_, r) =>
    [...update.subarray(r * columns, (r + 1) * columns)].map((v) => v / norm),
  );
  for (let iteration = 0; iteration < 5; iteration++) {
    const gram = times(transpose(x), x);
    const once = times(x, gram);
    const twice = times(once, gram);
    x = x.map((row, r) => row.map((value, c) => 3.4445 * value - 4.775 * once[r][c] + 2.0315 * twice[r][c]));
  }
  const rate = learningRate * 0.2 * Math.sqrt(Math.max(rows, columns));
  for (const [i, value] of x.flat().entries())
    weights[i] = weights[i] * (1 - learningRate * weightDecay) - rate * value;
}

describe('a step', () => {
  /** The masters after two steps on seeded gradients, of which the first block's are zero. */
  function stepped(ops, blocks, columns) {
    const rows = blocks.reduce((a, b) => a + b);
    const weight = ops.createWeight({ kind: 'matrix', rows, columns, precision: 'f32', trainable: true });
    const random = createRandom(rows);
    weight.write('master', 0, new Float32Array(rows * columns).fill(0.01));
    const gradients = [0, 1].map(() => {
      const gradient = new Float32Array(rows * columns).map((_, i) =>
        i < blocks[0] * columns ? 0 : randomNormal(random),
      );
      const ids = Int32Array.from(Array(rows).keys());
      ops.embed(weight, ids).backward(ops.upload(gradient, rows, columns));
      weight.update({ ...MUON, gradientScale: 0.5, blocks: Int32Array.from(blocks) });
      return Float64Array.from(gradient, (value) => value / 2);
    });
    expect(weight.gradientSquares()).toBe(0);
    return { gradients, masters: weight.read('master', 0, rows) };
  }

  const native = (options) => {
    const ops = new NativeOps(options);
    onTestFinished(() => ops.close());
    return ops;
  };

  test.each([
    [[2, 70, 9, 1], 35],
    [[4, 21, 33, 5, 21], 21],
    [[1, 6], 1],
  ])('of blocks %j by %i is the float64 one, and the same bits on any number of threads', async (blocks, columns) => {
    const { gradients, masters } = stepped(await openOps('wasm'), blocks, columns);
    const [expected, mean] = [new Float64Array(masters.length).fill(0.01), new Float64Array(masters.length)];
    for (const gradient of gradients) {
      let start = 0;
      for (const rows of blocks) {
        plainMuon(
          ...[expected, mean, gradient].map((all) => all.subarray(start, start + rows * columns)),
          columns,
          MUON,
        );
        start += rows * columns;
      }
    }
    expect(relativeGap(masters, expected)).toBeLessThan(1e-4);
    for (const isa of describeCpu().supported) {
      const alone = stepped(native({ isa, threads: 1 }), blocks, columns).masters;
      expect(relativeGap(alone, expected)).toBeLessThan(1e-4);
      expect(stepped(native({ isa, threads: 3 }), blocks, columns).masters).toEqual(alone);
    }
  });
});

describe('a learner', () => {
  test('orthogonalises each head and each expert on its own, and leaves tables and vectors to AdamW', async () => {
    const [muon, adamw] = [await openTrainable({ base }), await openTrainable({ base })];
    for (const { learner } of [muon, adamw]) await learner.accumulate(rowsAt(0));
    const [before, sums] = [slotOf(muon.model, 'master'), slotOf(muon.model, 'gradient')];
    const { tokens } = await muon.learner.step({ ...MUON, maxGradNorm: Number.POSITIVE_INFINITY });
    await adamw.learner.step({ ...MUON, optimizer: 'adamw', maxGradNorm: Number.POSITIVE_INFINITY });
    const [after, byAdamW] = [slotOf(muon.model, 'master'), slotOf(adamw.model, 'master')];

    const shapes = {
      'self_attn.qkv_proj': [6, 36],
      'self_attn.o_proj': [36, 36],
      'mlp.gate': [6, 36],
      'mlp.experts.gate_up_proj': [11, 36],
      'mlp.experts.down_proj': [36, 11],
    };
    for (const [suffix, [rows, columns]] of Object.entries(shapes)) {
      const name = `model.layers.2.${suffix}`;
      const expected = Float64Array.from(before.get(name));
      const gradient = Float64Array.from(sums.get(name), (sum) => -sum / tokens);
      for (let start = 0, size = rows * columns; start < expected.length; start += size) {
        const block = (values) => values.subarray(start, start + size);
        plainMuon(block(expected), new Float64Array(size), block(gradient), columns, MUON);
      }
      const change = (values) => values.map((value, i) => value - before.get(name)[i]);
      expect(relativeGap(change(after.get(name)), change(expected)), name).toBeLessThan(1e-3);
    }
    for (const name of ['model.embed_tokens', 'lm_head', 'model.norm'])
      expect(after.get(name)).toEqual(byAdamW.get(name));
  });

  test.each(['full', { lora: { rank: 3 } }])('learns, and resumes exactly: %j', async (train) => {
    const whole = await openTrainable({ base, train });
    const take = async ({ learner }) => {
      const [{ logprobs }] = await learner.accumulate(rowsAt(0));
      await learner.step(MUON);
      return logprobs.reduce((a, b) => a + b) / logprobs.length;
    };
    const first = await take(whole);
    await take(whole);
    const checkpoint = await whole.learner.save({ directory: join(scratchDirectory(), 'checkpoint') });
    const resumed = await openTrainable({ base, train, checkpoint });
    await take(whole);
    await take(resumed);
    expect(await take(whole)).toBeGreaterThan(first + 0.1);
    await take(resumed);
    expect(slotOf(resumed.model, 'master')).toEqual(slotOf(whole.model, 'master'));
    const variances = listTensors(join(checkpoint.location, 'adam-variance.safetensors'));
    expect(variances.filter(({ name }) => name.includes('_proj'))).toEqual([]);
  });

  test('refuses to go on with the other optimiser, keeping the gradient, until it is reset', async () => {
    const { learner } = await openTrainable({ base });
    await learner.accumulate(rowsAt(0));
    await learner.step(MUON);
    const checkpoint = await learner.save({ directory: join(scratchDirectory(), 'checkpoint') });
    const resumed = (await openTrainable({ base, checkpoint })).learner;
    await resumed.accumulate(rowsAt(1));
    await expect(resumed.step()).rejects.toThrow(InputError);
    await expect(resumed.step()).rejects.toThrow('optimizer is "adamw", but "muon" took the steps so far');
    expect((await resumed.step(MUON)).tokens).toBe(118);
    const fresh = (await openTrainable({ base, checkpoint, resetOptimizer: true })).learner;
    await fresh.accumulate(rowsAt(1));
    expect((await fresh.step()).tokens).toBe(118);
  });
});
