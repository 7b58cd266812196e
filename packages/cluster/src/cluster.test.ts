import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, OutageError } from '@temperkit/core';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connectCluster, serveJobs } from './index.ts';
import { freePort, lacksQueueServer, startQueueServer } from './testing/server.ts';

async function start() {
  const server = await startQueueServer();
  const cluster = await connectCluster({ url: server.url });
  const scratch = mkdtempSync(join(tmpdir(), 'temperkit-cluster-'));
  const stops = [];
  onTestFinished(async () => {
    await Promise.allSettled([cluster.close(), ...stops.map((stop) => stop())]);
    await server.stop();
    rmSync(scratch, { recursive: true });
  });
  const work = (handle, hash = 'ours') => {
    const controller = new AbortController();
    const jobs = { job: { handle, concurrency: 2 } };
    const ended = serveJobs({ url: server.url, hash, jobs, leaseMs: 1000, signal: controller.signal });
    const stop = () => {
      controller.abort();
      return ended;
    };
    stops.push(stop);
    return { ended, stop };
  };
  const run = (data, { bundle, ...options } = {}) => cluster.run({ kind: 'job', hash: 'ours', data, bundle }, options);
  return { server, work, run, path: (...parts) => join(scratch, ...parts) };
}

describe.skipIf(lacksQueueServer)('on a real queue server', () => {
  test('folders travel both ways, and are sent again to a server that has lost them', async () => {
    const { server, work, run, path } = await start();
    const bytes = randomBytes(9 * 2 ** 20);
    mkdirSync(path('sent/deep'), { recursive: true });
    writeFileSync(path('sent/deep/weights'), bytes);
    writeFileSync(path('sent/empty'), '');
    const [news, begun] = [[], []];
    work(async (data, { fetch, leave, tell }) => {
      if (begun.push(data) === 1) await server.restart();
      await fetch(path('fetched'));
      tell({ half: true });
      await leave(path('fetched'));
      return data + 1;
    });
    const bundle = { key: 'v1', directory: path('sent') };
    expect(await run(1, { bundle, into: path('back'), onNews: (item) => news.push(item) })).toBe(2);
    expect(begun.length).toBeGreaterThan(1);
    expect(readFileSync(path('back/deep/weights')).equals(bytes)).toBe(true);
    expect(readFileSync(path('back/empty')).length).toBe(0);
    expect(news).toContainEqual({ half: true });
  });

  test("a job's own error keeps its kind, and is not tried again", async () => {
    const { work, run } = await start();
    const handle = vi.fn(() => Promise.reject(new InputError('row 3 has no answer')));
    work(handle);
    await expect(run(0)).rejects.toSatisfy((error) => InputError.is(error) && error.message.includes('row 3'));
    expect(handle).toHaveBeenCalledOnce();
  });

  test('a worker of another project refuses, and one that stops gives its job back', async () => {
    const { work, run } = await start();
    const result = run('task');
    const stranger = vi.fn();
    await expect(work(stranger, 'theirs').ended).rejects.toThrow('work for project ours, and this is theirs');
    const slow = vi.fn((_, { signal }) => sleep(60_000, 'late', { signal }));
    const leaving = work(slow);
    await vi.waitUntil(() => slow.mock.calls.length, { timeout: 10_000 });
    await leaving.stop();
    work(async (data) => `${data} done`);
    expect(await result).toBe('task done');
    expect(stranger).not.toHaveBeenCalled();
  });

  test('a job that is told to stop returns what it has, and one that no worker holds rejects', async () => {
    const { work, run } = await start();
    await expect(run(0, { stop: AbortSignal.timeout(50) })).rejects.toThrow('timeout');
    const stop = new AbortController();
    work((_, { signal }) => stop.abort() ?? once(signal, 'abort').then(() => 'half'));
    expect(await run(0, { stop: stop.signal })).toBe('half');
  });

  test('a job that is given up on is aborted on its worker', async () => {
    const { work, run } = await start();
    const [controller, signals] = [new AbortController(), []];
    work((_, { signal }) => {
      signals.push(signal);
      controller.abort(new Error('stopped'));
      return once(signal, 'abort');
    });
    await expect(run(0, { signal: controller.signal })).rejects.toThrow('stopped');
    await vi.waitUntil(() => signals[0].aborted, { timeout: 20_000 });
  });

  test('an abort does not wait for a server that is away', async () => {
    const { server, run } = await start();
    await server.stop();
    await expect(run(0, { signal: AbortSignal.timeout(50) })).rejects.toThrow('timeout');
  });
});

test('an address that is wrong or dead is named, without its password', async () => {
  await expect(connectCluster({ url: 'localhost:6379' })).rejects.toSatisfy(InputError.is);
  const error = await connectCluster({ url: `redis://:secret@127.0.0.1:${await freePort()}` }).catch(
    (thrown) => thrown,
  );
  expect(OutageError.is(error)).toBe(true);
  expect(error.message).toMatch(/^The queue server at 127.0.0.1:\d+ cannot be used: .*ECONNREFUSED/);
});
