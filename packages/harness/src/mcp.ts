import {
  codeOf,
  fromParts,
  InputError,
  messageOf,
  OutageError,
  parseInput,
  TemperkitError,
  type Tool,
  type ToolResult,
} from '@temperkit/core';
import { imageFromBytes } from '@temperkit/images';
import { z } from 'zod';
import { LONGEST_TIMER_MS } from './limits.ts';

type CallParams = { name: string; arguments?: Record<string, unknown> };
type CallOptions = { signal?: AbortSignal; timeout?: number };

/** The part of version 1's `Client`, from `@modelcontextprotocol/sdk`, that is used. */
export interface McpClient {
  listTools(params?: { cursor?: string }): Promise<unknown>;
  callTool(params: CallParams, resultSchema?: undefined, options?: CallOptions): Promise<unknown>;
}

/** The same of version 2's, from `@modelcontextprotocol/client`. */
export interface McpClient2 extends Pick<McpClient, 'listTools'> {
  callTool(params: CallParams, options?: CallOptions): Promise<unknown>;
}

/** Version 1 declares one parameter before those with defaults, and version 2 declares two. */
const isVersion2 = (client: McpClient | McpClient2): client is McpClient2 => client.callTool.length === 2;

const callTool = (client: McpClient | McpClient2, params: CallParams, options?: CallOptions): Promise<unknown> =>
  isVersion2(client) ? client.callTool(params, options) : (client as McpClient).callTool(params, undefined, options);

const pageSchema = z.object({
  tools: z.array(
    z.object({ name: z.string(), description: z.string().optional(), inputSchema: z.record(z.string(), z.json()) }),
  ),
  nextCursor: z.string().optional(),
});

const partSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  uri: z.string().optional(),
  data: z.string().optional(),
  resource: z.object({ text: z.string().optional() }).optional(),
});

const resultSchema = z.object({
  content: z.array(partSchema).default([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().optional(),
});

const FIX = 'Check that the server follows the Model Context Protocol.';

async function listAll(client: Pick<McpClient, 'listTools'>): Promise<z.output<typeof pageSchema>['tools']> {
  const tools = [];
  const seen = new Set<string>();
  for (let cursor: string | undefined; ; ) {
    const page = parseInput(pageSchema, await client.listTools({ cursor }), "The MCP server's list of tools", FIX);
    tools.push(...page.tools);
    cursor = page.nextCursor;
    if (!cursor) return tools;
    if (seen.has(cursor)) throw new InputError(`The MCP server's list of tools repeats the page "${cursor}". ${FIX}`);
    seen.add(cursor);
  }
}

async function readResult(name: string, result: unknown, showsImages: boolean): Promise<ToolResult> {
  const { content, structuredContent, isError } = parseInput(resultSchema, result, `The result of ${name}`, FIX);
  const parts = await Promise.all(
    content.map(({ type, text, resource, uri, data }) =>
      showsImages && type === 'image' && data
        ? imageFromBytes(Buffer.from(data, 'base64'), `The image from ${name}`)
        : (text ?? resource?.text ?? uri ?? `[${type} not shown]`),
    ),
  );
  const { content: written, images } = fromParts(parts.flatMap((part) => ['\n', part]).slice(1));
  const text = parts.length > 0 ? written : (JSON.stringify(structuredContent) ?? '');
  if (isError) throw new TemperkitError(text || `${name} failed.`);
  return images ? { content: text, images } : text;
}

/** A server's refusal is a `ProtocolError` in version 2. In version 1 it is an `McpError`, as a lost connection may be. */
function isRefusal(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if (error.name === 'McpError') return !error.message.endsWith('-32000: Connection closed');
  return error.name === 'ProtocolError' || codeOf(error) === 'REQUEST_TIMEOUT';
}

/** The tools of a connected MCP client's server. The caller opens and closes the connection. `images` is for a model that reads them. */
export async function mcpTools(
  client: McpClient | McpClient2,
  { prefix = '', images = false }: { prefix?: string; images?: boolean } = {},
): Promise<Tool[]> {
  return (await listAll(client)).map(({ name, description, inputSchema: { $schema: _, ...parameters } }) => ({
    spec: {
      type: 'function',
      // MCP allows names, such as `files.read`, that chat APIs refuse.
      function: { name: `${prefix}${name}`.replace(/[^\w-]/g, '_').slice(0, 64), description, parameters },
    },
    async run(args, { signal }) {
      // With a signal the caller owns the deadline, and the client's default must not cut in before it.
      const options = signal && { signal, timeout: LONGEST_TIMER_MS };
      const result = await callTool(client, { name, arguments: args }, options).catch((error: unknown) => {
        if (signal?.aborted || isRefusal(error)) throw error;
        throw new OutageError(`The MCP server did not answer a call of ${name}: ${messageOf(error)}`, { cause: error });
      });
      return readResult(name, result, images);
    },
  }));
}
