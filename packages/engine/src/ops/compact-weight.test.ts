import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeRandomModel } from '../storage/random-model.ts';
import {
  fixture,
  localRuntime,
  openTrainable,
  randomTokens,
  rowOf,
  scratchDirectory,
  slotOf,
} from '../testing/fixtures.ts';

/** Its tables and its MLP's stacked matrix are large, and their parts do not start at whole panels. */
async function largeModel() {
  const config = JSON.parse(readFileSync(join(fixture('llama'), 'config.json'), 'utf8'));
  const sizes = { vocab_size: 4101, hidden_size: 64, intermediate_size: 2056, num_hidden_layers: 1 };
  const base = scratchDirectory();
  await writeRandomModel(base, { ...config, ...sizes }, { seed: 0, dtype: 'bf16', period: 4093 });
  return base;
}

async function stepOn(learner, seed, optimizer) {
  await learner.accumulate([rowOf(randomTokens(seed, 20, 4101))]);
  return learner.step({ learningRate: 1e-3, optimizer });
}

const bytesOf = (model) =>
  Buffer.concat([...slotOf(model, 'master').values()].map(({ buffer }) => Buffer.from(buffer)));

test.each(['adamw', 'muon'])('under %s, a checkpoint goes on to the same bits', async (optimizer) => {
  const base = await largeModel();
  const first = await openTrainable({ base });
  for (const seed of [1, 2]) await stepOn(first.learner, seed, optimizer);
  const checkpoint = await first.learner.save({ directory: join(scratchDirectory(), 'checkpoint') });
  const second = await openTrainable({ base, checkpoint });
  for (const seed of [3, 4]) {
    expect((await stepOn(second.learner, seed, optimizer)).gradNorm).toBe(
      (await stepOn(first.learner, seed, optimizer)).gradNorm,
    );
  }
  expect(bytesOf(second.model).equals(bytesOf(first.model))).toBe(true);
});

test('a large matrix trains in 10.0625 bytes a weight, or in 18 with 32-bit moments, as estimated', async () => {
  const base = await largeModel();
  const [saved, estimated] = [[], []];
  for (const optimizerBits of [32, undefined]) {
    const runtime = localRuntime({ optimizerBits });
    await stepOn((await openTrainable({ base }, runtime)).learner, 1);
    saved.push((await runtime.device()).ops.usedBytes());
    estimated.push((await runtime.estimateMemory({ base, train: 'full' })).weightBytes);
  }
  expect((saved[0] - saved[1]) / (estimated[0] - estimated[1])).toBeCloseTo(1, 1);
  expect(estimated[0] - estimated[1]).toBeGreaterThanOrEqual((18 - 10.0625) * 64 * (4101 + 2 * 2056));
});
