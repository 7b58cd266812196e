import { randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError } from '@temperkit/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { splitCard } from '../client/front-matter.ts';
import { startMockHub } from '../testing/index.ts';
import { pushModel } from './push.ts';

vi.mock('node:timers/promises', () => ({ setTimeout: () => new Promise(setImmediate) }));

function safetensors(bytes) {
  const header = Buffer.from(JSON.stringify({ __metadata__: { format: 'pt' }, w: { data_offsets: [0, bytes] } }));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header, randomBytes(bytes)]);
}

const REPO = 'acme/tuned';
const MODEL = { 'config.json': '{"eps": 1.0}', 'model.safetensors': safetensors(200_000), 'tokenizer.json': '{}' };
const SHARDED = {
  'config.json': '{}',
  'model.safetensors.index.json': JSON.stringify({ weight_map: { w: 'model-00001-of-00001.safetensors' } }),
  'model-00001-of-00001.safetensors': safetensors(8),
};
const adapterOf = (base) => ({
  'adapter_config.json': JSON.stringify({ base_model_name_or_path: base }),
  'adapter_model.safetensors': safetensors(8),
});

async function setUp() {
  const hub = await startMockHub();
  onTestFinished(hub.close);
  const push = async (files, { env, ...options } = {}) => {
    const directory = await mkdtemp(join(hub.env.HF_HOME, 'export-'));
    for (const [path, bytes] of Object.entries(files)) {
      await mkdir(dirname(join(directory, path)), { recursive: true });
      await writeFile(join(directory, path), bytes);
    }
    return pushModel({ directory, repo: REPO, env: { ...hub.env, ...env }, ...options });
  };
  const text = (path = 'README.md') => String(hub.filesOf(REPO).get(path));
  const metadata = async () => (await splitCard(text(), '')).metadata;
  const edit = (files) => hub.publish(REPO, { ...Object.fromEntries(hub.filesOf(REPO)), ...files });
  return Object.assign(hub, { push, text, metadata, edit, names: () => [...hub.filesOf(REPO).keys()].sort() });
}

