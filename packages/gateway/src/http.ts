/** What a small JSON server needs beyond `node:http`. */
import { createHash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage, Server } from 'node:http';
import { type AddressInfo, isIPv4, isIPv6 } from 'node:net';
import { codeOf, InputError, messageOf } from '@temperkit/core';
import { Refusal } from './refusal.ts';

export { Refusal };

export const isLoopback = (host: string): boolean =>
  ['localhost', '::1', '[::1]'].includes(host.toLowerCase()) || (isIPv4(host) && host.startsWith('127.'));

const digest = (value: string): Buffer => createHash('sha256').update(value).digest();

/** With no key, the `Host` check and the JSON content type keep a web page from using the server. */
export function authorize(headers: IncomingHttpHeaders, key: string | undefined): void {
  if (key === undefined) {
    if (isLoopback((headers.host ?? '').replace(/:\d+$/, ''))) return;
    throw new Refusal(403, 'Without a key, the server answers only to localhost or a loopback address.');
  }
  const given = [/^Bearer +(.*)/i.exec(headers.authorization ?? '')?.[1], headers['x-api-key']];
  if (given.some((one) => typeof one === 'string' && timingSafeEqual(digest(one), digest(key)))) return;
  throw new Refusal(
    401,
    'The key is wrong or missing. Send the header "Authorization: Bearer KEY".',
    'invalid_api_key',
  );
}

/** Deeper JSON would overflow the stack of whatever walks it. */
const MOST_DEPTH = 100;

function checkDepth(value: unknown, depth = 0): void {
  if (depth > MOST_DEPTH) throw new Refusal(400, `The body is nested more than ${MOST_DEPTH} deep.`);
  if (typeof value === 'object' && value !== null)
    for (const inner of Object.values(value)) checkDepth(inner, depth + 1);
}

export async function readJsonBody(request: IncomingMessage, mostBytes: number): Promise<unknown> {
  const { 'content-type': type = '', 'content-encoding': encoding = 'identity' } = request.headers;
  if (!/^application\/json\s*(?:;|$)/i.test(type) || encoding !== 'identity') {
    throw new Refusal(415, 'Send the body uncompressed, with the header "Content-Type: application/json".');
  }
  const chunks: Buffer[] = [];
  let size = 0;
  // The excess is read and dropped. A client that is still writing would see a broken pipe, and not the reason.
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= mostBytes) chunks.push(chunk);
  }
  if (size > mostBytes) throw new Refusal(413, `The body has ${size} bytes, and --max-body is ${mostBytes}.`);
  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)));
  } catch (error) {
    throw new Refusal(400, `The body is not JSON in UTF-8: ${messageOf(error)}`);
  }
  checkDepth(body);
  return body;
}

/** Returns the server's address once it listens. */
export async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    const other = ['EADDRINUSE', 'EACCES'].includes(codeOf(cause) ?? '') ? '--port' : '--host';
    throw new InputError(`Cannot listen: ${messageOf(cause)}. Choose another ${other}.`, { cause });
  }
  return `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}
