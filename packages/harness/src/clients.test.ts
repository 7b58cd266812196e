import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { OutageError } from '@temperkit/core';
import { fromOpenAI } from '@temperkit/core/adapters';
import OpenAI from 'openai';
import { expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { calling, fakeSandbox, play } from '../fixtures/world.ts';
import { createHarness, mcpTools } from './index.ts';

async function connect(server: Pick<McpServer, 'connect'>): Promise<Client> {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'test', version: '1' });
  await Promise.all([server.connect(far), client.connect(near)]);
  onTestFinished(() => client.close());
  return client;
}

it("uses an MCP server's tools", async () => {
  const server = new McpServer({ name: 'shop', version: '1' });
  server.registerTool('stock.count', { description: 'Counts.', inputSchema: { item: z.string() } }, ({ item }) => ({
    content: [
      { type: 'text', text: `3 ${item}` },
      { type: 'image', data: 'AAAA', mimeType: 'image/png' },
    ],
  }));
  server.registerTool('order', {}, () => Promise.reject(new Error('closed today')));
  server.registerTool('total', {}, () => ({ content: [], structuredContent: { total: 7 } }));
  const tools = await mcpTools(await connect(server), { prefix: 'shop_' });
  expect(tools[0]?.spec.function).toMatchObject({ description: 'Counts.', parameters: { required: ['item'] } });

  const count = 'shop_stock_count';
  const played = await play({ tools }, [count, { item: 'pens' }], [count, {}], ['shop_order', {}], ['shop_total', {}]);
  const invalid = expect.stringMatching(/^Error: .*item/s);
  expect(played.results).toEqual(['3 pens\n[image not shown]', invalid, 'Error: closed today', '{"total":7}']);
});

it('cancels an MCP call on the server when it is interrupted', async () => {
  const server = new McpServer({ name: 'slow', version: '1' });
  const controller = new AbortController();
  const cancelled = new Promise((resolve) => {
    server.registerTool('wait', {}, ({ signal }) => {
      signal.addEventListener('abort', () => resolve('cancelled'));
      return new Promise(() => controller.abort());
    });
  });
  const [tool] = await mcpTools(await connect(server));
  await expect(tool?.run({}, { signal: controller.signal })).rejects.toThrow();
  expect(await cancelled).toBe('cancelled');
});

it('takes a lost MCP connection, during a call or before it, for an outage', async () => {
  const server = new McpServer({ name: 'doomed', version: '1' });
  server.registerTool('die', {}, () => new Promise(() => void server.close()));
  const tools = await mcpTools(await connect(server));
  await expect(play({ tools }, ['die', {}])).rejects.toSatisfy(OutageError.is);
  await expect(play({ tools }, ['die', {}])).rejects.toSatisfy(OutageError.is);
});

it("shows the model an MCP server's refusal", async () => {
  const { server } = new McpServer({ name: 'bare', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: 'f', inputSchema: { type: 'object' } }] }));
  server.setRequestHandler(CallToolRequestSchema, () => Promise.reject(new Error('Tool f not found')));
  const { results } = await play({ tools: await mcpTools(await connect(server)) }, ['f', {}]);
  expect(results).toEqual([expect.stringContaining('Tool f not found')]);
});

it('reads every page of MCP tools, and refuses pages that go round', async () => {
  const { server } = new McpServer({ name: 'paged', version: '1' }, { capabilities: { tools: {} } });
  let last: string | undefined;
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => ({
    tools: [{ name: params?.cursor ?? 'first', inputSchema: { type: 'object' } }],
    nextCursor: params?.cursor ? last : 'second',
  }));
  const client = await connect(server);
  expect((await mcpTools(client)).map(({ spec }) => spec.function.name)).toEqual(['first', 'second']);
  last = 'second';
  await expect(mcpTools(client)).rejects.toThrow('repeats the page');
});

it('works through the openai client, up to a full context window', async () => {
  const write = { role: 'assistant', content: null, ...calling(['Write', { file_path: 'a.txt', content: 'é' }]) };
  const replies = [
    { choices: [{ finish_reason: 'tool_calls', message: write }] },
    { choices: [{ finish_reason: 'stop', message: { role: 'assistant', content: 'Written.' } }] },
  ];
  const bodies: unknown[] = [];
  const server = createServer(async (request, response) => {
    const reply = replies[bodies.push(await json(request)) - 1];
    response.writeHead(reply ? 200 : 400, { 'content-type': 'application/json', connection: 'close' });
    response.end(JSON.stringify(reply ?? { error: { code: 'context_length_exceeded', message: 'Too long.' } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const client = new OpenAI({ baseURL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, apiKey: 'none' });
  const sandbox = fakeSandbox();
  const harness = createHarness({ model: fromOpenAI(client, { model: 'm' }), config: 'claude-code', sandbox });

  expect(await harness.run('Write a.txt.')).toMatchObject({ reply: 'Written.', stopReason: 'stop' });
  expect(sandbox.texts()).toEqual({ 'a.txt': 'é' });
  expect(bodies[1]).toMatchObject({
    tools: ['Bash', 'Read', 'Write', 'Edit', 'Glob', 'Grep', 'Agent'].map((name) => ({ function: { name } })),
    messages: [{ role: 'system' }, { role: 'user' }, { tool_calls: write.tool_calls }, { tool_call_id: 'call_0' }],
  });
  expect((await harness.run('Again.')).stopReason).toBe('context');
});
