/** What a user of huggingface_hub expects: its login, its cache, and its manners on the network. */
import { mkdir, readdir, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import { request as forward } from 'node:http';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scanCacheDir } from '@huggingface/hub';
import { expect, test, vi } from 'vitest';
import { writeRandomModel } from '../storage/random-model.ts';
import { localRuntime, scratchDirectory } from '../testing/fixtures.ts';
import { COMMIT, createHub, hasWeights, index, listen, SMALL, TOKEN, weights } from '../testing/hub.ts';
import { resolveModel } from './resolve.ts';

vi.mock('node:timers/promises', () => ({ setTimeout: vi.fn(() => new Promise(setImmediate)) }));

const TINY = { ...SMALL, 'model.safetensors': 'w' };
const OTHER_COMMIT = 'd'.repeat(40);

async function write(file, text) {
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text);
}

/** Leaves files as huggingface_hub does, and returns the snapshot. */
async function cacheAsPython(home, files, commit = COMMIT) {
  const model = join(home, 'hub', 'models--acme--tiny');
  const snapshot = join(model, 'snapshots', commit);
  await mkdir(snapshot, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    await write(join(model, 'blobs', commit + name), text);
    await symlink(`../../blobs/${commit}${name}`, join(snapshot, name));
  }
  await write(join(model, 'refs', 'main'), commit);
  return snapshot;
}

test.for([
  ['the login', {}, 'Bearer hf_login'],
  ['HF_TOKEN_PATH', { HF_TOKEN_PATH: '$HF_HOME/elsewhere' }, 'Bearer hf_path'],
  ['HF_TOKEN', { HF_TOKEN: 'hf_variable', HF_TOKEN_PATH: '$HF_HOME/elsewhere' }, 'Bearer hf_variable'],
  ['the older variable', { HUGGING_FACE_HUB_TOKEN: 'hf_older' }, 'Bearer hf_older'],
  ['nowhere, if that is asked for', { HF_HUB_DISABLE_IMPLICIT_TOKEN: '1' }, undefined],
])('the token comes from %s', async ([, variables, sent]) => {
  const { home, env, requests } = await createHub(TINY);
  await write(join(home, 'token'), 'hf_login\r\n');
  await write(join(home, 'elsewhere'), 'hf_path');
  await resolveModel('acme/tiny', { env: { ...env, HF_TOKEN: '', ...variables } });
  expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set([sent]));
});

test('a token that is refused is named by its file', async () => {
  const hub = Object.assign(await createHub(TINY), { status: 401 });
  await write(join(hub.home, 'token'), TOKEN);
  const refused = resolveModel('acme/tiny', { env: { ...hub.env, HF_TOKEN: '' } });
  await expect(refused).rejects.toThrow(`the token in ${join(hub.home, 'token')} must be valid`);
});

test("a download is a snapshot in HF_HUB_CACHE, which Hugging Face's own client reads", async () => {
  const [{ env }, cache] = [await createHub(), scratchDirectory()];
  const folder = await resolveModel('acme/tiny', { env: { ...env, HF_HUB_CACHE: cache } });
  expect(await readlink(join(folder, 'model.safetensors'))).toMatch(/^\.\.\/\.\.\/blobs\/[0-9a-f]{64}$/);
  const { repos, warnings } = await scanCacheDir(cache);
  expect(warnings).toEqual([]);
  expect(repos).toMatchObject([
    { id: { name: 'acme/tiny' }, filesCount: 4, revisions: [{ commitOid: COMMIT, path: folder, refs: ['main'] }] },
  ]);
});

test('a snapshot of the Python client opens offline, or when the hub is away or refuses', async () => {
  for (const [status, variables] of [
    [200, { HF_HUB_OFFLINE: '1' }],
    [200, { TRANSFORMERS_OFFLINE: '1' }],
    [503],
    [401],
  ]) {
    const hub = Object.assign(await createHub(TINY), { status });
    const snapshot = await cacheAsPython(hub.home, TINY);
    for (const base of ['acme/tiny', `acme/tiny@${COMMIT}`]) {
      expect(await resolveModel(base, { env: { ...hub.env, ...variables } })).toBe(snapshot);
    }
    expect(hub.requests).toHaveLength(variables ? 0 : 2);
  }
});

test('a snapshot with some of the files is completed, and never opened without its weights', async () => {
  const shards = { 'model.safetensors.index.json': index('a.safetensors', 'b.safetensors'), 'a.safetensors': 'a' };
  const hub = await createHub({ ...SMALL, ...shards, 'b.safetensors': 'b' });
  const snapshot = await cacheAsPython(hub.home, { 'config.json': '{}', ...shards });
  await expect(resolveModel('acme/tiny', { env: { ...hub.env, HF_HUB_OFFLINE: '1' } })).rejects.toThrow('OFFLINE');
  expect(await resolveModel('acme/tiny', { env: hub.env })).toBe(snapshot);
  expect((await readdir(snapshot)).sort()).toEqual(Object.keys(hub.files).sort());
  expect(hub.transfers.map(({ url }) => url)).toEqual(['/b.safetensors']);
});

test('a name keeps its commit when another client moves the branch, even if a blob must be fetched again', async () => {
  const hub = await createHub();
  const folder = await resolveModel('acme/tiny', { env: hub.env });
  hub.commit = OTHER_COMMIT;
  await cacheAsPython(hub.home, TINY, OTHER_COMMIT);
  expect(await resolveModel('acme/tiny', { env: hub.env })).toBe(folder);
  await rm(join(folder, await readlink(join(folder, 'model.safetensors'))));
  expect(await resolveModel('acme/tiny', { env: hub.env })).toBe(folder);
  expect(await hasWeights(folder)).toBe(true);
  expect(await readFile(join(folder, '../../refs/main'), 'utf8')).toBe(OTHER_COMMIT);
});