test("uploads the model's files and no others, whole, to a private repository", async () => {
  const hub = await setUp();
  const own = { ...MODEL, LICENSE: 'terms', 'draft/model.safetensors': safetensors(4), 'draft/config.json': '{}' };
  const others = ['.env', '.git/config', 'train.jsonl', 'secrets.json', 'optimizer.safetensors', 'draft/notes.txt'];
  const onUpload = vi.fn();
  const pushed = await hub.push({ ...own, ...Object.fromEntries(others.map((name) => [name, 'x'])) }, { onUpload });
  expect(hub.names()).toEqual([...Object.keys(own), '.gitattributes', 'README.md'].sort());
  for (const [path, bytes] of Object.entries(own))
    expect(hub.filesOf(REPO).get(path).equals(Buffer.from(bytes))).toBe(true);
  expect(pushed).toMatchObject({ private: true, card: 'written', commit: hub.repositories.get(REPO).refs.get('main') });
  expect(pushed.leftOut).toEqual([
    '.env',
    '.git',
    'draft/notes.txt',
    'optimizer.safetensors',
    'secrets.json',
    'train.jsonl',
  ]);
  expect(hub.repositories.get(REPO).private).toBe(true);
  expect(new Set(hub.transfers.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
  expect(onUpload.mock.lastCall[0]).toBe(own['model.safetensors'].length + own['draft/model.safetensors'].length);
});

test('only a new repository is made public, and only if that is asked for', async () => {
  const hub = await setUp();
  expect((await hub.push(MODEL, { repo: 'acme/open', public: true })).private).toBe(false);
  await hub.push(MODEL);
  expect((await hub.push(MODEL, { public: true })).private).toBe(true);
  hub.intercept = ({ url }, response) => {
    if (url !== '/api/repos/create') return false;
    return Boolean(response.end(JSON.stringify({ id: hub.publish('acme/third', {}) })));
  };
  await expect(hub.push(MODEL, { repo: 'acme/third' })).rejects.toThrow('Nothing was uploaded');
  expect(hub.repositories.has('acme/third')).toBe(false);
});

test("the card has the base, its license and the scores, and a run's text stays text", async () => {
  const hub = await setUp();
  hub.publish('org/base', { 'README.md': '---\nlicense: mit\n---\n' });
  const scores = {
    note: 'On test.',
    rows: [
      ['Model', 'Score'],
      ['a|b\n<img>', '0.500'],
    ],
  };
  await hub.push(MODEL, { card: { base: 'org/base@v1', datasets: ['acme/sums'], scores } });
  expect(await hub.metadata()).toMatchObject({ base_model: 'org/base', license: 'mit', datasets: ['acme/sums'] });
  expect(hub.text()).toContain('| a\\|b \\<img\\> | 0.500 |');
  expect(hub.text()).toContain(`pipeline("text-generation", model="${REPO}")`);

  const terms = '---\nlicense: other\nlicense_name: special\n---\nText';
  await hub.push({ ...MODEL, 'BASE_MODEL_CARD.md': terms }, { card: { base: 'org/other' } });
  expect(await hub.metadata()).toMatchObject({ base_model: 'org/other', license: 'other', license_name: 'special' });
  await hub.push(MODEL, { card: { base: 'org/base', license: 'apache-2.0' } });
  expect((await hub.metadata()).license).toBe('apache-2.0');
});

test('no path of this machine is published', async () => {
  const hub = await setUp();
  const config = '{"_name_or_path": "/home/zoe/runs/base", "eps": 1.0, "vocab_file": "C:\\\\Users\\\\zoe\\\\v.json"}';
  await hub.push({ ...MODEL, 'config.json': config }, { card: { base: '/home/zoe/runs/base' } });
  expect(hub.text('config.json')).toBe('{"_name_or_path": "base", "eps": 1.0, "vocab_file": "v.json"}');
  expect(hub.text()).not.toMatch(/zoe|base_model/);

  hub.repositories.delete(REPO);
  await expect(hub.push(adapterOf('/home/zoe/base'))).rejects.toThrow('name it with --base');
  await hub.push(adapterOf('/home/zoe/.cache/hub/models--org--base/snapshots/0a1b'));
  expect(JSON.parse(hub.text('adapter_config.json')).base_model_name_or_path).toBe('org/base');
  expect(await hub.metadata()).toMatchObject({
    base_model: 'org/base',
    base_model_relation: 'adapter',
    library_name: 'peft',
  });
});

test.for([
  [{ 'model.gguf': 'GGUF', Modelfile: 'FROM ./model.gguf' }, 'llama-server --jinja -m model/model.gguf'],
  [{ 'config.json': '{}', 'onnx/model.onnx': 'a', 'onnx/model.onnx_data': 'b' }, `'${REPO}', { dtype: 'fp32' }`],
  [{ 'config.json': '{}', 'onnx/model_quantized.onnx': 'a' }, "{ dtype: 'q8' }"],
  [adapterOf('org/base'), `AutoPeftModelForCausalLM.from_pretrained("${REPO}")`],
  [adapterOf('org/base'), `pipeline("image-text-to-text", model="${REPO}")`, { readsImages: true }],
])('says how to use each format (%#)', async ([files, usage, card]) => {
  const hub = await setUp();
  expect((await hub.push(files, { card })).leftOut).toEqual([]);
  expect(hub.text()).toContain(usage);
});

test("a card that someone wrote or edited is kept, as is the license chosen on the hub's form", async () => {
  const hub = await setUp();
  hub.publish(REPO, { 'README.md': '---\nlicense: gpl-3.0\n---\n' });
  for (const training of ['First.', 'Second.']) {
    await hub.push(MODEL, { card: { training } });
    expect([hub.text().includes(training), (await hub.metadata()).license]).toEqual([true, 'gpl-3.0']);
  }
  for (const mine of [hub.text().replace('Second.', 'Mine.'), `${hub.text()}More.`, '---\n[\n---\n# Mine']) {
    hub.edit({ 'README.md': mine });
    expect([(await hub.push(MODEL)).card, hub.text()]).toEqual(['kept', mine]);
  }
  expect([(await hub.push({ ...MODEL, 'README.md': 'Local' })).card, hub.text()]).toEqual(['folder', 'Local']);
});

test('a model replaces what would be loaded with it, and leaves other formats and files', async () => {
  const hub = await setUp();
  await hub.push({ ...MODEL, 'chat_template.jinja': 'old' }, { card: { base: 'org/base', training: 'First.' } });
  hub.edit({ 'notes.md': 'x' });
  expect(await hub.push({ 'model.gguf': 'GGUF' })).toMatchObject({ removed: [], card: 'kept' });
  expect(hub.text()).toContain('First.');
  expect((await hub.push(SHARDED)).removed.sort()).toEqual(['chat_template.jinja', 'model.safetensors']);
  expect(hub.names()).toEqual(expect.arrayContaining(['notes.md', 'model.gguf', ...Object.keys(SHARDED)]));
  for (const other of [adapterOf('org/base'), { 'config.json': '{}', 'onnx/model.onnx': 'a' }])
    await expect(hub.push(other)).rejects.toThrow('holds a model as safetensors');
});

test.for([
  [{ 'train.jsonl': 'x' }, {}, 'holds no model'],
  [{ ...MODEL, 'model.safetensors': MODEL['model.safetensors'].subarray(0, -1) }, {}, 'is cut short'],
  [{ ...adapterOf('org/base'), 'adapter_model.safetensors': '' }, {}, 'is cut short'],
  [{ 'model.safetensors': safetensors(4) }, {}, 'config.json is missing'],
  [{ ...SHARDED, 'model.safetensors.index.json': '{"weight_map":{"w":"b"}}' }, {}, 'b is missing'],
  [MODEL, { directory: 'no/such/folder' }, 'is not a folder'],
  [MODEL, { repo: 'tuned' }, 'Write OWNER/NAME'],
  [MODEL, { card: { base: REPO } }, 'is the base of this model'],
  [MODEL, { repo: 'other/tuned' }, /403 \(You may not create.*may write there/],
  [MODEL, { env: { HF_TOKEN: '' } }, 'needs a token'],
  [MODEL, { env: { HF_TOKEN: 'hf_wrong' } }, /401.*the token in HF_TOKEN/],
  [MODEL, { env: { HF_HUB_OFFLINE: '1' } }, 'HF_HUB_OFFLINE is set'],
])('bad input makes no repository (%#)', async ([files, options, message]) => {
  const hub = await setUp();
  const error = await hub.push(files, options).catch((error) => error);
  expect(InputError.is(error)).toBe(true);
  expect(error.message).toMatch(message);
  expect(hub.repositories.size).toBe(0);
});

test('a dropped part is sent again, and an upload that fails or is stopped leaves the hub as it was', async () => {
  const hub = await setUp();
  const cut = (request) => request.method === 'PUT' && Boolean(request.destroy());
  hub.intercept = cut;
  await expect(hub.push(MODEL)).rejects.toThrow(/the upload to .* failed/);
  expect(hub.repositories.size).toBe(0);

  const controller = new AbortController();
  hub.intercept = ({ method }) => method === 'PUT' && !controller.abort();
  await expect(hub.push(MODEL, { signal: controller.signal })).rejects.toMatchObject({ name: 'AbortError' });
  expect(hub.repositories.size).toBe(0);

  let drops = 1;
  hub.intercept = (request) => request.method === 'PUT' && drops-- > 0 && cut(request);
  const { commit } = await hub.push(MODEL);
  expect(hub.filesOf(REPO).get('model.safetensors').equals(MODEL['model.safetensors'])).toBe(true);
  hub.intercept = cut;
  await expect(hub.push(SHARDED)).rejects.toThrow('failed');
  expect(hub.repositories.get(REPO).refs.get('main')).toBe(commit);
});
