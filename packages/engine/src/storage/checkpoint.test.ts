import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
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
import { listTensors } from '../weights/safetensors.ts';
import { writeDirectory } from './atomic-directory.ts';

const base = fixture('llama');
const LORA = { lora: { rank: 4 } };
const tokens = randomTokens(0, 30);
const fresh = () => join(scratchDirectory(), 'new');

async function learn(learner, steps) {
  for (const step of steps) {
    await learner.accumulate([rowOf(randomTokens(step, 20))]);
    await learner.step({ learningRate: 3e-3, weightDecay: 0.1 });
  }
}

async function trained(options = {}) {
  const opened = await openTrainable({ base, ...options });
  await learn(opened.learner, [1, 2, 3]);
  return { ...opened, checkpoint: await opened.learner.save({ directory: fresh() }) };
}

describe.each(['full', LORA])('with %j', (train) => {
  test('resumed equals uninterrupted, on another number of threads, and a reset optimiser does not', async () => {
    const { model, learner, checkpoint } = await trained({ train });
    const resumed = await openTrainable({ base, train, checkpoint }, localRuntime({ threads: 3 }));
    const reset = await openTrainable({ base, train, checkpoint, resetOptimizer: true });
    const light = await openTrainable({
      base,
      train,
      checkpoint: await learner.save({ directory: fresh(), optimizer: false }),
    });
    for (const each of [learner, resumed.learner, reset.learner, light.learner]) await learn(each, [4, 5, 6]);
    expect(resumed.model.version).toBe(6);
    expect(slotOf(resumed.model, 'master')).toEqual(slotOf(model, 'master'));
    expect(slotOf(reset.model, 'master')).not.toEqual(slotOf(model, 'master'));
    expect(slotOf(light.model, 'master')).toEqual(slotOf(reset.model, 'master'));
  });

  test.each(['llama', 'llama3', 'llama-bias'])(
    '%s reloads and exports as it was saved, and not as its base',
    async (name) => {
      const { model, checkpoint } = await trained({ base: fixture(name), train });
      const runtime = localRuntime();
      const directory = fresh();
      await runtime.export({ base: fixture(name), checkpoint, directory });
      const scoreOf = async (options) => (await runtime.open(options)).score({ tokens });
      const expected = await model.score({ tokens });
      expect(await scoreOf({ base: fixture(name), checkpoint })).toEqual(expected);
      expect(largestGap(await scoreOf({ base: directory }), expected)).toBeLessThanOrEqual(train === 'full' ? 0 : 1e-4);
      expect(largestGap(await scoreOf({ base: fixture(name) }), expected)).toBeGreaterThan(0.02);
    },
  );
});

test('a merged LoRA is exported in f32 unless the user asks for less', async () => {
  const { checkpoint } = await trained({ train: LORA });
  for (const [dtype, stored, label] of [
    [undefined, 'F32', 'float32'],
    ['bf16', 'BF16', 'bfloat16'],
  ]) {
    const directory = fresh();
    await localRuntime().export({ base, checkpoint, directory, dtype });
    expect(new Set(listTensors(join(directory, 'model.safetensors')).map((tensor) => tensor.dtype))).toEqual(
      new Set([stored]),
    );
    expect(JSON.parse(readFileSync(join(directory, 'config.json'), 'utf8')).torch_dtype).toBe(label);
  }
});

test('adapters share one frozen base, which outlives any one of them', async () => {
  const { checkpoint, model } = await trained({ train: LORA });
  const runtime = localRuntime();
  const [first, second] = [await runtime.open({ base }), await runtime.open({ base, checkpoint })];
  expect(second.weights.sets[0]).toBe(first.weights.sets[0]);
  await first.close();
  expect(await second.score({ tokens })).toEqual(await model.score({ tokens }));
});

const edit = (file, change) => writeFileSync(file, change(readFileSync(file)));

test.each([
  ['weights.safetensors', (file) => truncateSync(file, 500), 'is damaged: it has 500 bytes'],
  [
    'adam-mean.safetensors',
    (file) => edit(file, (bytes) => bytes.fill(1, 9000, 9001)),
    'is damaged: its contents have changed',
  ],
  ['adam-variance.safetensors', (file) => rmSync(file), 'is missing'],
  ['checkpoint.json', (file) => truncateSync(file, 20), 'cannot be read as JSON'],
  [
    'checkpoint.json',
    (file) => edit(file, (json) => `${json}`.replace('"formatVersion": 1', '"formatVersion": 2')),
    'formatVersion is 2',
  ],
])('damage to %s is named by verify and by open: %#', async (name, damage, message) => {
  const { checkpoint } = await trained();
  damage(join(checkpoint.location, name));
  const runtime = localRuntime();
  const named = new RegExp(`${name}.*${message}`);
  await expect(runtime.verify({ base, checkpoint })).rejects.toThrow(named);
  await expect(runtime.open({ base, checkpoint, train: 'full' })).rejects.toThrow(named);
});

test('a checkpoint is refused on another base, or for another kind of training', async () => {
  const { checkpoint } = await trained();
  const runtime = localRuntime();
  await expect(runtime.open({ base: fixture('qwen2'), checkpoint })).rejects.toThrow('trained from another base model');
  await expect(runtime.open({ base, checkpoint, train: LORA })).rejects.toThrow(
    'saved by full fine-tuning, not LoRA of rank 4',
  );
});

test('a folder is written whole or not at all, and never over another', () => {
  const parent = scratchDirectory();
  const target = join(parent, 'model');
  const fillDisk = (staging) => {
    writeFileSync(join(staging, 'half'), 'x');
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  };
  expect(() => writeDirectory(target, fillDisk)).toThrow('the disk is full');
  expect(readdirSync(parent)).toEqual([]);

  mkdirSync(join(parent, '.model.partial'));
  writeFileSync(join(parent, '.model.partial', 'stale'), 'x');
  writeDirectory(target, (staging) => writeFileSync(join(staging, 'whole'), 'x'));
  expect([readdirSync(parent), readdirSync(target)]).toEqual([['model'], ['whole']]);
  expect(() => writeDirectory(target, () => {})).toThrow('already exists');
  expect(existsSync(join(target, 'whole'))).toBe(true);
});
