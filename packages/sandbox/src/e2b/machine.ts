/** Starts and wakes machines. Everything else goes through the SDK's own `Sandbox`. */
import { InputError } from '@temperkit/core';
import { ifNotInstalled } from '@temperkit/core/node';
import type { Sandbox as Machine } from 'e2b';
import type { E2bSettings } from '../settings.ts';

export type { Machine };

function bodyOf<T>({ data, error, response }: { data?: T; error?: { message?: string }; response: Response }): T {
  if (data !== undefined && response.ok) return data;
  const problem = `${response.status} ${error?.message ?? response.statusText}`;
  if (response.status === 401) throw new InputError(`The e2b server refused E2B_API_KEY (${problem}).`);
  throw new Error(`the server answered ${problem}`);
}

/**
 * The SDK's `create` and `connect` post under /v2, which AgentENV does not serve. So these two calls use the SDK's
 * client on the unversioned routes, which both servers describe.
 */
export async function connectServer({ apiUrl, sandboxUrl, idleMs, snapshot }: E2bSettings) {
  const sdk = await import('e2b').catch(ifNotInstalled('The e2b sandbox', ['e2b@2']));
  const connection = { apiUrl, sandboxUrl: sandboxUrl ?? (process.env.E2B_SANDBOX_URL || apiUrl) };
  const config = new sdk.ConnectionConfig(connection);
  if (!config.apiKey) throw new InputError('The e2b sandbox needs a key. Set E2B_API_KEY.');
  const { api } = new sdk.ApiClient(config);
  const timeout = Math.ceil(idleMs / 1000);

  return {
    sdk,
    idleMs,
    snapshot,
    /** From a template or a snapshot. */
    async start(templateID: string): Promise<Machine> {
      const body = { templateID, timeout, autoPause: false, secure: true, allow_internet_access: false };
      const started = bodyOf(await api.POST('/sandboxes', { body, signal: config.getSignal() }));
      const { sandboxID: sandboxId, domain, envdVersion, envdAccessToken } = started;
      return new sdk.Sandbox({
        ...connection,
        sandboxId,
        sandboxDomain: domain ?? undefined,
        envdVersion,
        envdAccessToken,
      });
    },
    async wake({ sandboxId: sandboxID }: Machine): Promise<void> {
      const request = { params: { path: { sandboxID } }, body: { timeout }, signal: config.getSignal() };
      bodyOf(await api.POST('/sandboxes/{sandboxID}/connect', request));
    },
  };
}

export type Server = Awaited<ReturnType<typeof connectServer>>;
