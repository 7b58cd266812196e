import { join } from 'node:path';
import { createRandom, randomNormal } from '@temperkit/core';
import { sftRow } from '@temperkit/rl';
import { describe, expect, test, vi } from 'vitest';
import { ModelFolder } from '../../storage/model-folder.ts';
import {
  largestGap,
  localRuntime,
  openTrainable,
  randomTokens,
  relativeGap,
  rowOf,
  scratchDirectory,
  slotOf,
} from '../../testing/fixtures.ts';
import { TINY_K3, tinyK3 } from '../../testing/k3.ts';
import { dot, K3InFloat64 } from '../../testing/k3-in-float64.ts';

const tokens = randomTokens(1, 24);
const MTP = { num_nextn_predict_layers: 1, mtp_loss_scaling_factor: 0.3 };
const LORA = { lora: { rank: 4 } };

describe('against the formulas in float64', () => {
  test.each([
    ['native', {}],
    ['wasm', {}],
    ['native', { attn_res_block_size: 1, routed_scaling_factor: 2.5, v_head_dim: 12, activation_situ_beta: 0.5 }],
    ['native', { attn_res_block_size: 9, qk_rope_head_dim: 0, v_head_dim: 6, activation_situ_linear_beta: 1 }],
  ])('on %s with %j, log-probabilities agree', async (backend, changes) => {
    const base = tinyK3(changes);
    const model = await localRuntime({ backend }).open({ base });
    const text = backend === 'wasm' ? tokens.slice(0, 7) : tokens.slice(0, 18);
    expect(largestGap(await model.score({ tokens: text }), new K3InFloat64(base).logprobs(text).own)).toBeLessThan(
      1e-4,
    );
  });

  test("every parameter's gradient over a prefix tree, with multi-token prediction, agrees with finite differences", async () => {
    const base = tinyK3({
      ...{ hidden_size: 8, intermediate_size: 6, moe_intermediate_size: 5, routed_expert_hidden_size: 6 },
      ...{ num_hidden_layers: 3, ...MTP },
      linear_attn_config: { ...TINY_K3.linear_attn_config, kda_layers: [1, 3], full_attn_layers: [2], head_dim: 3 },
    });
    const sequences = [tokens.slice(0, 6), [...tokens.slice(0, 3), 5, 6], [tokens[0], 7, 8]];
    const { model, learner } = await openTrainable({ base });
    await learner.accumulate(sequences.map((sequence) => rowOf(sequence)));
    const [oracle, gradients, random] = [new K3InFloat64(base), slotOf(model, 'gradient'), createRandom(1)];
    for (const spec of new ModelFolder(base).architecture.parameters) {
      const gradient = [...gradients.get(spec.name)];
      const direction = gradient.map(() => randomNormal(random));
      const objectiveAfter = (step) => {
        let next = 0;
        for (const { tensor, rows } of spec.parts) {
          const values = oracle.tensors.get(tensor);
          for (let i = 0; i < rows * spec.columns; i++) values[i] += step * direction[next++];
        }
        const scored = sequences.map((sequence) => oracle.logprobs(sequence));
        return scored
          .flatMap(({ own, ahead }) => [...own, ...ahead.map((value) => 0.3 * value)])
          .reduce((a, b) => a + b);
      };
      const slope = (objectiveAfter(1e-8) - objectiveAfter(-1e-8)) / 1e-8;
      const tolerance = 1e-4 + 2e-4 * Math.sqrt(dot(gradient, gradient));
      expect(Math.abs(dot(gradient, direction) - slope), spec.name).toBeLessThan(tolerance);
    }
  });
});

test.each(['full', LORA])('with %j, recomputing blocks gives the gradients that keeping them does', async (train) => {
  const base = tinyK3(MTP);
  const [kept, recomputed] = await Promise.all(
    [2 ** 30, 1].map(async (activationBytes) => {
      const runtime = localRuntime({ activationBytes });
      const { model, learner } = await openTrainable({ base, train }, runtime);
      const blocks = vi.spyOn((await runtime.device()).ops.delta, 'attention');
      await learner.accumulate([rowOf(tokens)]);
      expect(blocks).toHaveBeenCalledTimes(activationBytes === 1 ? 6 : 3);
      return [...slotOf(model, 'gradient').values()].flatMap((values) => [...values]);
    }),
  );
  expect(relativeGap(recomputed, kept)).toBeLessThan(1e-5);
});

test.each(['full', LORA])('with %j, sampler and trainer agree bit for bit, and so does the export', async (train) => {
  const [base, runtime, scratch] = [tinyK3({}, 'bf16'), localRuntime(), scratchDirectory()];
  const { model, learner } = await openTrainable({ base, train }, runtime);
  const requests = [1, 17, 45].flatMap((length) =>
    [1, 2, 3].map((seed) => ({ prompt: tokens.concat(tokens).slice(0, length), seed, maxTokens: 7 * seed })),
  );
  const before = await model.score({ tokens });
  for (let step = 0; step < 2; step++) {
    const samples = await Promise.all(requests.map((request) => model.sample(request)));
    const rows = requests.map(({ prompt }, i) => rowOf([...prompt, ...samples[i].tokens], prompt.length));
    const trained = await learner.accumulate(rows);
    expect(trained.map(({ logprobs }) => [...logprobs])).toEqual(samples.map(({ logprobs }) => logprobs));
    await learner.step({ learningRate: 3e-3 });
  }
  const after = await model.score({ tokens });
  expect(largestGap(after, before)).toBeGreaterThan(0.05);
  const checkpoint = await learner.save({ directory: join(scratch, 'checkpoint') });
  expect(await (await runtime.open({ base, checkpoint })).score({ tokens })).toEqual(after);
  await runtime.export({ base, checkpoint, directory: join(scratch, 'export') });
  const exported = await (await runtime.open({ base: join(scratch, 'export') })).score({ tokens });
  expect(largestGap(exported, after)).toBeLessThanOrEqual(train === 'full' ? 0 : 1e-4);
});

