import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import { expect, test, vi } from 'vitest';
import { createHub, hasWeights, index, SMALL, TOKEN, weights } from '../testing/hub.ts';
import { resolveModel } from './resolve.ts';

// Retries and the lock wait their turn without waiting for the clock.
vi.mock('node:timers/promises', () => ({ setTimeout: () => new Promise(setImmediate) }));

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

test('a revision has its own snapshot, and shards follow their index', async () => {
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
  hub.commit = 'd'.repeat(40);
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
  for (const base of [
    '',
    './missing',
    '../missing',
    join(home, 'missing'),
    'runs/a/model',
    'acme/tiny@..',
    'acme/tiny@a/../../b',
  ]) {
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
