import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { scanCacheDir } from '@huggingface/hub';
import { InputError } from '@temperkit/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startMockHub } from '../testing/index.ts';
import { fetchDataset } from './fetch.ts';

// Retries and the lock wait their turn without waiting for the clock.
vi.mock('node:timers/promises', () => ({ setTimeout: () => new Promise(setImmediate) }));

const [ID, SET] = ['datasets/acme/sums', 'hf://datasets/acme/sums'];
const SHARDS = ['data/train-00000-of-00002.parquet', 'data/train-00001-of-00002.parquet'];
const CONFIGS = `---
configs:
- config_name: easy
  data_files:
  - split: train
    path: easy/train-*
  - split: dev
    path: [easy/z.csv, easy/a.csv]
- config_name: hard
  data_dir: hard
---
`;
const named = (paths) => Object.fromEntries(paths.map((path) => [path, `rows of ${path}`]));

async function hubWith(files, options) {
  const hub = await startMockHub();
  onTestFinished(hub.close);
  const commit = hub.publish(ID, Array.isArray(files) ? named(files) : files, options);
  const fetch = (rest = '', env = {}) => fetchDataset(SET + rest, { env: { ...hub.env, ...env } });
  const paths = async (rest, env) => (await fetch(rest, env)).files.map(({ path }) => path);
  const cached = () => readdir(hub.env.HF_HOME, { recursive: true });
  return Object.assign(hub, { commit, fetch, paths, cached });
}

test.for([
  [
    [...SHARDS, 'data/test-00000-of-00001-ab12.parquet', 'train.csv'],
    SHARDS,
    ['data/test-00000-of-00001-ab12.parquet'],
  ],
  [['train/a.csv', 'train/test.csv', 'x/eval_2/b.csv'], ['train/a.csv', 'train/test.csv'], ['x/eval_2/b.csv']],
  [['my train é#1.jsonl', 'contest.jsonl', 'test1.jsonl.gz'], ['my train é#1.jsonl'], ['test1.jsonl.gz']],
  [['train.csv', 'train.parquet', 'test.tsv', '.old/test.tsv', '__MACOSX/test.tsv'], ['train.parquet'], ['test.tsv']],
])('finds the splits by the names of the files: %j', async ([files, train, test]) => {
  const hub = await hubWith(files);
  expect([await hub.paths(), await hub.paths('?split=test')]).toEqual([train, test]);
  const [{ file, path }] = (await hub.fetch()).files;
  expect(await readFile(file, 'utf8')).toBe(`rows of ${path}`);
});

test('files that name no split are the train split, and never another', async () => {
  const hub = await hubWith(['b.jsonl', 'a.jsonl', 'dataset_infos.json', 'make.py', '../up.jsonl']);
  expect(await hub.paths()).toEqual(['a.jsonl', 'b.jsonl']);
  await expect(hub.fetch('?split=test')).rejects.toThrow(/no split "test". Its splits: train\. .*holdOut/);
});

test("follows the card's configs, and lists what there is", async () => {
  const files = ['easy/train-0.csv', 'easy/a.csv', 'easy/z.csv', 'hard/train.csv', 'hard/test.csv'];
  const hub = await hubWith({ ...named(files), 'README.md': `\ufeff${CONFIGS.replaceAll('\n', '\r\n')}` });
  expect(await hub.paths('?config=easy&split=dev')).toEqual(['easy/z.csv', 'easy/a.csv']);
  expect(await hub.paths('?config=hard')).toEqual(['hard/train.csv']);
  expect(await hub.paths('/*/t*.csv')).toEqual(['easy/train-0.csv', 'hard/test.csv', 'hard/train.csv']);
  await expect(hub.fetch()).rejects.toThrow('no default config. Its configs: easy, hard.');
  await expect(hub.fetch('?config=Easy')).rejects.toThrow('no config "Easy". Its configs: easy, hard.');
  await expect(hub.fetch('?config=easy&split=test')).rejects.toThrow('no split "test". Its splits: train, dev.');
  await expect(hub.fetch('/hard')).rejects.toThrow(/names no data file.*FOLDER\/\*.*hard\/test.csv/);
  hub.publish(ID, { ...named(files), 'README.md': CONFIGS.replace('data_dir: hard', '$&\n  default: true') });
  expect(await hub.paths()).toEqual(['hard/train.csv']);
});

test('a card that cannot be read is named, and does not keep a file from being read', async () => {
  const hub = await hubWith({ 'README.md': '---\nconfigs: [a\n---\n', 'train.csv': 'x' });
  await expect(hub.fetch()).rejects.toThrow(/README.md of .* opens with YAML that cannot be read/);
  expect(await hub.paths('/train.csv')).toEqual(['train.csv']);
});