test('supervised rows train the multi-token prediction layer, with Muon and balancing too; RL rows do not', async () => {
  const [base, runtime, scratch] = [tinyK3(MTP), localRuntime(), scratchDirectory()];
  const { model, learner } = await openTrainable({ base, balanceExperts: true }, runtime);
  const row = rowOf(tokens.slice(0, 10));
  const samplerLogprobs = await model.score(row);
  const advantages = samplerLogprobs.map(() => 1);
  const objective = { kind: 'policy', advantages, samplerLogprobs, ratioBounds: [0.5, 2], logRatioPenalty: 0 };
  await learner.accumulate([{ ...row, objective }]);
  expect(slotOf(model, 'gradient').get('language_model.model.layers.5.eh_proj').some(Boolean)).toBe(false);

  for (let step = 0; step < 12; step++) {
    await learner.accumulate([row]);
    await learner.step({ learningRate: 3e-2, optimizer: 'muon' });
  }
  const checkpoint = await learner.save({ directory: join(scratch, 'checkpoint'), optimizer: false });
  await runtime.export({ base, checkpoint, directory: join(scratch, 'export') });
  const lossOf = (folder) => -new K3InFloat64(folder).logprobs(row.tokens).ahead.reduce((a, b) => a + b) / 8;
  expect(lossOf(base)).toBeGreaterThan(4);
  expect(lossOf(join(scratch, 'export'))).toBeLessThan(1);
});

test.for([
  ['signed', [1, -1, 0.5]],
  ['positive', [0.2, 2, 0.5]],
  ['unit', [1, 1, 1]],
])(
  "%s weights of a user's own loss train as if there were no MTP loss, even beside an SFT row",
  async ([, weights]) => {
    const own = { ...rowOf(tokens.slice(0, 5), 2), objective: { kind: 'weights', weights } };
    const gradientOf = async (factor, rows) => {
      const { model, learner } = await openTrainable({ base: tinyK3({ ...MTP, mtp_loss_scaling_factor: factor }) });
      await learner.accumulate(rows);
      return slotOf(model, 'gradient');
    };
    const [given, plain] = [await gradientOf(0.3, [own]), await gradientOf(0, [own])];
    expect([...given.keys()].filter((name) => largestGap(given.get(name), plain.get(name)) > 0)).toEqual([]);
    const shown = sftRow(rowOf(tokens.slice(6, 10)));
    const layerAfter = async (rows) => (await gradientOf(0.3, rows)).get('language_model.model.layers.5.eh_proj');
    expect(relativeGap(await layerAfter([own, shown]), await layerAfter([shown]))).toBeLessThan(1e-5);
  },
);

test('prompts are shared, a pause costs nothing, and part of an old sequence is reused from a checkpoint', async () => {
  const [base, runtime] = [tinyK3(), localRuntime()];
  const [model, fresh] = [await runtime.open({ base }), await localRuntime().open({ base })];
  const embed = vi.spyOn((await runtime.device()).ops, 'embed');
  const fed = () => embed.mock.calls.splice(0).reduce((sum, [, ids]) => sum + ids.length, 0);
  const prompt = randomTokens(1, 70);
  const samples = await Promise.all([1, 2, 3].map((seed) => model.sample({ prompt, seed, maxTokens: 50 })));
  expect(fed()).toBe(70 + 3 * 49);

  const resumed = await model.sample({ prompt: [...prompt, ...samples[0].tokens], seed: 1, maxTokens: 5 });
  expect(fed()).toBe(5);
  expect(resumed.logprobs).toEqual((await fresh.sample({ prompt, seed: 1, maxTokens: 55 })).logprobs.slice(50));

  const branch = { prompt: [...prompt.slice(0, 55), 1, 2], seed: 1, maxTokens: 1 };
  expect(await model.sample(branch)).toEqual(await fresh.sample(branch));
  expect(fed()).toBe(57 - 48);
});

test('samples are the same when their caches are pushed out to the host and brought back', async () => {
  const [base, runtime] = [tinyK3(), localRuntime({ cacheBytes: 150_000, hostCacheBytes: 2 ** 24 })];
  const requests = [1, 2, 3, 4].map((seed) => ({ prompt: randomTokens(seed, 5), seed, maxTokens: 40 }));
  const sampleAll = async (on) => {
    const model = await on.open({ base });
    return Promise.all(requests.map((request) => model.sample(request)));
  };
  const created = vi.spyOn((await runtime.device()).ops.delta, 'createCache');
  expect(await sampleAll(runtime)).toEqual(await sampleAll(localRuntime()));
  expect(created.mock.calls.some(([, saved]) => saved)).toBe(true);
});

test('a request does not wait for a running one whose state has passed what they share', async () => {
  const model = await localRuntime().open({ base: tinyK3() });
  const finished = [];
  const prompt = randomTokens(1, 80);
  await Promise.all([
    model.sample({ prompt, seed: 1, maxTokens: 20 }).then(() => finished.push('long')),
    model.sample({ prompt: prompt.slice(0, 30), seed: 1, maxTokens: 2 }).then(() => finished.push('short')),
  ]);
  expect(finished).toEqual(['short', 'long']);
});