test('two commits share the weights that they have in common', async () => {
  const hub = await createHub();
  for (const commit of [COMMIT, OTHER_COMMIT]) {
    expect(await hasWeights(await resolveModel(`acme/tiny@${commit}`, { env: hub.env }))).toBe(true);
  }
  expect(hub.transfers).toHaveLength(1);
});

test('a model in $HF_HOME/temperkit, which runs were made from, wins over a newer snapshot', async () => {
  const { home, env, requests } = await createHub();
  const [whole, config] = ['main', 'refs+pr+1@config'].map((name) => join(home, 'temperkit', 'acme--tiny', name));
  await write(join(whole, 'model.safetensors'), weights);
  await write(join(config, 'config.json'), '{}');
  await cacheAsPython(home, TINY);
  expect(await resolveModel('acme/tiny', { env })).toBe(whole);
  expect(await resolveModel('acme/tiny', { env, weights: false })).toBe(whole);
  expect(await resolveModel('acme/tiny@refs/pr/1', { env, weights: false })).toBe(config);
  expect(requests).toEqual([]);
});

test.for([
  ['HTTP_PROXY', '', true],
  ['http_proxy', 'example.com', true],
  ['ALL_PROXY', '', true],
  ['HTTPS_PROXY', '', false],
  ['HTTP_PROXY', 'example.com, 127.0.0.1', false],
  ['HTTP_PROXY', '*', false],
])('with %s and NO_PROXY=%j, an http hub is reached through the proxy: %s', async ([variable, NO_PROXY, isProxied]) => {
  const [hub, seen] = [await createHub(TINY), []];
  const proxy = await listen((request, response) => {
    const { url, method, headers } = request;
    seen.push(headers['proxy-authorization']);
    forward(url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    ).end();
  });
  await resolveModel('acme/tiny', { env: { ...hub.env, [variable]: proxy.replace('http://', 'me:pw@'), NO_PROXY } });
  const count = isProxied ? hub.requests.length + hub.transfers.length : 0;
  expect(seen).toEqual(Array(count).fill(`Basic ${btoa('me:pw')}`));
});

test.for([
  [429, () => ({ 'retry-after': '90' })],
  [503, () => ({ 'retry-after': new Date(Date.now() + 90_000).toUTCString() })],
  [429, () => ({ ratelimit: '"api";r=0;t=90' })],
])('after a %i it waits as long as it is told to (%#)', async ([status, headers]) => {
  const hub = await createHub(TINY);
  hub.refusals.push([status, headers()]);
  sleep.mockClear();
  await resolveModel('acme/tiny', { env: hub.env });
  expect(sleep.mock.calls.map(([ms]) => Math.round(ms / 30_000))).toEqual([3]);
});

test('a wait of hours is reported, and not sat out', async () => {
  const hub = await createHub(TINY);
  hub.refusals.push([429, { 'retry-after': '7200' }]);
  await expect(resolveModel('acme/tiny', { env: hub.env })).rejects.toThrow('Try again in 7200 s');
});

test('a download that stalls is resumed after HF_HUB_DOWNLOAD_TIMEOUT', async () => {
  const hub = await createHub();
  const { send } = hub;
  hub.send = (response, body) => {
    hub.send = send;
    response.write(body.subarray(0, 1000));
  };
  const env = { ...hub.env, HF_HUB_DOWNLOAD_TIMEOUT: '1' };
  expect(await hasWeights(await resolveModel('acme/tiny', { env }))).toBe(true);
});

const CARD = '---\nlicense: apache-2.0\n---\n';
test.for([
  [{ LICENSE: 'a', 'README.md': CARD, 'license_check.py': 'x', '../LICENSE': 'x' }, { LICENSE: 'a' }],
  [{ 'LICENSE.txt': 'a', 'USE_POLICY.md': 'b', NOTICE: 'c', 'LICENSE-MODEL': 'd', 'licence.md': 'e' }],
  [{ 'README.md': CARD }, { 'BASE_MODEL_CARD.md': CARD }],
  [{ 'README.md': 'No terms.' }, {}],
])("the base's terms go into an export, and into an export of that: %j", async ([offered, expected = offered]) => {
  const [scratch, runtime] = [scratchDirectory(), localRuntime()];
  const sizes = { vocab_size: 8, hidden_size: 8, intermediate_size: 8, num_hidden_layers: 1, num_attention_heads: 1 };
  await writeRandomModel(
    join(scratch, 'base'),
    { model_type: 'llama', max_position_embeddings: 8, ...sizes },
    { seed: 0 },
  );
  const filesIn = async (folder, encoding) =>
    Object.fromEntries(
      await Promise.all(
        (await readdir(folder)).map(async (name) => [name, await readFile(join(folder, name), encoding)]),
      ),
    );
  const { env } = await createHub({ ...(await filesIn(join(scratch, 'base'))), ...offered });
  await runtime.export({ base: await resolveModel('acme/tiny', { env }), directory: join(scratch, 'first') });
  await runtime.export({ base: join(scratch, 'first'), directory: join(scratch, 'second') });
  const { 'config.json': _, 'model.safetensors': __, ...terms } = await filesIn(join(scratch, 'second'), 'utf8');
  expect(terms).toEqual(expected);
});
