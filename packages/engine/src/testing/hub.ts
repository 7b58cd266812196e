import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRandom } from '@temperkit/core';
import { onTestFinished } from 'vitest';

export const COMMIT = 'c'.repeat(40);
export const TOKEN = 'hf_secret';
const random = createRandom(1);
export const weights = Buffer.from(Uint8Array.from({ length: 3 << 20 }, () => random() * 256));
export const SMALL = { 'config.json': '{}', 'tokenizer.json': '[]', 'chat_template.jinja': 'é' };
export const index = (...shards: string[]) => JSON.stringify({ weight_map: Object.fromEntries(shards.entries()) });

export async function listen(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Like the real hub, it serves small files itself and redirects large ones to storage on another origin. */
export async function createHub(files: Record<string, string | Buffer> = { ...SMALL, 'model.safetensors': weights }) {
  const home = await mkdtemp(join(tmpdir(), 'temperkit-hub-'));
  onTestFinished(() => rm(home, { recursive: true }));
  const hub = {
    home,
    files,
    commit: COMMIT,
    status: 200,
    /** Answers that come before the usual ones. */
    refusals: [] as [status: number, headers: Record<string, string>][],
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
    const refusal = hub.refusals.shift();
    if (refusal) return response.writeHead(...refusal).end();
    if (hub.status !== 200) return response.writeHead(hub.status).end(request.headers.authorization);
    if (request.url?.startsWith('/api/models/acme/tiny/revision/')) {
      const sha = /[0-9a-f]{40}$/.exec(request.url)?.[0] ?? hub.commit;
      return response.end(JSON.stringify({ sha, siblings: Object.keys(files).map((rfilename) => ({ rfilename })) }));
    }
    const name = String(request.url).replace(/^\/acme\/tiny\/resolve\/\w+\//, '');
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

export const hasWeights = async (folder: string) => weights.equals(await readFile(join(folder, 'model.safetensors')));
