import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { imageFromFile, imageFromPixels } from '@temperkit/images';
import { describeCpu } from '@temperkit/native';
import { expect, onTestFinished, test } from 'vitest';
import { openOps } from '../ops/backends.ts';
import { NativeOps } from '../ops/native.ts';
import {
  fixture,
  largestGap,
  localRuntime,
  openTrainable,
  relativeGap,
  rowOf,
  scratchDirectory,
  slotOf,
} from '../testing/fixtures.ts';
import { listTensors } from '../weights/safetensors.ts';
import { TensorSet } from '../weights/tensor-set.ts';

const base = fixture('idefics3');
const { conversations } = JSON.parse(readFileSync(join(base, 'expected.json'), 'utf8'));
const [wide, tall] = await Promise.all(['wide.png', 'tall.png'].map((name) => imageFromFile(join(base, name))));
const [PLACEHOLDER, TILE] = [257, 4];
const from = (first, end) => Array.from({ length: end - first }, (_, i) => first + i);

/** The wide picture is a grid of 2 × 3 when split, and the tall one of 3 × 1. */
function requestOf({ tokens, start, split }) {
  const starts = from(0, tokens.length)
    .filter((i) => tokens[i] === PLACEHOLDER)
    .filter((_, i) => i % TILE === 0);
  const media = [
    { image: wide, starts: starts.splice(0, split ? 7 : 1) },
    { image: tall, starts },
  ];
  return { tokens, media, positions: from(start, tokens.length) };
}

const WORDS = [...from(1, 60), ...Array(TILE).fill(PLACEHOLDER), 8, 9];
const about = (image) => ({ prompt: WORDS, media: [{ image, starts: [59] }], maxTokens: 12, seed: 3 });
const plain = (level) => imageFromPixels({ width: 2, height: 2, data: new Uint8Array(12).fill(level) });

test.each(['native', 'wasm'])(
  'scores as transformers does on %s, with two images, whole and split',
  async (backend) => {
    const model = await localRuntime({ backend }).open({ base });
    for (const expected of conversations) {
      expect(largestGap(await model.score(requestOf(expected)), expected.logprobs)).toBeLessThan(2e-5);
    }
  },
);

test("has transformers' gradient, and none for the tower", async () => {
  const { model, learner } = await openTrainable({ base }, localRuntime({ matmul: 'f32' }));
  const { tokens, media, positions } = requestOf(conversations[0]);
  await learner.accumulate([{ ...rowOf(tokens, positions[0]), media }]);
  const expected = new TensorSet(listTensors(join(base, 'gradients.safetensors')), base);
  const own = slotOf(model, 'gradient');
  const specs = model.weights.trainable.parameters.map(({ spec }) => spec).filter(({ name }) => name !== 'lm_head');
  for (const spec of specs) {
    expect(spec.name).toContain('text_model');
    expect(
      relativeGap(
        own.get(spec.name).map((sum) => sum / positions.length),
        expected.read(spec),
      ),
    ).toBeLessThan(1e-4);
  }
});

test("the tower's kernels agree with stock tfjs, with the same bits on any number of threads", async () => {
  const run = (ops, rows) => {
    const values = (length) => new Float32Array(length).map((_, i) => 3 * Math.sin(i * i) + 1);
    const vector = () => {
      const weight = ops.createWeight({ kind: 'vector', rows: 1, columns: 70, precision: 'f32', trainable: false });
      weight.write('master', 0, values(70));
      return weight;
    };
    const x = ops.upload(values(rows * 70), rows, 70);
    const { encoder } = ops;
    const all = [
      encoder.layerNorm(x, vector(), vector(), 1e-3),
      encoder.gelu(x),
      encoder.fullAttention(x, { queries: 5, keys: 1, size: 10 }),
    ];
    return all.map((y) => y.dataSync());
  };
  const reference = await openOps('wasm');
  for (const isa of describeCpu().supported) {
    const [one, three] = [1, 3].map((threads) => new NativeOps({ isa, threads }));
    onTestFinished(() => [one, three].forEach((ops) => void ops.close()));
    for (const rows of [1, 17, 203]) {
      const [own, expected] = [run(one, rows), run(reference, rows)];
      expect(run(three, rows)).toEqual(own);
      for (const [i, values] of own.entries()) expect(relativeGap(values, expected[i])).toBeLessThan(2e-5);
    }
  }
});

