/**
 * A server on loopback for the e2b SDK, written from AgentENV's openapi.yml and envd's process.proto (commit e3dcc6a).
 *
 * It serves only routes that those describe. A "machine" is a folder whose processes run under bubblewrap, with the
 * host's process ids, so that one which a command leaves behind stays to be found. Its snapshots hold no memory.
 */
import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { JAIL_ENVIRONMENT, systemMounts } from '../bubblewrap/arguments.ts';
import { HOST_PATH, handOver, jailUser, makeFolder, removeFolder } from '../bubblewrap/folders.ts';
import { continueFamily, familyOf, signal, stopFamily } from '../bubblewrap/processes.ts';

export const STAND_IN_KEY = 'stand-in-key';

interface Machine {
  id: string;
  folder: string;
  token: string;
  paused: boolean;
  processes: Map<number, { child: ChildProcessWithoutNullStreams; streams: Set<ServerResponse> }>;
}

const reply = (response: ServerResponse, status: number, body?: unknown) =>
  void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/** A message of a Connect stream: a flag, a length, and JSON. */
function envelope(message: unknown, isLast = false): Buffer {
  const json = Buffer.from(JSON.stringify(message));
  const head = Buffer.from([isLast ? 2 : 0, 0, 0, 0, 0]);
  head.writeUInt32BE(json.length, 1);
  return Buffer.concat([head, json]);
}

function startProcess({ folder, processes }: Machine, { cmd, args }: { cmd: string; args: string[] }): number {
  const mounts = ['workspace', 'tmp'].flatMap((name) => ['--bind', `${folder}/${name}`, `/${name}`]);
  const jail = ['--unshare-user', '--unshare-net', '--die-with-parent', ...systemMounts(), ...mounts];
  const child = spawn('bwrap', [...jail, '--bind', '/proc', '/proc', '--dev', '/dev', '--', cmd, ...args], {
    ...jailUser(),
    cwd: '/',
    env: JAIL_ENVIRONMENT,
  });
  const pid = child.pid ?? 0;
  const streams = new Set<ServerResponse>();
  processes.set(pid, { child, streams });
  child.stdin.on('error', () => {});
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].on('data', (chunk: Buffer) => {
      for (const stream of streams) stream.write(envelope({ event: { data: { [name]: chunk.toString('base64') } } }));
    });
  }
  child.on('close', (code) => {
    processes.delete(pid);
    const end = { exitCode: code ?? -1, exited: code !== null, status: `exit status ${code}` };
    for (const stream of streams) stream.end(Buffer.concat([envelope({ event: { end } }), envelope({}, true)]));
  });
  return pid;
}

function serveProcesses(machine: Machine, method: string, body: Buffer, response: ServerResponse): void {
  const isStream = method === 'Start' || method === 'Connect';
  const message = JSON.parse(body.subarray(isStream ? 5 : 0).toString());
  const pid = method === 'Start' ? startProcess(machine, message.process) : message.process.pid;
  const found = machine.processes.get(pid);
  const error = { code: 'not_found', message: `process with pid ${pid} not found` };
  if (isStream) {
    response.writeHead(200, { 'content-type': 'application/connect+json' });
    if (!found) return void response.end(envelope({ error }, true));
    found.streams.add(response);
    return void response.write(envelope({ event: { start: { pid } } }));
  }
  if (method === 'SendInput') found?.child.stdin.write(Buffer.from(message.input.stdin, 'base64'));
  if (method === 'SendSignal') found?.child.kill('SIGKILL');
  reply(response, found ? 200 : 404, found ? {} : error);
}

async function serveFiles(
  { folder }: Machine,
  request: IncomingMessage,
  url: URL,
  body: Buffer,
  response: ServerResponse,
) {
  const wanted = url.searchParams.get('path');
  if (request.method === 'GET') return void response.end(readFileSync(folder + wanted));
  const form = await new Response(body, {
    headers: { 'content-type': `${request.headers['content-type']}` },
  }).formData();
  const written = [];
  for (const file of form.getAll('file')) {
    if (typeof file === 'string') continue;
    const path = wanted ?? file.name;
    mkdirSync(dirname(folder + path), { recursive: true });
    writeFileSync(folder + path, new Uint8Array(await file.arrayBuffer()));
    for (const made of [path, dirname(path)]) handOver(folder + made);
    written.push({ path, name: file.name, type: 'file' });
  }
  reply(response, 200, written);
}

