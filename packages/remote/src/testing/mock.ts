import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

type Route<Body> = (body: Body, response: ServerResponse, request: IncomingMessage) => unknown;

/** A server on loopback, for the length of a test. A route that returns nothing answers for itself. */
export async function mockServer<Body>(routes: Record<string, Route<Body>>): Promise<string> {
  const server = createServer(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : {};
    const answer = await routes[request.url?.split('/').at(-1) ?? '']?.(body as Body, response, request);
    if (answer !== undefined) response.end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export function baseFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'temperkit-remote-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const config = { model_type: 'qwen3', vocab_size: 10, max_position_embeddings: 12 };
  writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
  writeFileSync(join(folder, 'tokenizer.json'), JSON.stringify({ model: { vocab: { The: 1, Ġ3: 2 } } }));
  return folder;
}
