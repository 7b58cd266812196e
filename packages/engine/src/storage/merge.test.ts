import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  fixture,
  largestGap,
  localRuntime,
  openTrainable,
  randomTokens,
  rowOf,
  scratchDirectory,
} from '../testing/fixtures.ts';
import { ModelFolder } from './model-folder.ts';
import { writeRandomModel } from './random-model.ts';

const fresh = () => join(scratchDirectory(), 'model');

async function tuned(base, seed) {
  const { learner } = await openTrainable({ base, train: 'full' });
  await learner.accumulate([rowOf(randomTokens(seed, 20))]);
  await learner.step({ learningRate: 1e-2 });
  const directory = fresh();
  await localRuntime().export({ base, directory, checkpoint: await learner.save({ directory: fresh() }) });
  return directory;
}

function valuesOf(directory) {
  const { architecture, tensors } = new ModelFolder(directory);
  return architecture.parameters.flatMap((spec) => [...tensors.read(spec)]);
}

test.each(['llama', 'qwen3-moe'])('%s gains the weighted change of each fine-tuning', async (name) => {
  const base = fixture(name);
  const [one, other, directory] = [await tuned(base, 1), await tuned(base, 2), fresh()];
  await localRuntime().merge({
    base,
    directory,
    models: [
      { model: one, weight: 1 },
      { model: other, weight: -0.5 },
    ],
  });
  const [start, a, b, merged] = [base, one, other, directory].map(valuesOf);
  expect(largestGap(a, b)).toBeGreaterThan(1e-2);
  expect(
    largestGap(
      merged,
      start.map((value, i) => a[i] - 0.5 * (b[i] - value)),
    ),
  ).toBeLessThan(1e-6);
});

test('refuses a model of another shape or another origin, and writes nothing', async () => {
  const [base, stranger, directory] = [fixture('llama'), fresh(), fresh()];
  await writeRandomModel(stranger, JSON.parse(readFileSync(join(base, 'config.json'), 'utf8')), { seed: 9 });
  const merging = (model) => localRuntime().merge({ base, directory, models: [{ model, weight: 1 }] });
  await expect(merging(fixture('qwen3'))).rejects.toThrow(/not a fine-tuning of .* other shapes/);
  await expect(merging(stranger)).rejects.toThrow(/not a fine-tuning of .* unlike its own/);
  expect(existsSync(directory)).toBe(false);
});

const texts = (seed, offset) => [0, 1].map((i) => randomTokens(seed + i, 6, 3).map((token) => token + offset));

test.each([
  ['llama', 'native'],
  ['llama', 'wasm'],
  ['qwen3-moe', 'native'],
])('a fitted %s on %s is nearer to each model on its own text than their sum or mean is', async (name, backend) => {
  const [base, runtime] = [fixture(name), localRuntime({ backend })];
  const models = [
    { model: await tuned(base, 1), weight: 1, sequences: texts(3, 0) },
    { model: await tuned(base, 2), weight: 1, sequences: texts(5, 30) },
  ];
  const scoresOf = async (folder, sequences) => {
    const model = await runtime.open({ base: folder });
    return (await Promise.all(sequences.map((tokens) => model.score({ tokens })))).flatMap((scores) => [...scores]);
  };
  const errorOf = async (parts) => {
    const directory = fresh();
    await runtime.merge({ base, directory, models: parts });
    let squares = 0;
    for (const { model, sequences } of models) {
      const [own, merged] = [await scoresOf(model, sequences), await scoresOf(directory, sequences)];
      for (const [i, score] of own.entries()) squares += (score - merged[i]) ** 2;
    }
    return squares;
  };
  const plain = (weight) => errorOf(models.map(({ model }) => ({ model, weight })));
  expect(await errorOf(models)).toBeLessThan(0.7 * Math.min(await plain(1), await plain(0.5)));
});

test('a fit to one model is that model, and a fit needs text for all', async () => {
  const [base, directory] = [fixture('llama'), fresh()];
  const only = { model: await tuned(base, 1), weight: 3, sequences: texts(3, 0) };
  const merging = (...models) => localRuntime().merge({ base, directory, models });
  await expect(merging(only, { model: base, weight: 1 })).rejects.toThrow(/sequences of token ids for every one/);
  await expect(merging({ ...only, sequences: [[1, 67]] })).rejects.toThrow(/67/);
  await merging(only);
  // A hundredth of the change.
  expect(largestGap(valuesOf(directory), valuesOf(only.model))).toBeLessThan(1e-4);
});
