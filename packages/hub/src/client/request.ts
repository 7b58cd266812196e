import { Readable } from 'node:stream';
import { InputError, messageOf, TemperkitError, tryParseJson } from '@temperkit/core';
import { anySignal, retry, retryAfterMs } from '@temperkit/core/node';
import type { Dispatcher } from 'undici';
import { z } from 'zod';
import { type HubSettings, readHubSettings, type Variables } from './settings.ts';

const MAX_REDIRECTS = 8;
const RETRY_DELAYS_MS = [250, 1000, 4000];
/** The hub counts requests in windows of five minutes. */
const LONGEST_WAIT_MS = 600_000;

/** For each purpose of a connection, what a user can do without the hub. */
const INSTEAD = { model: ', or pass a local folder', 'data set': ', or name a local file', upload: '' };

export type Answer = Dispatcher.ResponseData;

export interface Connection extends HubSettings {
  /** What the user named, for errors. */
  label: string;
  purpose: keyof typeof INSTEAD;
  signal: AbortSignal | undefined;
  dispatcher: Dispatcher;
}

/** A failure that trying again may cure. */
export class TransientError extends TemperkitError {
  /** What the server asked for. */
  waitMs = 0;
}

/** The caller destroys its `dispatcher`. */
export async function connect(
  env: Variables,
  label: string,
  signal: AbortSignal | undefined,
  purpose: Connection['purpose'] = 'model',
): Promise<Connection> {
  const settings = await readHubSettings(env);
  // Most starts find their model in the cache, and need not load it.
  const { EnvHttpProxyAgent } = await import('undici');
  const { proxy, noProxy } = settings;
  const dispatcher = new EnvHttpProxyAgent({ httpProxy: proxy, httpsProxy: proxy, noProxy, proxyTunnel: false });
  // An upload has more requests open at once than Node lets watch a plain signal without a warning.
  return { ...settings, label, purpose, signal: signal && anySignal(signal), dispatcher };
}

export function networkError({ label, endpoint, proxy, signal, purpose }: Connection, error: unknown): TransientError {
  signal?.throwIfAborted();
  return new TransientError(
    `${label}: the ${purpose === 'upload' ? 'upload to' : 'download from'} ${endpoint} failed (${messageOf(error) || 'no connection'}). ` +
      `Check the network${proxy && ' and the proxy'} and run again${purpose === 'model' ? ' to resume' : ''}${INSTEAD[purpose]}.`,
  );
}

export const headerOf = ({ headers }: Answer, name: string): string | undefined => headers[name]?.toString();

/** From `Retry-After`, in seconds or as a date, or from the hub's own `RateLimit: "api";r=0;t=SECONDS`. */
function askedWaitMs(answer: Answer): number {
  const asked = headerOf(answer, 'retry-after') ?? /\br=0\s*;\s*t=(\d+)/.exec(headerOf(answer, 'ratelimit') ?? '')?.[1];
  return retryAfterMs(asked) ?? 0;
}

/** The hub's own words for why it refused. A proxy may echo the request's headers in them. */
async function reasonOf({ token }: Connection, answer: Answer): Promise<string> {
  const body = tryParseJson(await answer.body.text().catch(() => ''), z.object({ error: z.string() }));
  const reason = headerOf(answer, 'x-error-message') ?? body?.error ?? '';
  return (token ? reason.replaceAll(token.value, '***') : reason).slice(0, 300);
}

function refusal({ label, token, endpoint, purpose }: Connection, answer: Answer, reason: string): TemperkitError {
  const status = answer.statusCode;
  const login = token
    ? `the token in ${token.source} must be valid and give access to it`
    : 'set HF_TOKEN or run `hf auth login`';
  const what = `${label}: ${endpoint} answered ${status}`;
  const explained = reason ? `${what} (${reason})` : what;
  const waitMs = askedWaitMs(answer);
  if (status === 408 || status === 429 || status >= 500) {
    const when = waitMs > 0 ? `in ${Math.ceil(waitMs / 1000)} s` : 'later';
    const message = `${what}. Try again ${when}${INSTEAD[purpose]}.`;
    return waitMs <= LONGEST_WAIT_MS
      ? Object.assign(new TransientError(message), { waitMs })
      : new TemperkitError(message);
  }
  if (purpose === 'upload') {
    const isDenied = [401, 403, 404].includes(status);
    const fix = isDenied ? ` Check the owner's name, and that the token in ${token?.source} may write there.` : '';
    return new InputError(`${explained}.${fix}`);
  }
  if (status === 401 || status === 404) {
    const folder = purpose === 'model' ? '; if you meant a local folder, there is none at that path' : '';
    return new InputError(
      `${what}: no such ${purpose} is visible. Check its spelling and revision${folder}. If it is private or gated, ${login}.`,
    );
  }
  if (status === 403)
    return new InputError(`${what}: access is denied. Accept the ${purpose}'s terms there, and ${login}.`);
  return new TemperkitError(`${explained}. Try again later${INSTEAD[purpose]}.`);
}

export interface RequestOptions {
  method?: string;
  /** A file's contents are asked for from this byte on. */
  offset?: number;
  headers?: Record<string, string>;
  body?: string | Blob;
}

/**
 * Follows redirects by hand, so that the token goes to the endpoint's origin only. A HEAD ends at the response that
 * describes the file, which for a large one is the hub's redirect and not the storage behind it. A refusal is thrown,
 * with its `status`.
 */
export async function request(
  connection: Connection,
  path: string | URL,
  { method = 'GET', offset, headers: given, body }: RequestOptions = {},
): Promise<Answer> {
  const { endpoint, token, signal, dispatcher, timeoutsMs } = connection;
  const reading = offset === undefined ? timeoutsMs.metadata : timeoutsMs.download;
  const timeout = body === undefined ? reading : LONGEST_WAIT_MS;
  const common = { method, signal, headersTimeout: timeout, bodyTimeout: timeout };
  let url = path instanceof URL ? path : new URL(`${endpoint}/${path}`);
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const headers: Record<string, string> = { ...given, 'accept-encoding': 'identity', 'user-agent': 'temperkit' };
    if (token && url.origin === new URL(endpoint).origin) headers.authorization = `Bearer ${token.value}`;
    if (offset) headers.range = `bytes=${offset}-`;
    if (body instanceof Blob) headers['content-length'] = String(body.size);
    const sent = body instanceof Blob ? Readable.from(body.stream(), { objectMode: false }) : body;
    const answer = await dispatcher
      .request({ ...common, origin: url.origin, path: url.pathname + url.search, headers, body: sent })
      .catch((error: unknown) => {
        throw networkError(connection, error);
      });
    const status = answer.statusCode;
    if (status < 300) return answer;
    const location = headerOf(answer, 'location');
    if (status >= 400 || !location)
      throw Object.assign(refusal(connection, answer, await reasonOf(connection, answer)), { status });
    await answer.body.dump();
    if (method === 'HEAD' && headerOf(answer, 'x-linked-size')) return answer;
    url = new URL(location, url);
  }
  throw new TemperkitError(`${connection.label}: ${endpoint} redirects in a loop. Check HF_ENDPOINT.`);
}

export const textOf = (connection: Connection, { body }: Answer): Promise<string> =>
  body.text().catch((error: unknown) => {
    throw networkError(connection, error);
  });

export const withRetries = <T>({ signal }: Connection, work: () => Promise<T>): Promise<T> =>
  retry(work, {
    signal,
    waitMs(error, retries) {
      const delay = RETRY_DELAYS_MS[retries];
      return delay && error instanceof TransientError ? Math.max(delay, error.waitMs) : undefined;
    },
  });
