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
