/**
 * Lets the pages of named origins call the server from a browser.
 *
 * A page of any other origin cannot make the model sample: a call needs the JSON content type, which a browser sends
 * only after a preflight has allowed it. The key and the `Host` check apply as they do to any client.
 */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { InputError } from '@temperkit/core';
import { authorize } from './http.ts';
import { Refusal } from './refusal.ts';

const EXAMPLE = 'http://localhost:5173';

/** An origin as a browser sends it: in lower case, with no default port and no closing slash. */
export function parseOrigin(text: string): string {
  const refusal = (reason: string) => new InputError(`The CORS origin ${JSON.stringify(text)} ${reason}.`);
  if (text.includes('*')) throw refusal(`has a wildcard. Name each origin that may use the model, such as ${EXAMPLE}`);
  if (/[\s,]/.test(text.trim())) throw refusal('is a list. Give each origin by itself');
  if (/^\s*(?:null\s*$|file:)/i.test(text)) {
    throw refusal(`is one that any site can claim. Serve the page over HTTP, and give its origin, such as ${EXAMPLE}`);
  }
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw refusal(`is not http:// or https:// with a host and any port. Give one such as ${EXAMPLE}`);
  }
  if (url.href === `${url.origin}/`) return url.origin;
  throw refusal(`has more than a scheme, a host and a port. Give ${url.origin}, which allows every page there`);
}

/** Sets the headers that let an allowed page read the reply, be it an error. Returns true if it has answered a preflight. */
export function answerCors(
  { method, headers }: IncomingMessage,
  response: ServerResponse,
  origins: readonly string[],
  key: string | undefined,
): boolean {
  const { origin, 'access-control-request-headers': wanted = '' } = headers;
  if (origins.length > 0) response.setHeader('vary', 'origin');
  if (origin === undefined) return false;
  const isAllowed = origins.includes(origin);
  if (isAllowed) {
    response.setHeader('access-control-allow-origin', origin).setHeader('access-control-expose-headers', 'retry-after');
  }
  if (method !== 'OPTIONS') return false;
  // A preflight never carries the key.
  if (key === undefined) authorize(headers, key);
  if (!isAllowed) throw new Refusal(403, `Pages of ${origin} may not call this server. Allow them with --cors.`);
  // Each client sends headers of its own, and none of them grants anything but the key.
  response
    .writeHead(204, {
      'access-control-allow-methods': 'GET, POST',
      'access-control-allow-headers': wanted,
      'access-control-max-age': '600',
    })
    .end();
  return true;
}
