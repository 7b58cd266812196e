import { createServer, type IncomingMessage, type Server } from 'node:http';
import { messageOf } from '@temperkit/core';
import { renderReport } from './page.ts';
import type { Report } from './report.ts';

/** Any other name that leads here is a web page's own, pointed at this machine to read the run. */
const OWN_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;
/** Reading takes time from the run that it watches, so it gets at most this share of one core. */
const BUSY_SHARE = 0.05;

/** Shares each reading among all who ask, until it is old enough for another to be cheap. */
function sparing(read: () => Promise<Report>): () => Promise<Report> {
  let latest: Promise<Report> | undefined;
  let freshUntil = 0;
  return () => {
    if (latest && performance.now() < freshUntil) return latest;
    const started = performance.now();
    freshUntil = Number.POSITIVE_INFINITY;
    latest = read().finally(() => {
      freshUntil = started + (performance.now() - started) / BUSY_SHARE;
    });
    return latest;
  };
}

/**
 * Serves the page at `/`, and what it shows at `/report.json`. It is for a loopback address, and asks for no password.
 *
 * `readAttempts` returns the content of a chunk that the report leaves out.
 */
export function createReportServer(
  read: () => Promise<Report>,
  readAttempts?: (chunk: string) => Promise<string | undefined>,
): Server {
  const current = sparing(read);
  const answer = async ({ method, url, headers }: IncomingMessage): Promise<[number, string, string]> => {
    if (!OWN_HOST.test(headers.host ?? '')) return [403, 'text/plain', 'Open this report at localhost.'];
    const route = `${method === 'HEAD' ? 'GET' : method} ${url?.split('?')[0]}`;
    if (route === 'GET /') return [200, 'text/html', await renderReport(await current(), { live: true })];
    if (route === 'GET /report.json') return [200, 'application/json', JSON.stringify(await current())];
    const [, chunk] = /^GET \/attempts\/(.+)/.exec(route) ?? [];
    const content = chunk && (await readAttempts?.(chunk));
    if (content) return [200, 'text/plain', content];
    return [404, 'text/plain', 'The routes are GET /, GET /report.json and GET /attempts/CHUNK.'];
  };
  return createServer(async (request, response) => {
    const [status, type, body] = await answer(request).catch((error) => [500, 'text/plain', messageOf(error)] as const);
    const headers = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };
    response.writeHead(status, { ...headers, 'content-type': `${type}; charset=utf-8` }).end(body);
  });
}
