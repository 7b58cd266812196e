/** A hub on loopback, written from the source of `@huggingface/hub`. Large files lie on a second origin, as there. */
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { splitCard } from '../client/front-matter.ts';

type Files = Record<string, string | Uint8Array>;

export interface MockRepository {
  private: boolean;
  /** The files of each commit. */
  commits: Map<string, Map<string, Buffer>>;
  /** The commit of each branch. */
  refs: Map<string, string>;
}

export interface MockHub {
  /** `HF_ENDPOINT`, `HF_TOKEN`, and an empty `HF_HOME` with its cache. */
  env: Record<'HF_ENDPOINT' | 'HF_TOKEN' | 'HF_HOME' | 'HF_HUB_CACHE' | 'HF_HUB_OFFLINE' | 'no_proxy', string>;
  /** By `OWNER/NAME` for a model, and `datasets/OWNER/NAME` for a data set. */
  repositories: Map<string, MockRepository>;
  /** Those to the hub itself, and those to the storage of large files. */
  requests: IncomingMessage[];
  transfers: IncomingMessage[];
  /** Sees each request first, and returns true once it has answered it. */
  intercept?(request: IncomingMessage, response: ServerResponse): boolean;
  /** Makes these the files of a branch, and returns the commit. */
  publish(id: string, files: Files, options?: { private?: boolean; branch?: string }): string;
  /** The files of `main`. */
  filesOf(id: string): Map<string, Buffer>;
  close(): Promise<void>;
}

type Reply = [status: number, body?: unknown, headers?: Record<string, string | number>];
type Route = (url: URL, body: Buffer, request: IncomingMessage) => Reply | Promise<Reply>;

const TOKEN = 'hf_mock';
/** The user that the token belongs to. */
const OWNER = 'acme';
const PAGE_SIZE = 4;
const PART_BYTES = 1 << 16;
const LARGE = /\.(?:safetensors|gguf|onnx|onnx_data|parquet|gz)$/;
const ROUTE =
  /^\/(?:api\/(?:models\/|(datasets\/))|(datasets\/))?([^/]+\/[^/]+?)(?:\.git\/info)?\/(\w+)\/([^/]+)\/?(.*)$/;

const sha256 = (bytes: Uint8Array | string): string => createHash('sha256').update(bytes).digest('hex');
const gitHash = (bytes: Buffer): string =>
  createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');