function dropStreams({ processes }: Machine): void {
  for (const { streams } of processes.values()) {
    for (const stream of streams) stream.destroy();
    streams.clear();
  }
}

export async function startStandIn() {
  const root = makeFolder();
  handOver(root);
  const machines = new Map<string, Machine>();
  const images = new Map([['base', `${root}/base`]]);
  const created: Record<string, unknown>[] = [];
  for (const name of ['base', 'base/workspace', 'base/tmp']) {
    mkdirSync(`${root}/${name}`);
    handOver(`${root}/${name}`);
  }

  const copyOf = (source: string) => {
    const copy = `${root}/${randomUUID()}`;
    execFileSync('cp', ['-a', source, copy], { env: { PATH: HOST_PATH } });
    return copy;
  };
  const describe = ({ id, token }: Machine) => ({
    templateID: 'base',
    sandboxID: id,
    clientID: 'stand-in',
    envdVersion: '0.5.2',
    envdAccessToken: token,
  });
  const boot = (image: string) => {
    const machine = {
      id: randomUUID(),
      folder: copyOf(image),
      token: randomUUID(),
      paused: false,
      processes: new Map(),
    };
    machines.set(machine.id, machine);
    return describe(machine);
  };
  const destroy = (machine: Machine) => {
    dropStreams(machine);
    for (const { pid } of [...machine.processes.keys()].flatMap(familyOf)) signal(pid, 'SIGKILL');
    machines.delete(machine.id);
  };

  async function serveApi(request: IncomingMessage, url: URL, body: Buffer, response: ServerResponse): Promise<void> {
    const refuse = (code: number, message: string) => reply(response, code, { code, message });
    if (request.headers['x-api-key'] !== STAND_IN_KEY) return refuse(401, 'invalid API key');
    if (request.method === 'POST' && url.pathname === '/sandboxes') {
      const options = JSON.parse(body.toString());
      created.push(options);
      const image = images.get(options.templateID);
      return image ? reply(response, 201, boot(image)) : refuse(400, `no template ${options.templateID}`);
    }
    const [, id = '', action = request.method] = /^\/sandboxes\/([^/]+)(?:\/(\w+))?$/.exec(url.pathname) ?? [];
    const machine = machines.get(id);
    if (!machine) return refuse(404, 'not found');
    if (machine.paused && action !== 'connect' && action !== 'DELETE') return refuse(409, 'the sandbox is paused');
    if (action === 'pause' || action === 'fork' || action === 'snapshots') dropStreams(machine);
    if (action === 'fork') return reply(response, 201, [{ sandbox: boot(machine.folder) }]);
    if (action === 'snapshots') {
      const snapshotID = randomUUID();
      images.set(snapshotID, copyOf(machine.folder));
      return reply(response, 201, { snapshotID, names: [] });
    }
    if (action === 'connect') {
      machine.paused = false;
      for (const pid of machine.processes.keys()) continueFamily(pid);
      return reply(response, 201, describe(machine));
    }
    if (action === 'pause') {
      machine.paused = true;
      await Promise.all([...machine.processes.keys()].map(stopFamily));
    } else if (action === 'DELETE') destroy(machine);
    else if (action !== 'timeout') return refuse(404, 'not found');
    reply(response, 204);
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(request.url ?? '/', 'http://127.0.0.1');
    const body = await buffer(request);
    const id = request.headers['e2b-sandbox-id'];
    if (id === undefined) return serveApi(request, url, body, response);
    const machine = machines.get(`${id}`);
    if (!machine || machine.paused) return reply(response, 502, { code: 502, message: 'the sandbox is not running' });
    if (request.headers['x-access-token'] !== machine.token) return reply(response, 401, { code: 'unauthenticated' });
    if (url.pathname === '/health') return reply(response, 204);
    if (url.pathname === '/files') return serveFiles(machine, request, url, body, response);
    serveProcesses(machine, url.pathname.replace('/process.Process/', ''), body, response);
  }

  const server = createServer((request, response) => {
    serve(request, response).catch((error) => reply(response, 500, { code: 500, message: String(error) }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const crash = () => {
    for (const machine of machines.values()) destroy(machine);
  };
  return {
    e2b: { apiUrl: url, sandboxUrl: url },
    created,
    images,
    machines,
    crash,
    async close() {
      crash();
      server.close().closeAllConnections();
      await removeFolder(root);
    },
  };
}
