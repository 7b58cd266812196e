/** The variables of huggingface_hub, read in its order, so that one login and one cache serve both. */
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { codeOf, InputError, messageOf } from '@temperkit/core';

export type Variables = Readonly<Record<string, string | undefined>>;

export interface HubSettings {
  /** Without a trailing slash. */
  endpoint: string;
  /** `source` is the variable or file that it came from. */
  token: { value: string; source: string } | undefined;
  /** Empty for none. */
  proxy: string;
  noProxy: string;
  /** How long the hub may be silent: when asked about a file or model, and while it sends a file. */
  timeoutsMs: { metadata: number; download: number };
}

const TIMEOUT_SECONDS = 60;

const isTrue = (value = ''): boolean => /^(1|true|yes|on)$/i.test(value);

export function expandHome(path: string): string {
  return path === '~' || path.startsWith('~/') ? join(homedir(), path.slice(1)) : path;
}

function pathOf(env: Variables, path: string): string {
  return resolve(expandHome(path).replace(/\$(\w+)|\$\{(\w+)\}/g, (all, bare, braced) => env[bare ?? braced] ?? all));
}

export function hubHome(env: Variables): string {
  return pathOf(env, env.HF_HOME || join(env.XDG_CACHE_HOME || '~/.cache', 'huggingface'));
}

export function cacheDirectory(env: Variables): string {
  const given = env.HF_HUB_CACHE || env.HUGGINGFACE_HUB_CACHE;
  return given ? pathOf(env, given) : join(hubHome(env), 'hub');
}

export const isOffline = (env: Variables): boolean => isTrue(env.HF_HUB_OFFLINE || env.TRANSFORMERS_OFFLINE);

async function readToken(env: Variables): Promise<HubSettings['token']> {
  if (isTrue(env.HF_HUB_DISABLE_IMPLICIT_TOKEN)) return undefined;
  const variable = ['HF_TOKEN', 'HUGGING_FACE_HUB_TOKEN'].find((name) => env[name]?.trim());
  const source = variable ?? (env.HF_TOKEN_PATH ? pathOf(env, env.HF_TOKEN_PATH) : join(hubHome(env), 'token'));
  const text = variable
    ? env[variable]
    : await readFile(source, 'utf8').catch((error: unknown) => {
        if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return '';
        throw new InputError(`The hub token in ${source} cannot be read (${messageOf(error)}). Set HF_TOKEN.`);
      });
  const value = text?.trim();
  if (!value) return undefined;
  if (/^[!-~]+$/.test(value)) return { value, source };
  throw new InputError(`${source} holds a space, a line break or a character outside ASCII. Copy the token again.`);
}

function readProxy(env: Variables, endpoint: string): string {
  const own = new URL(endpoint).protocol.replace(':', '_proxy');
  const variable = [own, own.toUpperCase(), 'all_proxy', 'ALL_PROXY'].find((name) => env[name]);
  const given = variable && env[variable];
  if (!given) return '';
  const proxy = given.includes('://') ? given : `http://${given}`;
  if (/^(https?|socks5):/.test(proxy) && URL.canParse(proxy)) return proxy;
  throw new InputError(`${variable} must be an http://, https:// or socks5:// address.`);
}

/** Checked here, without showing the values, because an HTTP client would quote a malformed secret in its own error. */
export async function readHubSettings(env: Variables): Promise<HubSettings> {
  const endpoint = (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  if (!/^https?:\/\/[^@/]+(\/|$)/.test(endpoint) || !URL.canParse(endpoint)) {
    throw new InputError(
      'HF_ENDPOINT must be an http:// or https:// address with no user name. Use HF_TOKEN to log in.',
    );
  }
  const timeoutOf = (seconds?: string): number => 1000 * (Number(seconds) > 0 ? Number(seconds) : TIMEOUT_SECONDS);
  return {
    endpoint,
    token: await readToken(env),
    proxy: readProxy(env, endpoint),
    noProxy: env.no_proxy || env.NO_PROXY || '',
    timeoutsMs: { metadata: timeoutOf(env.HF_HUB_ETAG_TIMEOUT), download: timeoutOf(env.HF_HUB_DOWNLOAD_TIMEOUT) },
  };
}