export async function startMockHub(): Promise<MockHub> {
  const [objects, parts] = [new Map<string, Buffer>(), new Map<string, Buffer>()];
  const servers: ReturnType<typeof createServer>[] = [];

  async function listen(log: IncomingMessage[], route: Route): Promise<string> {
    const server = createServer(async (request, response) => {
      log.push(request);
      if (hub.intercept?.(request, response)) return;
      const url = new URL(request.url ?? '', 'http://127.0.0.1');
      const body = await buffer(request).catch(() => undefined);
      if (!body) return;
      const [status, answer = {}, headers] = await route(url, body, request);
      const bytes = Buffer.isBuffer(answer) ? answer : Buffer.from(JSON.stringify(answer));
      response.writeHead(status, { 'content-length': bytes.length, ...headers }).end(bytes);
    }).listen(0, '127.0.0.1');
    servers.push(server);
    await once(server, 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  const store: Route = ({ pathname }, body, { method, headers }) => {
    const [, oid = '', part] = pathname.split('/');
    if (method === 'GET') {
      const offset = Number(/\d+/.exec(headers.range ?? '0'));
      return [offset ? 206 : 200, objects.get(oid)?.subarray(offset)];
    }
    if (headers['content-length'] === undefined) return [411];
    if (part) parts.set(sha256(body), body);
    else objects.set(sha256(body), body);
    return [200, Buffer.alloc(0), { etag: sha256(body) }];
  };

  function uploadOf({ oid, size }: { oid: string; size: number }): object {
    if (objects.has(oid)) return { oid, size };
    if (size <= PART_BYTES) return { oid, size, actions: { upload: { href: `${storage}/${oid}` } } };
    const urls = Array.from({ length: Math.ceil(size / PART_BYTES) }, (_, i) => [i + 1, `${storage}/${oid}/${i + 1}`]);
    const header = { chunk_size: String(PART_BYTES), ...Object.fromEntries(urls) };
    return { oid, size, actions: { upload: { href: `${endpoint}/api/complete_multipart`, header } } };
  }

  function commit(id: string, lines: string): Reply {
    const files = new Map(hub.filesOf(id));
    for (const { key, value } of lines.split('\n').map((line) => JSON.parse(line))) {
      const content = key === 'file' ? Buffer.from(value.content, 'base64') : objects.get(value.oid);
      if (content) files.set(value.path, content);
      else if (key !== 'header' && !(key === 'deletedFile' && files.delete(value.path)))
        return [400, { error: `${value.path} is not there` }];
    }
    return [200, { commitOid: hub.publish(id, Object.fromEntries(files)) }];
  }

  function manage(action: string, body: Buffer): Reply {
    const { organization, name, visibility } = JSON.parse(String(body));
    const id = `${organization}/${name}`;
    if (organization !== OWNER) return [403, { error: `You may not create a model under "${organization}"` }];
    if (action === 'delete') return [hub.repositories.delete(id) ? 200 : 404];
    if (hub.repositories.has(id)) return [409, { error: 'This repository exists' }];
    hub.publish(id, { '.gitattributes': '' }, { private: visibility === 'private' });
    return [200, { url: `${endpoint}/${id}` }];
  }

  function tree(url: URL, files: Map<string, Buffer>): Reply {
    const start = Number(url.searchParams.get('cursor'));
    const page = [...files].slice(start, start + PAGE_SIZE);
    const next = { link: `<${endpoint}${url.pathname}?recursive=true&cursor=${start + PAGE_SIZE}>; rel="next"` };
    const entries = page.map(([path, bytes]) => ({ type: 'file', path, size: bytes.length, oid: gitHash(bytes) }));
    return [200, entries, start + PAGE_SIZE < files.size ? next : {}];
  }

  function resolve(path: string, bytes: Buffer | undefined, sha: string): Reply {
    if (!bytes) return [404, { error: 'Entry not found' }];
    if (!LARGE.test(path)) return [200, bytes, { etag: `"${gitHash(bytes)}"`, 'x-repo-commit': sha }];
    const oid = sha256(bytes);
    objects.set(oid, bytes);
    const described = { 'x-linked-etag': `"${oid}"`, 'x-linked-size': bytes.length, 'x-repo-commit': sha };
    return [302, {}, { location: `${storage}/${oid}`, ...described }];
  }

  const route: Route = async (url, body, { method, headers }) => {
    const isKnown = headers.authorization === `Bearer ${TOKEN}`;
    if (method !== 'GET' && method !== 'HEAD' && !isKnown) return [401, { error: 'Invalid credentials' }];
    if (url.pathname.startsWith('/api/repos/')) return manage(url.pathname.slice('/api/repos/'.length), body);
    if (url.pathname === '/api/complete_multipart') {
      const etags: { etag: string }[] = JSON.parse(String(body)).parts;
      const whole = Buffer.concat(etags.flatMap(({ etag }) => parts.get(etag) ?? []));
      objects.set(sha256(whole), whole);
      return [200];
    }

    const [, inApi, outside, name, action, written = '', path = ''] = ROUTE.exec(url.pathname) ?? [];
    const id = `${inApi ?? outside ?? ''}${name}`;
    const repository = hub.repositories.get(id);
    if (!repository || (repository.private && !isKnown))
      return [isKnown ? 404 : 401, { error: 'Repository not found' }];
    if (method === 'POST' && !name?.startsWith(`${OWNER}/`)) return [403, { error: 'You have read access only' }];
    if (action === 'lfs') return [200, { transfer: 'basic', objects: JSON.parse(String(body)).objects.map(uploadOf) }];
    const revision = written === 'HEAD' ? 'main' : decodeURIComponent(written);
    const sha = repository.refs.get(revision) ?? revision;
    const files = repository.commits.get(sha);
    if (!files) return [404, { error: 'Revision not found' }];
    switch (action) {
      case 'revision': {
        const { metadata: cardData } = await splitCard(String(files.get('README.md') ?? ''), id).catch(() => ({
          metadata: {},
        }));
        const siblings = [...files.keys()].map((rfilename) => ({ rfilename }));
        return [200, { id: name, sha, private: repository.private, cardData, siblings }];
      }
      case 'tree':
        return tree(url, files);
      case 'resolve':
        return resolve(path, files.get(decodeURIComponent(path)), sha);
      case 'preupload': {
        const asked: { path: string }[] = JSON.parse(String(body)).files;
        return [200, { files: asked.map(({ path }) => ({ path, uploadMode: LARGE.test(path) ? 'lfs' : 'regular' })) }];
      }
      default:
        return action === 'commit' ? commit(id, String(body)) : [404];
    }
  };

  const [requests, transfers]: [IncomingMessage[], IncomingMessage[]] = [[], []];
  const [endpoint, storage] = [await listen(requests, route), await listen(transfers, store)];
  const home = await mkdtemp(join(tmpdir(), 'temperkit-hub-'));
  const cache = join(home, 'hub');
  const hub: MockHub = {
    env: {
      HF_ENDPOINT: endpoint,
      HF_TOKEN: TOKEN,
      HF_HOME: home,
      HF_HUB_CACHE: cache,
      HF_HUB_OFFLINE: '0',
      no_proxy: '*',
    },
    repositories: new Map(),
    requests,
    transfers,
    publish(id, files, { private: isPrivate = false, branch = 'main' } = {}) {
      const repository = hub.repositories.get(id) ?? { private: isPrivate, commits: new Map(), refs: new Map() };
      const sha = sha256(`${id} ${repository.commits.size}`).slice(0, 40);
      repository.commits.set(sha, new Map(Object.entries(files).map(([path, bytes]) => [path, Buffer.from(bytes)])));
      repository.refs.set(branch, sha);
      hub.repositories.set(id, repository);
      return sha;
    },
    filesOf(id) {
      const repository = hub.repositories.get(id);
      return repository?.commits.get(repository.refs.get('main') ?? '') ?? new Map();
    },
    async close() {
      for (const server of servers) server.close().closeAllConnections();
      await rm(home, { recursive: true, force: true });
    },
  };
  return hub;
}
