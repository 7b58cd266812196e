import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf, TemperkitError } from '@temperkit/core';
import type { HubSettings } from './settings.ts';

const MAX_REDIRECTS = 8;
const RETRY_DELAYS_MS = [250, 1000, 4000];

export interface Connection extends HubSettings {
  /** The model as the user named it, for errors. */
  label: string;
  signal: AbortSignal | undefined;
}

/** A failure that trying again may cure. */
export class TransientError extends TemperkitError {}

/** `fetch` reports every network fault as "fetch failed" or "terminated", with the reason in `cause`. */
export function networkError(connection: Connection, error: unknown): TransientError {
  connection.signal?.throwIfAborted();
  const reason = messageOf(error instanceof Error && error.cause ? error.cause : error) || 'no connection';
  return new TransientError(
    `${connection.label}: the download from ${connection.endpoint} failed (${reason}). ` +
      'Check the network and run again to resume, or pass a local folder.',
  );
}

function refusal({ label, token, endpoint }: Connection, status: number): TemperkitError {
  const check = 'Check its spelling and revision; if you meant a local folder, there is none at that path.';
  const login = token ? 'HF_TOKEN must be valid and give access to it' : 'set HF_TOKEN';
  const what = `${label}: ${endpoint} answered ${status}`;
  if (status === 401 || status === 404) {
    return new InputError(`${what}: no such model is visible. ${check} If it is private or gated, ${login}.`);
  }
  if (status === 403) return new InputError(`${what}: access is denied. Accept the model's terms there, and ${login}.`);
  const Kind = status === 408 || status === 429 || status >= 500 ? TransientError : TemperkitError;
  return new Kind(`${what}. Try again later, or pass a local folder.`);
}

/**
 * Follows redirects by hand, so that the token goes to the endpoint's origin only. A HEAD ends at the response that
 * describes the file, which for a large one is the hub's redirect and not the storage behind it.
 */
export async function request(
  connection: Connection,
  path: string,
  { method = 'GET', offset = 0 }: { method?: 'GET' | 'HEAD'; offset?: number } = {},
): Promise<Response> {
  const { endpoint, token, signal } = connection;
  let url = new URL(`${endpoint}/${path}`);
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const headers = new Headers({ 'accept-encoding': 'identity', 'user-agent': 'temperkit' });
    if (token && url.origin === new URL(endpoint).origin) headers.set('authorization', `Bearer ${token}`);
    if (offset > 0) headers.set('range', `bytes=${offset}-`);
    const response = await fetch(url, { method, headers, signal, redirect: 'manual' }).catch((error) => {
      throw networkError(connection, error);
    });
    if (response.ok) return response;
    await response.body?.cancel();
    const location = response.headers.get('location');
    if (response.status >= 400 || !location) throw refusal(connection, response.status);
    if (method === 'HEAD' && response.headers.has('x-linked-size')) return response;
    url = new URL(location, url);
  }
  throw new TemperkitError(`${connection.label}: ${endpoint} redirects in a loop. Check HF_ENDPOINT.`);
}

export async function withRetries<T>({ signal }: Connection, work: () => Promise<T>): Promise<T> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof TransientError)) throw error;
      await sleep(delay, undefined, { signal });
    }
  }
  return work();
}
