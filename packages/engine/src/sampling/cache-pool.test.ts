import { fstatSync, ftruncateSync, openSync, readdirSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { PagedCache } from '../ops/paged-cache.ts';
import { ModelFolder } from '../storage/model-folder.ts';
import { fixture, largestGap, localRuntime, randomTokens, rowOf, scratchDirectory } from '../testing/fixtures.ts';
import { BLOCK_BYTES } from './spill-file.ts';

vi.mock('node:fs', { spy: true });

const base = fixture('llama');
const TOKEN_BYTES = 4 * new ModelFolder(base).architecture.cacheFloats;
const ON_DISK = { cacheBytes: 1, hostCacheBytes: 0, diskCacheBytes: 1e7 };
const open = (options = {}) => localRuntime({ threads: 1, ...options }).open({ base, train: 'full' });

/** The descriptor of the spill file that was opened last. */
const spillFile = () =>
  openSync.mock.results[openSync.mock.calls.findLastIndex(([path]) => `${path}`.includes('temperkit-cache-'))].value;

/** Samples 9 tokens after each of some prompts of 40, and returns the requests that go on from there. */
function begin(model, count = 1, extra = {}) {
  const start = async (_, seed) => {
    const request = { prompt: randomTokens(seed, 40), seed, maxTokens: 9, ...extra };
    return { ...request, prompt: [...request.prompt, ...(await model.sample(request)).tokens] };
  };
  return Promise.all(Array.from({ length: count }, start));
}

async function update({ learner }) {
  await learner.accumulate([rowOf(randomTokens(1, 40))]);
  await learner.step({ learningRate: 1e-3 });
}

describe('an idle cache', () => {
  test.each([
    ['stays on the device while there is room', {}, [48, 0, 0]],
    ['is fetched from host memory', { cacheBytes: 1, hostCacheBytes: 1e6 }, [48, 48, 0]],
    ['is fetched from disk', ON_DISK, [48, 0, 48]],
    ['is computed again if no tier can hold it', { cacheBytes: 1, diskCacheBytes: 100 }, [0, 0, 0]],
  ])('%s', async (_, options, expected) => {
    const model = await open(options);
    const [request] = await begin(model);
    expect(await model.sample(request)).toEqual(await (await open()).sample(request));
    const { reusedTokens, hostTokens, diskTokens, diskFailures } = model.status();
    expect([reusedTokens, hostTokens, diskTokens, diskFailures]).toEqual([...expected, 0]);
  });

  test('moves down as newer ones come, and off the end, within each limit', async () => {
    // Each holds 48 tokens in two layers, and a layer takes one block of the disk.
    const save = vi.spyOn(PagedCache.prototype, 'save');
    await begin(await open(ON_DISK));
    const savedBytes = 2 * save.mock.results[0].value.byteLength;
    const limits = { cacheBytes: 70 * TOKEN_BYTES, hostCacheBytes: 2 * savedBytes, diskCacheBytes: 6 * BLOCK_BYTES };
    const tiers = [];
    for (let index = 0; index < 8; index++) {
      const model = await open(limits);
      const request = (await begin(model, 8))[index];
      expect(fstatSync(spillFile()).size).toBeLessThanOrEqual(limits.diskCacheBytes);
      const before = model.status().reusedTokens;
      await model.sample(request);
      const { reusedTokens, hostTokens, diskTokens } = model.status();
      tiers.push(diskTokens ? 'disk' : hostTokens ? 'host' : reusedTokens - before === 48 ? 'device' : 'gone');
    }
    expect(tiers).toEqual(['gone', 'gone', 'disk', 'disk', 'disk', 'host', 'host', 'device']);
  });
});

describe('the disk', () => {
  test('shows no file that a kill could leave, and its space is given back', async () => {
    const cacheDirectory = join(scratchDirectory(), 'made');
    const model = await open({ ...ON_DISK, cacheDirectory });
    await begin(model);
    const file = spillFile();
    expect([readdirSync(cacheDirectory), fstatSync(file).nlink, fstatSync(file).size > 0]).toEqual([[], 0, true]);
    await model.close();
    expect(() => fstatSync(file)).toThrow('EBADF');
  });

  test.each([
    ['cut short', (file) => ftruncateSync(file, 100)],
    ['changed by a byte', (file) => writeSync(file, Uint8Array.of(0x55), 0, 1, 203)],
  ])('may be %s: the cache is computed again', async (_, damage) => {
    const model = await open(ON_DISK);
    const [request] = await begin(model);
    damage(spillFile());
    expect(await model.sample(request)).toEqual(await (await open()).sample(request));
    expect(model.status()).toMatchObject({ reusedTokens: 0, diskFailures: 1 });
  });

  test('may be full or unwritable', async () => {
    const notAFolder = join(scratchDirectory(), 'file');
    writeFileSync(notAFolder, '');
    for (const cacheDirectory of [notAFolder, scratchDirectory()]) {
      const model = await open({ ...ON_DISK, cacheDirectory });
      if (cacheDirectory !== notAFolder) writeSync.mockImplementationOnce(() => 10);
      const [request] = await begin(model);
      expect(model.status().diskFailures).toBe(1);
      expect(await model.sample(request)).toEqual(await (await open()).sample(request));
    }
  });
});

describe.each([
  ['the device', {}],
  ['disk', ON_DISK],
])('after an update, with caches on %s', (_, options) => {
  const trainersGap = async (model, { prompt }, { tokens, logprobs }) =>
    largestGap((await model.score({ tokens: [...prompt, ...tokens] })).slice(-tokens.length), logprobs);

  test('a paused request computes its cache again', async () => {
    const model = await open(options);
    const [request] = await begin(model);
    await update(model);
    expect(await trainersGap(model, request, await model.sample(request))).toBe(0);
    expect(model.status().reusedTokens).toBe(0);
  });

  test('one that keeps its cache reads the old one, and differs from the trainer', async () => {
    const model = await open(options);
    const [request] = await begin(model, 1, { keepCacheSince: 0 });
    await update(model);
    const sample = await model.sample(request);
    expect([model.status().keptTokens, new Set(sample.versions)]).toEqual([48, new Set([1])]);
    expect(await trainersGap(model, request, sample)).toBeGreaterThan(0);
  });

  test('no new request reads a kept cache, idle or running, even with the very same tokens', async () => {
    const model = await open(options);
    const [paused] = await begin(model, 1, { keepCacheSince: 0 });
    await update(model);
    const fresh = [undefined, 1].flatMap((keepCacheSince) =>
      [40, 49].map((length) => ({ ...paused, prompt: paused.prompt.slice(0, length), keepCacheSince })),
    );
    const check = async (request) => expect(await trainersGap(model, request, await model.sample(request))).toBe(0);
    await Promise.all([model.sample({ ...paused, maxTokens: 40 }), ...fresh.map(check)]);
    expect(model.status().keptTokens).toBe(48);

    const [idle] = await begin(model, 1, { keepCacheSince: 1 });
    await update(model);
    for (const keepCacheSince of [undefined, 2]) await check({ ...idle, keepCacheSince });
  });
});

test('a running request that keeps its cache carries on through an update', async () => {
  const model = await open();
  let count = 0;
  const onToken = () => ++count === 5 && update(model);
  const request = { prompt: randomTokens(1, 40), seed: 1, maxTokens: 20, keepCacheSince: 0, onToken };
  expect(new Set((await model.sample(request)).versions)).toEqual(new Set([0, 1]));
  expect(model.status().promptTokens).toBe(40);
});

test('one with the same tokens that does not keep its cache is exact after that update', async () => {
  const model = await open();
  let count = 0;
  const onToken = () => ++count === 5 && update(model);
  const request = { prompt: randomTokens(1, 40), seed: 1, maxTokens: 20 };
  const [, { tokens, logprobs }] = await Promise.all([
    model.sample({ ...request, keepCacheSince: 0, onToken }),
    model.sample(request),
  ]);
  expect((await model.score({ tokens: [...request.prompt, ...tokens] })).at(-1)).toBe(logprobs.at(-1));
});

test('conversations come out the same under any limits, and leave no page behind', async () => {
  const converse = async (model, seed) => {
    const tokens = randomTokens(seed % 2, 20);
    const logprobs = [];
    for (let turn = 0; turn < 3; turn++) {
      const sample = await model.sample({ prompt: tokens, seed, maxTokens: 5 + 4 * seed });
      tokens.push(...sample.tokens, turn, seed);
      logprobs.push(...sample.logprobs);
    }
    return logprobs;
  };
  const all = (model) => Promise.all([0, 1, 2, 3, 4, 5].map((seed) => converse(model, seed)));
  const expected = await all(await open());
  const fetched = { hostTokens: 0, diskTokens: 0 };
  const bytes = (least) => fc.integer({ min: least, max: 200 }).map((tokens) => tokens * TOKEN_BYTES);
  const limits = fc.record({
    cacheBytes: bytes(1),
    hostCacheBytes: bytes(0),
    diskCacheBytes: fc.nat(8).map((blocks) => blocks * BLOCK_BYTES),
  });
  const property = fc.asyncProperty(limits, async (options) => {
    const runtime = localRuntime({ threads: 1, ...options });
    const created = vi.spyOn((await runtime.device()).ops, 'createCache');
    const model = await runtime.open({ base });
    expect(await all(model)).toEqual(expected);
    for (const name of Object.keys(fetched)) fetched[name] += model.status()[name];
    await model.close();
    expect(created.mock.results.filter(({ value }) => value.length > 0)).toEqual([]);
    await runtime.close();
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
  expect(Math.min(...Object.values(fetched))).toBeGreaterThan(0);
});