test.each([{}, { imageCacheBytes: 0, cacheBytes: 1e5, activationBytes: 4e5 }])(
  'two images behind the same words share nothing, and sampler and trainer agree bit for bit, under %j',
  async (limits) => {
    const images = [wide, tall, await plain(0), await plain(1)];
    const alone = [];
    for (const image of images) alone.push(await (await localRuntime().open({ base })).sample(about(image)));
    expect(new Set(alone.map(({ logprobs }) => logprobs[0])).size).toBe(images.length);

    const { model, learner } = await openTrainable({ base }, localRuntime(limits));
    // At once, they could be twins or fork a prefix. In turn, they could take a cache from the pool.
    const twice = [...images, ...images];
    expect(await Promise.all(twice.map((image) => model.sample(about(image))))).toEqual([...alone, ...alone]);
    for (const [i, image] of images.entries()) expect(await model.sample(about(image))).toEqual(alone[i]);

    const rows = twice.map((image, i) => ({
      ...rowOf([...WORDS, ...alone[i % 4].tokens], WORDS.length),
      media: about(image).media,
    }));
    const expected = twice.map((_, i) => Float32Array.from(alone[i % 4].logprobs));
    const positions = from(WORDS.length, WORDS.length + 12);
    expect(await Promise.all(rows.map((row) => model.score({ ...row, positions })))).toEqual(expected);
    expect((await learner.accumulate(rows)).map(({ logprobs }) => logprobs)).toEqual(expected);
  },
);

test('a group, a later step and the export pay for an image once, and another tower pays again', async () => {
  const runtime = localRuntime();
  const { model, learner } = await openTrainable({ base, train: { lora: { rank: 2 } } }, runtime);
  await Promise.all(from(0, 8).map((seed) => model.sample({ ...about(wide), seed })));
  expect(model.status().reusedTokens).toBeGreaterThanOrEqual(7 * (WORDS.length - 1));
  const row = { ...rowOf(WORDS, WORDS.length - 1), media: about(wide).media };
  const before = await model.score(row);
  // Not awaited one by one: they must take effect in this order all the same.
  const [fresh] = await Promise.all([
    model.score({ ...row, media: about(tall).media }),
    learner.accumulate([row]),
    learner.step({ learningRate: 0.05 }),
  ]);
  expect(fresh).toEqual(await (await runtime.open({ base })).score({ ...row, media: about(tall).media }));
  const [after, directory] = [await model.score(row), join(scratchDirectory(), 'export')];
  expect(largestGap(before, after)).toBeGreaterThan(0.01);
  await runtime.export({ base, directory, checkpoint: await learner.save({ directory: `${directory}-checkpoint` }) });
  const exported = await runtime.open({ base: directory });
  expect(largestGap(await exported.score(row), after)).toBeLessThan(1e-4);
  expect([exported.weights.images, model.weights.images.encodedTiles]).toEqual([model.weights.images, 2]);
  expect(exported.weights.images).toBe(model.weights.images);

  const other = join(scratchDirectory(), 'other');
  cpSync(base, other, { recursive: true });
  const file = join(other, 'processor_config.json');
  writeFileSync(file, readFileSync(file, 'utf8').replace('0.5,', '0.1,'));
  expect(await (await runtime.open({ base: other })).score(row)).not.toEqual(before);
});

test('refuses a table that does not fit its tokens, and images for a model of text', async () => {
  const runtime = localRuntime();
  const model = await runtime.open({ base });
  await expect(model.sample({ ...about(wide), media: undefined })).rejects.toThrow("an image's tokens at 59");
  await expect(model.score({ tokens: WORDS, media: [{ image: wide, starts: [58] }] })).rejects.toThrow('a tile at 58');
  await expect(model.score({ tokens: WORDS, media: [{ image: 'a.png', starts: [59] }] })).rejects.toThrow(
    'expected an image',
  );
  await expect(model.sample(about({ ...wide, hash: tall.hash }))).rejects.toThrow('has changed');
  const text = await runtime.open({ base: fixture('llama') });
  await expect(text.sample({ ...about(wide), prompt: [1, 2] })).rejects.toThrow('this llama model reads only text');
  const stopped = await model.sample({ ...about(await plain(9)), signal: AbortSignal.abort() });
  expect([stopped.stopReason, model.weights.images.encodedTiles]).toEqual(['aborted', 0]);
});
