/** The engine's features on the CUDA device, against the CPU or against the device itself. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { imageFromFile } from '@temperkit/images';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sizesOf } from '../estimate/sizes.ts';
import { inverse, timesTransposed } from '../merging/dense.ts';
import { batchSizesOf, CPU_BATCHES } from '../ops/batch-sizes.ts';
import { settingsOf } from '../options.ts';
import { createRuntime } from '../runtime.ts';
import { writeRandomModel } from '../storage/random-model.ts';
import { onGpu, randomLlama } from '../testing/cuda.ts';
import { ALL_IDS, PROMPTS, trainedDraft } from '../testing/drafts.ts';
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
import { meanGap, relativeDistance } from '../testing/gaps.ts';
import { k3Config } from '../testing/k3.ts';

/** An untrained one. Rounding the weights of `tinyK3` to bf16 moves its gradient by half its length, on the CPU too. */
async function calmK3() {
  const directory = scratchDirectory();
  await writeRandomModel(directory, k3Config({ initializer_range: 0.03, num_experts_per_token: 4 }), { seed: 0 });
  return directory;
}

const PREFIX = randomTokens(0, 40);
const GROUP = [1, 2, 3].map((seed) => rowOf([...PREFIX, ...randomTokens(seed, 9 + seed)], PREFIX.length));

test.each([
  ['a K3', calmK3, {}],
  ['a K3, with blocks recomputed', calmK3, { activationBytes: 1 }],
  ['a prefix that micro-batches share', async () => fixture('llama'), { activationBytes: 80_000 }],
])("%s has the CPU's gradient over a prefix tree", async (_, baseOf, options) => {
  const base = await baseOf();
  const [expected, actual] = await Promise.all(
    [localRuntime(), onGpu(options)].map(async (runtime) => {
      const { model, learner } = await openTrainable({ base }, runtime);
      await learner.accumulate(GROUP);
      return [...slotOf(model, 'gradient')].filter(([, values]) => values.some(Boolean));
    }),
  );
  expect(actual.map(([name]) => name)).toEqual(expected.map(([name]) => name));
  for (const [i, [name, values]] of expected.entries())
    expect(relativeDistance(actual[i][1], values), name).toBeLessThan(0.1);
});

test('in the worker, Muon lowers the loss of a K3 with MXFP4 experts', async () => {
  const runtime = createRuntime({ device: 'cuda' });
  onTestFinished(() => runtime.close());
  const { learner } = await runtime.open({ base: await calmK3(), qat: true, train: 'full' });
  const means = [];
  for (let step = 0; step < 3; step++) {
    const [{ logprobs }] = await learner.accumulate([rowOf(randomTokens(1, 9))]);
    means.push(logprobs.reduce((sum, value) => sum + value) / logprobs.length);
    await learner.step({ optimizer: 'muon', learningRate: 0.01 });
  }
  expect(means[2]).toBeGreaterThan(means[0] + 0.5);
});

test.each(['lk', 'kl', 'hybrid'])("a draft head's step under %s moves it as on the CPU", async (loss) => {
  const [expected, actual] = await Promise.all(
    [localRuntime(), onGpu()].map(async (runtime) => {
      const { learner } = await runtime.trainDraft({
        base: fixture('llama'),
        vocabulary: ALL_IDS.slice(5),
        unroll: 2,
        loss,
      });
      const rows = [rowOf(randomTokens(3, 18), 3)];
      const [before] = await learner.accumulate(rows);
      await learner.step({ learningRate: 3e-3, epsilon: 1e-3 });
      return (await learner.accumulate(rows))[0].logprobs.map((after, i) => after - before.logprobs[i]);
    }),
  );
  expect(relativeDistance(actual, expected)).toBeLessThan(0.1);
});

test('a draft changes no token and no log-probability', async () => {
  const [base, runtime] = [fixture('llama'), onGpu()];
  const directory = await trainedDraft(localRuntime(), { base }, 25);
  const [plain, fast] = [await runtime.open({ base }), await runtime.open({ base, draft: { directory, length: 4 } })];
  const request = { prompt: PROMPTS[1], seed: 0, temperature: 0, maxTokens: 12 };
  const sample = await fast.sample(request);
  expect(sample).toMatchObject(await plain.sample(request));
  expect(sample.drafts.accepted[0]).toBeGreaterThan(0);
});

test("images get transformers' scores", async () => {
  const base = fixture('idefics3');
  const { conversations } = JSON.parse(readFileSync(join(base, 'expected.json'), 'utf8'));
  const { tokens, start, logprobs } = conversations.find(({ split }) => !split);
  const starts = [...tokens.keys()].filter((i) => tokens[i] === 257).filter((_, i) => i % 4 === 0);
  const images = await Promise.all(['wide.png', 'tall.png'].map((name) => imageFromFile(join(base, name))));
  const model = await onGpu().open({ base });
  const gapWith = async (shown) => {
    const media = shown.map((image, i) => ({ image, starts: [starts[i]] }));
    return meanGap(await model.score({ tokens, media, positions: [...tokens.keys()].slice(start) }), logprobs);
  };
  expect(await gapWith(images)).toBeLessThan(0.03);
  expect(await gapWith(images.toReversed())).toBeGreaterThan(2 * (await gapWith(images)));
});

test('weights in f32 keep an update that bf16 would round away', async () => {
  const { ops } = await onGpu().device();
  const weight = ops.createWeight({ kind: 'matrix', rows: 1, columns: 8, precision: 'f32', trainable: false });
  weight.write('master', 0, new Float32Array(8).fill(1 + 2 ** -12));
  expect(ops.linear(ops.upload(new Float32Array(8).fill(1), 1, 8), weight).output.dataSync()[0]).toBe(8 + 2 ** -9);
});

test("a fitted merge's inverse stays in f32", async () => {
  const { ops } = await onGpu().device();
  const matrix = Float32Array.from({ length: 25 }, (_, i) => (i % 6 === 0 ? 1.01 : 0.9));
  const identity = matrix.map((_, i) => Number(i % 6 === 0));
  expect(largestGap(timesTransposed(ops, inverse(ops, matrix, 5, 0.05), matrix, 5), identity)).toBeLessThan(1e-3);
});

// Only the emulation's memory can be set.
test.runIf(process.env.TEMPERKIT_CUDA_ADDON?.includes('emulated'))("sizes follow the GPU's memory", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  const settings = settingsOf({ device: 'cuda' });
  const on = (gibibytes) => {
    vi.stubEnv('TEMPERKIT_EMULATED_MB', String(gibibytes * 1024));
    return { ...batchSizesOf(settings), ...sizesOf(settings, 3.4e9) };
  };
  expect(on(2)).toMatchObject(CPU_BATCHES);
  expect(on(80)).toMatchObject({ sequences: 1280, trainingTokens: 20_480, hostCacheBytes: 0 });
  expect(on(80).cacheBytes).toBeGreaterThan(3 * on(24).cacheBytes);

  on(80);
  const model = await onGpu().open({ base: await randomLlama({ num_hidden_layers: 1 }) });
  let running = 0;
  const onToken = () => (running = Math.max(running, model.status().running));
  const prompts = Array.from({ length: 300 }, (_, i) => [i % 60, Math.floor(i / 60)]);
  await Promise.all(prompts.map((prompt) => model.sample({ prompt, seed: 0, maxTokens: 1, onToken })));
  expect(running).toBe(300);
});
