import { once } from 'node:events';
import { request } from 'node:http';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseOrigin } from './cors.ts';
import { serve, tinyFormat } from './testing/serve.ts';

const format = await tinyFormat('chatml');
const PAGE = 'http://localhost:5173';
const ALLOW = 'access-control-allow-origin';

const preflight = (url, origin) =>
  fetch(`${url}/v1/messages`, {
    method: 'OPTIONS',
    headers: {
      origin,
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'content-type,x-api-key',
    },
  });
const post = (url, headers, fields = {}) =>
  fetch(`${url}/v1/responses`, {
    method: 'POST',
    headers: { origin: PAGE, 'content-type': 'application/json', ...headers },
    body: JSON.stringify({ input: '?', ...fields }),
  });

it('allows no page by default, and samples nothing for a request that needs no preflight', async () => {
  const { gateway, sampler } = await serve(format, [{}]);
  const replies = [await preflight(gateway.url, PAGE), await post(gateway.url, { 'content-type': 'text/plain' })];
  expect(replies.map(({ status, headers }) => [status, headers.get(ALLOW)])).toEqual([
    [403, null],
    [415, null],
  ]);
  expect(sampler.requests).toEqual([]);
});

it('answers the preflight of a named origin, which has no key, and of no other', async () => {
  const { gateway } = await serve(format, [{}], { cors: ['https://app.test', `${PAGE}/`], apiKey: 'key' });
  const { status, headers } = await preflight(gateway.url, PAGE);
  expect([status, Object.fromEntries(headers)]).toMatchObject([
    204,
    { [ALLOW]: PAGE, 'access-control-allow-headers': 'content-type,x-api-key', vary: 'origin' },
  ]);
  for (const other of ['http://localhost:51730', 'https://localhost:5173', 'http://127.0.0.1:5173', 'null']) {
    const refused = await preflight(gateway.url, other);
    expect([refused.status, refused.headers.get(ALLOW)]).toEqual([403, null]);
  }
});

it('lets that page read replies, streams and errors, and still asks it for the key', async () => {
  const { gateway } = await serve(format, [{ content: 'a' }], { cors: [PAGE], apiKey: 'key' });
  const key = { authorization: 'Bearer key' };
  const asked = [[key], [key, { stream: true }], [key, { input: 1 }], [{}], [{ ...key, origin: 'https://other.test' }]];
  const replies = await Promise.all(asked.map((each) => post(gateway.url, ...each)));
  expect(replies.map(({ status, headers }) => [status, headers.get(ALLOW)])).toEqual([
    [200, PAGE],
    [200, PAGE],
    [400, PAGE],
    [401, PAGE],
    [200, null],
  ]);
});

it.each(['OPTIONS', 'GET'])('keeps the Host check for %s from a named origin', async (method) => {
  const { gateway } = await serve(format, [{}], { cors: [PAGE] });
  const sent = request(`${gateway.url}/v1/models`, { method, headers: { origin: PAGE, host: 'other.test' } });
  const [response] = await once(sent.end(), 'response');
  expect(response.resume().statusCode).toBe(403);
});

it('reads an origin as a browser would send it', () => {
  expect([' HTTP://LocalHost:80/ ', 'https://bücher.test:443', 'http://[::1]:3000'].map(parseOrigin)).toEqual([
    'http://localhost',
    'https://xn--bcher-kva.test',
    'http://[::1]:3000',
  ]);
  const origin = fc.tuple(fc.constantFrom('http', 'https'), fc.domain(), fc.integer({ min: 1024, max: 65_535 }));
  const property = fc.property(origin, fc.constantFrom('', '/'), ([scheme, host, port], end) => {
    expect(parseOrigin(`${scheme}://${host.toUpperCase()}:${port}${end}`)).toBe(`${scheme}://${host}:${port}`);
  });
  fc.assert(property, { seed: 0 });
});

it.each([
  ['*', 'wildcard'],
  ['https://*.app.test', 'wildcard'],
  ['null', 'any site can claim'],
  ['file:///home/a/index.html', 'Serve the page over HTTP'],
  ['localhost:5173', 'is not http://'],
  ['5173', 'is not http://'],
  ['', 'is not http://'],
  ['http://localhost:99999', 'is not http://'],
  ['http://a.test,http://b.test', 'is a list'],
  [`${PAGE}/index.html`, `Give ${PAGE},`],
])('refuses the origin %j', (text, reason) => {
  expect(() => parseOrigin(text)).toThrow(reason);
});
