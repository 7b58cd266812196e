import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import { writeRandomModel } from '../storage/random-model.ts';
import {
  fixture,
  largestGap,
  localRuntime,
  openTrainable,
  randomTokens,
  rowOf,
  scratchDirectory,
} from '../testing/fixtures.ts';
import { createHub } from '../testing/hub.ts';
import { transposed } from './updates.ts';

const TOKENS = randomTokens(1, 20);
const madeByPeft = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));

beforeEach(() => {
  vi.stubEnv('HF_HOME', scratchDirectory());
  vi.stubEnv('HF_HUB_OFFLINE', '1');
});

async function scoreOf(base: string, tokens = TOKENS) {
  const model = await localRuntime().open({ base });
  return model.score({ tokens }).finally(() => model.close());
}

async function trained(base: string, options = {}) {
  const runtime = localRuntime();
  const { model, learner } = await openTrainable({ base, train: { lora: { rank: 3, alpha: 5 } }, ...options }, runtime);
  for (let step = 0; step < 2; step++) {
    await learner.accumulate([rowOf(TOKENS)]);
    await learner.step({ learningRate: 1e-2 });
  }
  const logprobs = await model.score({ tokens: TOKENS });
  const checkpoint = await learner.save({ directory: join(scratchDirectory(), 'checkpoint'), optimizer: false });
  await model.close();
  const directory = join(scratchDirectory(), 'adapter');
  return { logprobs, directory, write: () => runtime.export({ base, checkpoint, directory, format: 'peft' }) };
}

/** Wide enough for MXFP4. */
async function wideModel() {
  const directory = join(scratchDirectory(), 'wide');
  const config = { ...readJson(fixture('qwen3'), 'config.json'), hidden_size: 32, intermediate_size: 32 };
  await writeRandomModel(directory, config, { seed: 1 });
  return directory;
}

/** A copy of one of PEFT's adapters, with changes to its config. */
function copyWith(changes: object) {
  const directory = join(scratchDirectory(), 'adapter');
  cpSync(madeByPeft('qwen3-rslora-and-patterns'), directory, { recursive: true });
  const config = {
    ...readJson(directory, 'adapter_config.json'),
    base_model_name_or_path: fixture('qwen3'),
    ...changes,
  };
  writeFileSync(join(directory, 'adapter_config.json'), JSON.stringify(config));
  return directory;
}

test.each(readdirSync(madeByPeft('')))("PEFT's adapter %s scores as it does in PEFT", async (name) => {
  const { tokens, logprobs } = readJson(madeByPeft(name), 'expected.json');
  expect(largestGap(await scoreOf(madeByPeft(name), tokens), logprobs)).toBeLessThan(1e-4);
});

test.each([
  fixture('qwen2'),
  fixture('granitemoe'),
  fixture('gemma3'),
  madeByPeft('qwen3-rslora-and-patterns'),
  madeByPeft('qwen3-moe-experts'),
])('what is trained from %s loads again as one adapter on a whole model', async (base) => {
  const { logprobs, directory, write } = await trained(base);
  await write();
  expect(largestGap(logprobs, await scoreOf(base))).toBeGreaterThan(0.1);
  expect(largestGap(await scoreOf(directory), logprobs)).toBeLessThan(1e-4);
  expect(dirname(readJson(directory, 'adapter_config.json').base_model_name_or_path)).toBe(dirname(fixture('llama')));
  expect(existsSync(join(directory, 'config.json'))).toBe(false);
});

test('an adapter exports as a whole model, and its folder of links holds no weights', async () => {
  const [base, directory, runtime] = [madeByPeft('llama-DoRA'), join(scratchDirectory(), 'whole'), localRuntime()];
  await runtime.export({ base, directory });
  expect(largestGap(await scoreOf(directory), await scoreOf(base))).toBeLessThan(1e-5);
  const info = await runtime.describe(base);
  expect(readdirSync(info.directory)).toContain('config.json');
  expect(readdirSync(info.directory).join()).not.toContain('safetensors');
  expect(info.fingerprint).not.toBe((await runtime.describe(fixture('llama'))).fingerprint);
});