test("a set in another format leads to the hub's Parquet copy, whose configs are kept apart", async () => {
  const hub = await hubWith(['train/data.arrow', 'train/state.json', 'test/a.jsonl', 'test/b.jsonl.zst']);
  for (const rest of ['', '?split=test']) await expect(hub.fetch(rest)).rejects.toThrow(`is ${SET}@~parquet.`);
  const converted = ['.gitattributes', 'en/train/0000.parquet', 'en/test/0000.parquet', 'fr/train/0000.parquet'];
  hub.publish(ID, named(converted), { branch: 'refs/convert/parquet' });
  await expect(hub.fetch('@~parquet')).rejects.toThrow('Its configs: en, fr.');
  expect(await hub.paths('@~parquet?config=fr')).toEqual(['fr/train/0000.parquet']);
});

test('a branch gives its newest commit, and the last one fetched when the hub cannot be asked', async () => {
  const hub = await hubWith([...SHARDS, 'data/test-00000-of-00001.parquet']);
  await hub.fetch();
  const newer = hub.publish(ID, { ...named([...SHARDS, 'data/test-00000-of-00001.parquet']), [SHARDS[1]]: 'more' });
  expect((await hub.fetch()).commit).toBe(newer);
  expect(hub.transfers).toHaveLength(3);
  const { repos, warnings } = await scanCacheDir(hub.env.HF_HUB_CACHE);
  expect([warnings, repos[0].id]).toEqual([[], { type: 'dataset', name: 'acme/sums' }]);

  const offline = { HF_HUB_OFFLINE: '1' };
  hub.requests.length = 0;
  expect((await hub.fetch(`@${hub.commit}`)).commit).toBe(hub.commit);
  const { commit, files } = await hub.fetch('', offline);
  await expect(hub.fetch('?split=test', offline)).rejects.toThrow('HF_HUB_OFFLINE is set');
  expect([commit, hub.requests]).toEqual([newer, []]);
  hub.intercept = (request) => Boolean(request.destroy());
  expect((await hub.fetch()).commit).toBe(newer);

  await rm(files[1].file);
  await expect(hub.fetch('', offline)).rejects.toThrow('is not complete in the cache');
  await expect(hub.fetch()).rejects.toThrow(/the download from .* failed/);
});

test('a private or absent set is refused with nothing written, and the login goes to the hub alone', async () => {
  const hub = await hubWith(SHARDS, { private: true });
  for (const [address, env, advice] of [
    [SET, { HF_TOKEN: '' }, 'set HF_TOKEN or run `hf auth login`'],
    [SET, { HF_TOKEN: 'hf_wrong' }, 'the token in HF_TOKEN must be valid'],
    [`${SET}2`, {}, 'Check its spelling'],
    [`${SET}@v9`, {}, 'Check its spelling and revision'],
  ]) {
    const error = await fetchDataset(address, { env: { ...hub.env, ...env } }).catch((error) => error);
    expect(InputError.is(error)).toBe(true);
    expect(error.message).toContain('no such data set is visible');
    expect(error.message).toContain(advice);
    expect(error.message).not.toMatch(/hf_(wrong|mock)/);
  }
  expect(await hub.cached()).toEqual([]);
  await writeFile(join(hub.env.HF_HOME, 'token'), `${hub.env.HF_TOKEN}\n`);
  expect(await hub.paths('', { HF_TOKEN: '' })).toEqual(SHARDS);
  expect(hub.transfers.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
});

test.for(['cut', 'wrong'])(
  'a %s download is an error, and no part of the split passes for the whole',
  async (fault) => {
    const hub = await hubWith(SHARDS);
    hub.intercept = (request, response) => {
      if (hub.transfers.indexOf(request) < 1) return false;
      if (fault === 'wrong') response.end(`rows of ${SHARDS[0]}`);
      else response.write('rows', () => response.destroy());
      return true;
    };
    await expect(hub.fetch()).rejects.toThrow(fault === 'cut' ? /download from .* failed/ : 'does not match its hash');
    expect((await hub.cached()).filter((name) => /incomplete|refs|00001-of/.test(name))).toEqual([]);
    await expect(hub.fetch('', { HF_HUB_OFFLINE: '1' })).rejects.toThrow('is not complete');
    hub.intercept = undefined;
    expect(await hub.paths()).toEqual(SHARDS);
  },
);

test('a set that is larger than the disk is refused before it is fetched', async () => {
  const hub = await hubWith(SHARDS);
  const listing = JSON.stringify([{ type: 'file', path: SHARDS[0], size: 9e15 }]);
  hub.intercept = ({ url }, response) => url.includes('/tree/') && Boolean(response.end(listing));
  await expect(hub.fetch()).rejects.toThrow('takes 9000000.0 GB, more than is free');
});

test('a page that is no hub is named as such', async () => {
  const hub = await hubWith(SHARDS);
  hub.intercept = (_, response) => Boolean(response.end('<html>Sign in</html>'));
  await expect(hub.fetch()).rejects.toThrow('Check HF_ENDPOINT');
});

test('simultaneous readers share one download', async () => {
  const hub = await hubWith(SHARDS);
  expect(await Promise.all([hub.paths(), hub.paths(), hub.paths()])).toEqual([SHARDS, SHARDS, SHARDS]);
  expect(hub.transfers).toHaveLength(2);
});
