import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import {
  fixture,
  largestGap,
  localRuntime,
  openTrainable,
  randomTokens,
  rowOf,
  scratchDirectory,
  slotOf,
} from '../testing/fixtures.ts';
import { tinyK3 } from '../testing/k3.ts';
import { rowsOf } from '../testing/rows.ts';

const base = fixture('kimi-linear');
const [EXPERTS, CHOSEN] = [5, 2];
const BIASES = [1, 2].map((layer) => `model.layers.${layer}.block_sparse_moe.gate.e_score_correction_bias`);
const STILL = { learningRate: 0 };

/** Two groups, each with a shared prompt. */
const ROWS = [1, 2].flatMap((group) =>
  [3, 9, 20].map((length) => rowOf([...randomTokens(group, 15), ...randomTokens(group * 100 + length, length)], 15)),
);

const biasesOf = (model) => BIASES.map((name) => slotOf(model, 'master').get(name));

async function biasesAfter(batches, options = {}) {
  const { model, learner } = await openTrainable({ base, balanceExperts: true }, localRuntime(options));
  for (const rows of batches) await learner.accumulate(rows);
  await learner.step(STILL);
  return biasesOf(model);
}

function plainBias(logits, bias) {
  const margins = logits.map((row) => {
    const scores = row.map((logit) => 1 / (1 + Math.exp(-logit)));
    const cutoff = scores.map((score, j) => score + bias[j]).sort((a, b) => b - a)[CHOSEN];
    return scores.map((score) => score - cutoff);
  });
  const place = (1 - CHOSEN / EXPERTS) * (logits.length - 1);
  const raw = [...bias].map((_, j) => {
    const sorted = margins.map((row) => row[j]).sort((a, b) => a - b);
    const below = Math.floor(place);
    return -(sorted[below] * (below + 1 - place) + sorted[below + 1] * (place - below));
  });
  return raw.map((value) => value - raw.reduce((a, b) => a + b) / EXPERTS);
}

describe('the new bias', () => {
  test("is the float64 quantile over every row's tokens", async () => {
    const runtime = localRuntime();
    const { model } = await openTrainable({ base }, runtime);
    const { experts } = (await runtime.device()).ops;
    const [route, logits] = [experts.route.bind(experts), [[], []]];
    let calls = 0;
    vi.spyOn(experts, 'route').mockImplementation((x, ...rest) => {
      logits[calls++ % 2].push(...rowsOf(x));
      return route(x, ...rest);
    });
    for (const { tokens } of ROWS) await model.score({ tokens });
    const [before, after] = [biasesOf(model), await biasesAfter([ROWS])];
    for (const layer of [0, 1]) {
      expect(largestGap(after[layer], plainBias(logits[layer], before[layer]))).toBeLessThan(1e-6);
      expect(largestGap(after[layer], before[layer])).toBeGreaterThan(0.01);
    }
  });

  test('is the same bits however the rows are split, shared or recomputed', async () => {
    const whole = await biasesAfter([ROWS]);
    expect(await biasesAfter(ROWS.toReversed().map((row) => [row]))).toEqual(whole);
    expect(await biasesAfter([ROWS], { activationBytes: 1, threads: 1 })).toEqual(whole);
  });

  test('ignores what is only scored or sampled, and a step that was dropped', async () => {
    const { model, learner } = await openTrainable({ base, balanceExperts: true });
    const invalid = rowOf(randomTokens(7, 30));
    await learner.accumulate([{ ...invalid, objective: { kind: 'weights', weights: Array(29).fill(1e38) } }]);
    expect((await learner.step(STILL)).skipped).toBe('non-finite');
    await model.score({ tokens: randomTokens(8, 30) });
    await learner.accumulate(ROWS);
    await model.sample({ prompt: [1, 2], maxTokens: 5, seed: 0 });
    await learner.step(STILL);
    expect(biasesOf(model)).toEqual(await biasesAfter([ROWS]));
  });
});

test('it evens out the load, measured each step on tokens that it has not seen', async () => {
  const config = { num_experts: 8, num_nextn_predict_layers: 1, num_hidden_layers: 2 };
  const attention = { num_heads: 1, head_dim: 8, kda_layers: [1], full_attn_layers: [2], short_conv_kernel_size: 4 };
  const { learner } = await openTrainable({
    base: tinyK3({ ...config, linear_attn_config: attention }),
    balanceExperts: true,
  });
  const loads = [];
  for (let step = 0; step < 5; step++) {
    await learner.accumulate(Array.from({ length: 10 }, (_, row) => rowOf(randomTokens(100 * step + row, 100))));
    loads.push((await learner.step(STILL)).expertLoad);
  }
  expect(loads[0]).toBeGreaterThan(2);
  expect(loads.at(-1)).toBeLessThan(1.3);
});

test.each(['full', { lora: { rank: 2 } }])('the bias is saved, resumed and exported: %j', async (train) => {
  const runtime = localRuntime();
  const { tokens } = ROWS[2];
  const untouched = await runtime.open({ base });
  const before = await untouched.score({ tokens });
  const { model, learner } = await openTrainable({ base, train, balanceExperts: true }, runtime);
  await learner.accumulate(ROWS);
  await learner.step(STILL);
  const after = await model.score({ tokens });
  expect(largestGap(after, before)).toBeGreaterThan(0.01);

  const [checkpoint, directory] = [
    await learner.save({ directory: join(scratchDirectory(), 'saved') }),
    scratchDirectory(),
  ];
  await runtime.export({ base, checkpoint, directory, dtype: 'bf16' });
  const resumed = await openTrainable({ base, train, checkpoint }, runtime);
  expect(biasesOf(resumed.model)).toEqual(biasesOf(model));
  expect(biasesOf((await openTrainable({ base: directory }, runtime)).model)).toEqual(biasesOf(model));
  expect(await (await runtime.open({ base, checkpoint })).score({ tokens })).toEqual(after);
  expect(await untouched.score({ tokens })).toEqual(before);

  // Without the setting, no optimiser moves it.
  await resumed.learner.accumulate(ROWS);
  await resumed.learner.step({ learningRate: 0.1, weightDecay: 1 });
  expect(biasesOf(resumed.model)).toEqual(biasesOf(model));
});

test('a model whose routers have no bias is refused', async () => {
  await expect(openTrainable({ base: fixture('qwen3-moe'), balanceExperts: true })).rejects.toThrow(
    'this qwen3_moe model has none',
  );
});