test('an adapter on the hub loads by its name, and then with no network', async () => {
  const directory = copyWith({});
  const names = ['adapter_config.json', 'adapter_model.safetensors'];
  const hub = await createHub(Object.fromEntries(names.map((name) => [name, readFileSync(join(directory, name))])));
  for (const [name, value] of Object.entries({ ...hub.env, HF_HUB_OFFLINE: '' })) vi.stubEnv(name, value);
  const expected = await scoreOf(directory);
  expect((await localRuntime().estimateMemory({ base: 'acme/tiny' })).weightBytes).toBeGreaterThan(0);
  expect(await scoreOf('acme/tiny')).toEqual(expected);
  hub.status = 500;
  expect(await scoreOf('acme/tiny')).toEqual(expected);
});

test("an adapter's own template wins over its base's", async () => {
  const directory = copyWith({});
  writeFileSync(join(directory, 'chat_template.jinja'), 'mine');
  const info = await localRuntime().describe(directory);
  expect(readFileSync(join(info.directory, 'chat_template.jinja'), 'utf8')).toBe('mine');
});

test.each([
  [{ base_model_name_or_path: '/nowhere/base' }, /needs its base \/nowhere\/base.*set base_model_name_or_path/],
  [{ base_model_name_or_path: 'nobody/nothing' }, /needs its base nobody\/nothing/],
  [{ base_model_name_or_path: null }, /base_model_name_or_path is null: name the model/],
  [{ base_model_name_or_path: fixture('llama') }, /Is this the base that it was trained on|has no place/],
  [{ rank_pattern: {} }, /has shape \[\d+,\d+\], but the base model and adapter_config.json ask for/],
  [{ rank_pattern: { '(': 2 } }, /rank_pattern/],
  [{ peft_type: 'IA3' }, /peft_type is "IA3": only LoRA/],
  [{ init_lora_weights: 'pissa' }, /init_lora_weights is "pissa"/],
  [{ alora_invocation_tokens: [1] }, /alora_invocation_tokens is not supported/],
  [{ use_something_new: true }, /use_something_new is not supported/],
  [{ use_dora: true }, /lora_magnitude_vector of .* is missing/],
])('an adapter with %j is refused', async (changes, message) => {
  await expect(localRuntime().describe(copyWith(changes))).rejects.toThrow(message);
});

test('an adapter whose weights are cut off, or pickled, is refused', async () => {
  const directory = copyWith({});
  const file = join(directory, 'adapter_model.safetensors');
  truncateSync(file, statSync(file).size - 5);
  await expect(localRuntime().describe(directory)).rejects.toThrow(/adapter_model.safetensors.* cut off/);
  renameSync(file, join(directory, 'adapter_model.bin'));
  await expect(localRuntime().describe(directory)).rejects.toThrow(/does not read adapter_model.bin/);
});

test.each([
  [fixture('llama'), { train: 'full' }, /not trained with model.lora/],
  ['wide', { qat: true }, /over weights in MXFP4/],
  [fixture('kimi-linear'), { balanceExperts: true }, /moved its routers' biases/],
  [madeByPeft('llama-DoRA'), {}, /by more than plain LoRA/],
])('what an adapter cannot hold is refused, and nothing is written: %s, %j', async (base, options, message) => {
  const { directory, write } = await trained(base === 'wide' ? await wideModel() : base, options);
  await expect(write()).rejects.toThrow(message);
  expect(readdirSync(dirname(directory))).toEqual([]);
});

test('transposing puts each value at its mirrored place', () => {
  const size = fc.integer({ min: 1, max: 9 });
  const property = fc.property(size, size, (rows, columns) => {
    const result = transposed(
      Float32Array.from({ length: rows * columns }, (_, i) => i),
      rows,
    );
    for (let i = 0; i < rows * columns; i++) expect(result[(i % columns) * rows + Math.floor(i / columns)]).toBe(i);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});
