import { InputError, messageOf, TemperkitError } from '@temperkit/core';
import { retry, retryAfterMs } from '@temperkit/core/node';
import type { Dispatcher } from 'undici';
import { type HubSettings, readHubSettings, type Variables } from './settings.ts';

const MAX_REDIRECTS = 8;
const RETRY_DELAYS_MS = [250, 1000, 4000];
/** The hub counts requests in windows of five minutes. */
const LONGEST_WAIT_MS = 600_000;

export type Answer = Dispatcher.ResponseData;

export interface Connection extends HubSettings {
  /** The model as the user named it, for errors. */
  label: string;
  signal: AbortSignal | undefined;
  dispatcher: Dispatcher;
}

/** A failure that trying again may cure. */
export class TransientError extends TemperkitError {
  /** What the server asked for. */
  waitMs = 0;
}

/** The caller destroys its `dispatcher`. */
export async function connect(env: Variables, label: string, signal: AbortSignal | undefined): Promise<Connection> {
  const settings = await readHubSettings(env);
  // Most starts find their model in the cache, and need not load it.
  const { EnvHttpProxyAgent } = await import('undici');
  const { proxy, noProxy } = settings;
  const dispatcher = new EnvHttpProxyAgent({ httpProxy: proxy, httpsProxy: proxy, noProxy, proxyTunnel: false });
  return { ...settings, label, signal, dispatcher };
}

export function networkError({ label, endpoint, proxy, signal }: Connection, error: unknown): TransientError {
  signal?.throwIfAborted();
  return new TransientError(
    `${label}: the download from ${endpoint} failed (${messageOf(error) || 'no connection'}). ` +
      `Check the network${proxy && ' and the proxy'} and run again to resume, or pass a local folder.`,
  );
}

export const headerOf = ({ headers }: Answer, name: string): string | undefined => headers[name]?.toString();

/** From `Retry-After`, in seconds or as a date, or from the hub's own `RateLimit: "api";r=0;t=SECONDS`. */
function askedWaitMs(answer: Answer): number {
  const asked = headerOf(answer, 'retry-after') ?? /\br=0\s*;\s*t=(\d+)/.exec(headerOf(answer, 'ratelimit') ?? '')?.[1];
  return retryAfterMs(asked) ?? 0;
}

function refusal({ label, token, endpoint }: Connection, answer: Answer): TemperkitError {
  const status = answer.statusCode;
  const check = 'Check its spelling and revision; if you meant a local folder, there is none at that path.';
  const login = token
    ? `the token in ${token.source} must be valid and give access to it`
    : 'set HF_TOKEN or run `hf auth login`';
  const what = `${label}: ${endpoint} answered ${status}`;
  if (status === 401 || status === 404) {
    return new InputError(`${what}: no such model is visible. ${check} If it is private or gated, ${login}.`);
  }
  if (status === 403) return new InputError(`${what}: access is denied. Accept the model's terms there, and ${login}.`);
  const waitMs = askedWaitMs(answer);
  const when = waitMs > 0 ? `in ${Math.ceil(waitMs / 1000)} s` : 'later';
  const message = `${what}. Try again ${when}, or pass a local folder.`;
  const mayPass = (status === 408 || status === 429 || status >= 500) && waitMs <= LONGEST_WAIT_MS;
  return mayPass ? Object.assign(new TransientError(message), { waitMs }) : new TemperkitError(message);
}

/**
 * Follows redirects by hand, so that the token goes to the endpoint's origin only. A HEAD ends at the response that
 * describes the file, which for a large one is the hub's redirect and not the storage behind it. A file's contents
 * are asked for with an `offset`.
 */
export async function request(
  connection: Connection,
  path: string,
  { method = 'GET', offset }: { method?: 'GET' | 'HEAD'; offset?: number } = {},
): Promise<Answer> {
  const { endpoint, token, signal, dispatcher, timeoutsMs } = connection;
  const timeout = offset === undefined ? timeoutsMs.metadata : timeoutsMs.download;
  const common = { method, signal, headersTimeout: timeout, bodyTimeout: timeout };
  let url = new URL(`${endpoint}/${path}`);
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const headers: Record<string, string> = { 'accept-encoding': 'identity', 'user-agent': 'temperkit' };
    if (token && url.origin === new URL(endpoint).origin) headers.authorization = `Bearer ${token.value}`;
    if (offset) headers.range = `bytes=${offset}-`;
    const answer = await dispatcher
      .request({ ...common, origin: url.origin, path: url.pathname + url.search, headers })
      .catch((error: unknown) => {
        throw networkError(connection, error);
      });
    if (answer.statusCode < 300) return answer;
    await answer.body.dump();
    const location = headerOf(answer, 'location');
    if (answer.statusCode >= 400 || !location) throw refusal(connection, answer);
    if (method === 'HEAD' && headerOf(answer, 'x-linked-size')) return answer;
    url = new URL(location, url);
  }
  throw new TemperkitError(`${connection.label}: ${endpoint} redirects in a loop. Check HF_ENDPOINT.`);
}

export const withRetries = <T>({ signal }: Connection, work: () => Promise<T>): Promise<T> =>
  retry(work, {
    signal,
    waitMs(error, retries) {
      const delay = RETRY_DELAYS_MS[retries];
      return delay && error instanceof TransientError ? Math.max(delay, error.waitMs) : undefined;
    },
  });
