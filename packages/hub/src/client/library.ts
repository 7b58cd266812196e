/** `@huggingface/hub` over our connection, which adds huggingface_hub's login, proxy, timeouts and retries. */
import { TemperkitError, tryParseJson } from '@temperkit/core';
import { type Connection, headerOf, request, textOf, withRetries } from './request.ts';

/** The library wants a token of its own shape. `request` sends the real one, and only to the endpoint. */
const PLACEHOLDER_TOKEN = 'hf_';
const READ_HEADERS = ['etag', 'link'];

interface LibraryOptions {
  retries?: boolean;
  /** Called with the size of each large file, or part of one, that has been stored. */
  onSent?(bytes: number): void;
}

/** The library, and the parameters that every call of it takes. */
export async function openLibrary(connection: Connection, { retries = true, onSent }: LibraryOptions = {}) {
  const { label, endpoint } = connection;
  const send = async (url: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    const { authorization: _, ...headers } = Object.fromEntries(new Headers(init.headers));
    const body = init.body as string | Blob | undefined;
    const answer = await request(connection, new URL(String(url)), { method: init.method, headers, body });
    const text = await textOf(connection, answer);
    if (body instanceof Blob) onSent?.(body.size);
    if (!body && tryParseJson(text) === undefined)
      throw new TemperkitError(`${label}: ${endpoint} did not answer as a hub does. Check HF_ENDPOINT.`);
    return new Response(text, { headers: READ_HEADERS.map((name) => [name, headerOf(answer, name) ?? '']) });
  };
  const fetch: typeof globalThis.fetch = (url, init) =>
    retries ? withRetries(connection, () => send(url, init)) : send(url, init);
  // Most starts have no use for it.
  const hub = await import('@huggingface/hub');
  return { hub, via: { hubUrl: endpoint, accessToken: PLACEHOLDER_TOKEN, fetch } };
}

export type Library = Awaited<ReturnType<typeof openLibrary>>;

/** Every file of a repository at a revision. */
export async function filesOf(
  { hub, via }: Library,
  repo: { type: 'model' | 'dataset'; name: string },
  revision: string,
): Promise<{ path: string; size: number }[]> {
  const files = [];
  for await (const { type, path, size } of hub.listFiles({ ...via, repo, revision, recursive: true })) {
    if (type === 'file') files.push({ path, size });
  }
  return files;
}
