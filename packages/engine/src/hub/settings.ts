import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { InputError } from '@temperkit/core';

export type Variables = Readonly<Record<string, string | undefined>>;

export interface HubSettings {
  /** Without a trailing slash. */
  endpoint: string;
  token: string | undefined;
}

export function expandHome(path: string): string {
  return path === '~' || path.startsWith('~/') ? join(homedir(), path.slice(1)) : path;
}

/** Beside the Python client's cache and not in it, since the two could not honour each other's locks. */
export function cacheDirectory(env: Variables): string {
  const home = env.HF_HOME || join(env.XDG_CACHE_HOME || '~/.cache', 'huggingface');
  return resolve(expandHome(home), 'temperkit');
}

export function isOffline(env: Variables): boolean {
  return /^(1|true|yes|on)$/i.test(env.HF_HUB_OFFLINE ?? '');
}

/** Checked here, without showing the values, because `fetch` would quote a malformed secret in its own error. */
export function readHubSettings(env: Variables): HubSettings {
  const endpoint = (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  if (!/^https?:\/\/[^@/]+(\/|$)/.test(endpoint) || !URL.canParse(endpoint)) {
    throw new InputError(
      'HF_ENDPOINT must be an http:// or https:// address with no user name. Use HF_TOKEN to log in.',
    );
  }
  const token = env.HF_TOKEN?.trim() || undefined;
  if (token && !/^[!-~]+$/.test(token)) {
    throw new InputError('HF_TOKEN holds a space, a line break or a character outside ASCII. Copy the token again.');
  }
  return { endpoint, token };
}
