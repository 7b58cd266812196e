import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRandom, InputError } from '@temperkit/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { resolveModel } from './resolve.ts';

// Retries and the lock wait their turn without waiting for the clock.
vi.mock('node:timers/promises', () => ({ setTimeout: () => new Promise(setImmediate) }));

const COMMIT = 'c'.repeat(40);
const TOKEN = 'hf_secret';
const random = createRandom(1);
const weights = Buffer.from(Uint8Array.from({ length: 3 << 20 }, () => random() * 256));
const SMALL = { 'config.json': '{}', 'tokenizer.json': '[]', 'chat_template.jinja': 'é' };
const index = (...shards: string[]) => JSON.stringify({ weight_map: Object.fromEntries(shards.entries()) });

async function listen(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Like the real hub, it serves small files itself and redirects large ones to storage on another origin. */
async function createHub(files: Record<string, string | Buffer> = { ...SMALL, 'model.safetensors': weights }) {
  const home = await mkdtemp(join(tmpdir(), 'temperkit-hub-'));
  onTestFinished(() => rm(home, { recursive: true }));
  const hub = {
    home,
    status: 200,
    requests: [] as IncomingMessage[],
    transfers: [] as IncomingMessage[],
    send(response: ServerResponse, body: Buffer, offset: number) {
      response.writeHead(offset ? 206 : 200).end(body.subarray(offset));
    },
  };
  const storage = await listen((request, response) => {
    hub.transfers.push(request);
    const offset = Number(/\d+/.exec(request.headers.range ?? '0')?.[0]);
    hub.send(response, Buffer.from(files[String(request.url).slice(1)] ?? ''), offset);
  });
  const endpoint = await listen((request, response) => {
    hub.requests.push(request);
    if (hub.status !== 200) return response.writeHead(hub.status).end(request.headers.authorization);
    if (request.url?.startsWith('/api/models/acme/tiny/revision/')) {
      return response.end(
        JSON.stringify({ sha: COMMIT, siblings: Object.keys(files).map((rfilename) => ({ rfilename })) }),
      );
    }
    const name = String(request.url).replace(`/acme/tiny/resolve/${COMMIT}/`, '');
    const body = Buffer.from(files[name] ?? '');
    if (name.endsWith('.safetensors')) {
      const etag = `"${createHash('sha256').update(body).digest('hex')}"`;
      const headers = { location: `${storage}/${name}`, 'x-linked-etag': etag, 'x-linked-size': body.length };
      return response.writeHead(302, headers).end();
    }
    const etag = `W/"${createHash('sha1').update(`blob ${body.length}\0`).update(body).digest('hex')}"`;
    return response.writeHead(200, { etag, 'content-length': body.length }).end(body);
  });
  return Object.assign(hub, { env: { HF_HOME: home, HF_ENDPOINT: `${endpoint}/`, HF_TOKEN: TOKEN } });
}

const hasWeights = async (folder: string) => weights.equals(await readFile(join(folder, 'model.safetensors')));

test('downloads only what the engine reads, once, and then needs no network', async () => {
  const hub = await createHub({
    ...SMALL,
    'model.safetensors': weights,
    'onnx/model.onnx': 'x',
    '../config.json': 'x',
  });
  const onDownload = vi.fn();
  const folder = await resolveModel('acme/tiny', { env: hub.env, onDownload });
  expect((await readdir(folder)).sort()).toEqual([...Object.keys(SMALL), 'model.safetensors'].sort());
  expect(await hasWeights(folder)).toBe(true);
  expect(onDownload).toHaveBeenLastCalledWith({ file: 'model.safetensors', received: 3 << 20, total: 3 << 20 });

  hub.requests.length = 0;
  expect(await resolveModel('acme/tiny', { env: hub.env })).toBe(folder);
  const offline = { env: { ...hub.env, HF_HUB_OFFLINE: '1' } };
  expect(await resolveModel('acme/tiny@main', offline)).toBe(folder);
  await expect(resolveModel('acme/tiny@v2', offline)).rejects.toThrow(/HF_HUB_OFFLINE/);
  expect(hub.requests).toEqual([]);
});

test('a model that runs elsewhere comes without its weights, and is not later taken for the whole', async () => {
  const { env } = await createHub({ ...SMALL, 'model.safetensors': weights });
  const folder = await resolveModel('acme/tiny', { env, weights: false });
  expect((await readdir(folder)).sort()).toEqual(Object.keys(SMALL).sort());
  expect(await hasWeights(await resolveModel('acme/tiny', { env }))).toBe(true);
});

test('a revision has its own folder, and shards follow their index', async () => {
  const shards = { 'a.safetensors': 'a', 'b.safetensors': 'b', 'consolidated.safetensors': 'unused' };
  const hub = await createHub({
    ...SMALL,
    ...shards,
    'model.safetensors.index.json': index('a.safetensors', 'b.safetensors'),
  });
  const folder = await resolveModel('acme/tiny@refs/pr/1', { env: hub.env });
  expect(hub.requests[0]?.url).toBe('/api/models/acme/tiny/revision/refs%2Fpr%2F1');
  expect((await readdir(folder)).filter((file) => file.endsWith('.safetensors'))).toEqual([
    'a.safetensors',
    'b.safetensors',
  ]);
  expect(await resolveModel('acme/tiny', { env: hub.env })).not.toBe(folder);
});

test('the token goes to the endpoint and not to where it redirects', async () => {
  const hub = await createHub();
  await resolveModel('acme/tiny', { env: hub.env });
  expect(new Set(hub.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Bearer ${TOKEN}`]));
  expect(hub.transfers.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test.for([true, false])('an aborted download is completed later (server honours Range: %s)', async (ranges) => {
  const hub = await createHub();
  const { send } = hub;
  const controller = new AbortController();
  hub.send = (response, body) => void response.write(body.subarray(0, 2 << 20));
  const onDownload = ({ received }: { received: number }) => received >= 1 << 20 && controller.abort();
  const aborted = resolveModel('acme/tiny', { env: hub.env, signal: controller.signal, onDownload });
  await expect(aborted).rejects.toMatchObject({ name: 'AbortError' });
  await expect(resolveModel('acme/tiny', { env: { ...hub.env, HF_HUB_OFFLINE: 'true' } })).rejects.toThrow(InputError);

  hub.send = (response, body, offset) => send(response, body, ranges ? offset : 0);
  expect(await hasWeights(await resolveModel('acme/tiny', { env: hub.env }))).toBe(true);
  expect(hub.transfers.map(({ headers }) => headers.range)).toEqual([
    undefined,
    expect.stringMatching(/^bytes=\d{7}-$/),
  ]);
});

test('a dropped connection is retried', async () => {
  const hub = await createHub();
  const { send } = hub;
  hub.send = (response, body) => {
    hub.send = send;
    response.write(body.subarray(0, 1 << 20), () => response.destroy());
  };
  expect(await hasWeights(await resolveModel('acme/tiny', { env: hub.env }))).toBe(true);
});

test('wrong bytes never enter the cache', async () => {
  const hub = await createHub();
  const { send } = hub;
  hub.send = (response, body, offset) => send(response, Buffer.from(body).fill(0, 5, 9), offset);
  await expect(resolveModel('acme/tiny', { env: hub.env })).rejects.toThrow(
    /model.safetensors does not match its hash/,
  );
  hub.send = send;
  expect(await hasWeights(await resolveModel('acme/tiny', { env: hub.env }))).toBe(true);
});

test('simultaneous callers share one download', async () => {
  const hub = await createHub();
  const folders = await Promise.all([1, 2, 3].map(() => resolveModel('acme/tiny', { env: hub.env })));
  for (const folder of folders) expect(await hasWeights(folder)).toBe(true);
  expect(hub.transfers).toHaveLength(1);
});

test.for([401, 403, 404, 503])('status %i is explained without the token', async (status) => {
  const hub = await createHub();
  hub.status = status;
  const error = await resolveModel('acme/tiny', { env: hub.env }).catch((error) => error);
  expect(InputError.is(error)).toBe(status < 500);
  expect(error.message).toMatch(new RegExp(`^acme/tiny: .* answered ${status}`));
  expect(error.message).not.toContain(TOKEN);
});

test('a malformed token is refused without being shown', async () => {
  const { env } = await createHub();
  const error = await resolveModel('acme/tiny', { env: { ...env, HF_TOKEN: `${TOKEN}\nx` } }).catch((error) => error);
  expect(error.message).toMatch(/^HF_TOKEN holds/);
  expect(error.message).not.toContain(TOKEN);
});

test.for(['../out.safetensors', '..\\out.safetensors', '/out.safetensors'])(
  'the shard %s is refused',
  async (shard) => {
    const hub = await createHub({ ...SMALL, 'model.safetensors.index.json': index(shard), [shard]: 'x' });
    await expect(resolveModel('acme/tiny', { env: hub.env })).rejects.toThrow(
      /not a .safetensors file in the model's own/,
    );
    expect(hub.transfers).toEqual([]);
  },
);

test('a model without safetensors is refused before any download', async () => {
  const hub = await createHub({ ...SMALL, 'pytorch_model.bin': 'x' });
  await expect(resolveModel('acme/tiny', { env: hub.env })).rejects.toThrow(/has no model.safetensors/);
  expect(hub.requests).toHaveLength(1);
});

test('a folder is used as it is, and a mistyped path never reaches the hub', async () => {
  const { home, env, requests } = await createHub();
  expect(await resolveModel(home, { env })).toBe(home);
  await writeFile(join(home, 'config.json'), '{}');
  await expect(resolveModel(join(home, 'config.json'), { env })).rejects.toThrow(/is a file/);
  for (const base of ['', './missing', '../missing', join(home, 'missing'), 'runs/a/model', 'acme/tiny@..']) {
    await expect(resolveModel(base, { env })).rejects.toThrow(/there is no folder/);
  }
  expect(requests).toEqual([]);
});

test('a model whose config is refused has none of its weights fetched', async () => {
  const hub = await createHub();
  const checkConfig = () => {
    throw new Error('not supported');
  };
  await expect(resolveModel('acme/tiny', { env: hub.env, checkConfig })).rejects.toThrow('not supported');
  expect(hub.transfers).toEqual([]);
});
