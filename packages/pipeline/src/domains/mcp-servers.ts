import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InputError, messageOf, type Tool } from '@temperkit/core';
import { ifNotInstalled } from '@temperkit/core/node';
import { type McpClient, mcpTools } from '@temperkit/harness';
import { untimedFetch } from '../chat-models/slow-replies.ts';
import type { ServerSettings } from '../settings/agent.ts';

/** Takes what must be closed when the run ends. */
export type Defer = (close: () => Promise<void>) => void;

interface ServerContext {
  defer: Defer;
  signal: AbortSignal | undefined;
}

const loadSdk = () =>
  import('@modelcontextprotocol/sdk/client/index.js').catch(
    ifNotInstalled('An MCP server', ['@modelcontextprotocol/sdk@1']),
  );

function variable(name: string): string {
  const value = process.env[name];
  if (value !== undefined) return value;
  throw new Error(`the environment variable ${name} is not set`);
}

async function transportFor({ command = '', args, cwd, env = [], url, tokenEnv }: ServerSettings) {
  if (!url) {
    const { StdioClientTransport } = await import('@modelcontextprotocol/sdk/client/stdio.js');
    const passed = Object.fromEntries(env.map((name) => [name, variable(name)]));
    return new StdioClientTransport({ command, args, cwd, env: passed });
  }
  const { StreamableHTTPClientTransport } = await import('@modelcontextprotocol/sdk/client/streamableHttp.js');
  const token = tokenEnv && variable(tokenEnv).trim();
  // `fetch` would quote a malformed token in its own error.
  if (token && !/^[!-~]+$/.test(token)) throw new Error(`${tokenEnv} holds a space or a character outside ASCII`);
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers }, fetch: untimedFetch });
}

async function connect(server: ServerSettings, signal: AbortSignal | undefined): Promise<Client> {
  const sdk = await loadSdk();
  const client = new sdk.Client({ name: 'temperkit', version: '1' });
  try {
    await client.connect(await transportFor(server), { signal });
    return client;
  } catch (error) {
    await client.close();
    // Left as it is, a refused handshake would pass for a refused call, which the model reads.
    throw new Error(messageOf(error), { cause: error });
  }
}

/** Of the variables that a server is given, those that are keys by their name. */
const SECRET_NAME = /key|token|secret|password/i;
const SHORTEST_SECRET = 8;

/** A server may quote its key, and both errors and results are written to logs. */
async function concealed<T>({ env = [], tokenEnv }: ServerSettings, work: Promise<T>): Promise<T> {
  const secrets = [...env.filter((name) => SECRET_NAME.test(name)), tokenEnv ?? '']
    .map((name) => process.env[name]?.trim() ?? '')
    .filter(({ length }) => length >= SHORTEST_SECRET);
  const hide = (text: string): string => secrets.reduce((rest, secret) => rest.replaceAll(secret, '[the key]'), text);
  try {
    const result = await work;
    if (secrets.length === 0) return result;
    return JSON.parse(JSON.stringify(result), (_, value) => (typeof value === 'string' ? hide(value) : value));
  } catch (error) {
    if (error instanceof Error && hide(error.message) !== error.message) error.message = hide(error.message);
    throw error;
  }
}

/** One connection for all attempts. A server that has died is started again by the next call. */
function lastingClient(server: ServerSettings, { defer, signal }: ServerContext): McpClient {
  let current: Promise<Client> | undefined;
  let closed = false;
  defer(async () => {
    closed = true;
    await (await current)?.close();
  });
  const client = (): Promise<Client> => {
    if (closed) return Promise.reject(new Error('the run has ended'));
    if (current) return current;
    const started = connect(server, signal);
    const forget = (): void => {
      if (current === started) current = undefined;
    };
    started.then((connected) => Object.assign(connected, { onclose: forget }), forget);
    current = started;
    return started;
  };
  return {
    listTools: (params) =>
      concealed(
        server,
        client().then((ready) => ready.listTools(params)),
      ),
    callTool: (...call) =>
      concealed(
        server,
        client().then((ready) => ready.callTool(...call)),
      ),
  };
}

export async function connectServers(
  key: string,
  servers: Readonly<Record<string, ServerSettings>>,
  context: ServerContext,
  images = false,
): Promise<Tool[]> {
  const tools: Tool[] = [];
  for (const [name, server] of Object.entries(servers)) {
    // First, so that its absence is not blamed on the server.
    await loadSdk();
    try {
      tools.push(...(await mcpTools(lastingClient(server, context), { prefix: `${name}_`, images })));
    } catch (cause) {
      context.signal?.throwIfAborted();
      throw new InputError(`${key}.${name}: the server could not be used: ${messageOf(cause)}.`, { cause });
    }
  }
  return tools;
}
