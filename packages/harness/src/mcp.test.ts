import * as client2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import * as server2 from '@modelcontextprotocol/server';
import { OutageError } from '@temperkit/core';
import { imageFromPixels } from '@temperkit/images';
import { describe, expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { play } from '../fixtures/world.ts';
import { mcpTools } from './index.ts';

describe.each([
  [1, { Client, InMemoryTransport, McpServer, list: ListToolsRequestSchema, call: CallToolRequestSchema }],
  [2, { ...client2, McpServer: server2.McpServer, list: 'tools/list', call: 'tools/call' }],
])('with the MCP client %i', (version, { Client, InMemoryTransport, McpServer, list, call }) => {
  async function connect(server) {
    const [near, far] = InMemoryTransport.createLinkedPair();
    const client = new Client({ name: 'test', version: '1' });
    await Promise.all([server.connect(far), client.connect(near)]);
    onTestFinished(() => client.close());
    return client;
  }

  it("passes a result's images on where the model reads them", async () => {
    const image = await imageFromPixels({ width: 1, height: 1, data: Uint8Array.of(1, 2, 3) });
    const server = new McpServer({ name: 'camera', version: '1' });
    const content = [
      { type: 'text', text: 'Now:' },
      { type: 'image', data: image.source.split(',')[1], mimeType: 'image/png' },
    ];
    server.registerTool('snap', {}, () => ({ content }));
    const [tool] = await mcpTools(await connect(server), { images: true });
    expect(await tool.run({}, {})).toEqual({ content: 'Now:\n', images: [{ ...image, offset: 5 }] });
  });

  it("uses an MCP server's tools", async () => {
    const server = new McpServer({ name: 'shop', version: '1' });
    server.registerTool(
      'stock.count',
      { description: 'Counts.', inputSchema: z.object({ item: z.string() }) },
      ({ item }) => ({
        content: [
          { type: 'text', text: `3 ${item}` },
          { type: 'image', data: 'AAAA', mimeType: 'image/png' },
        ],
      }),
    );
    server.registerTool('order', {}, () => Promise.reject(new Error('closed today')));
    server.registerTool('total', {}, () => ({ content: [], structuredContent: { total: 7 } }));
    const tools = await mcpTools(await connect(server), { prefix: 'shop_' });
    expect(tools[0]?.spec.function).toMatchObject({ description: 'Counts.', parameters: { required: ['item'] } });

    const count = 'shop_stock_count';
    const played = await play(
      { tools },
      [count, { item: 'pens' }],
      [count, {}],
      ['shop_order', {}],
      ['shop_total', {}],
    );
    const invalid = expect.stringMatching(/^Error: .*item/s);
    expect(played.results).toEqual(['3 pens\n[image not shown]', invalid, 'Error: closed today', '{"total":7}']);
  });

  it('cancels an MCP call on the server when it is interrupted', async () => {
    const server = new McpServer({ name: 'slow', version: '1' });
    const controller = new AbortController();
    const cancelled = new Promise((resolve) => {
      server.registerTool('wait', {}, ({ mcpReq, signal = mcpReq.signal }) => {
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
    server.setRequestHandler(list, () => ({ tools: [{ name: 'f', inputSchema: { type: 'object' } }] }));
    server.setRequestHandler(call, () => Promise.reject(new Error('Tool f not found')));
    const { results } = await play({ tools: await mcpTools(await connect(server)) }, ['f', {}]);
    expect(results).toEqual([expect.stringContaining('Tool f not found')]);
  });

  it('reads every page of MCP tools, and refuses pages that go round', async () => {
    const { server } = new McpServer({ name: 'paged', version: '1' }, { capabilities: { tools: {} } });
    let last: string | undefined;
    server.setRequestHandler(list, ({ params }) => ({
      tools: [{ name: params?.cursor ?? 'first', inputSchema: { type: 'object' } }],
      nextCursor: params?.cursor ? last : 'second',
    }));
    const client = await connect(server);
    expect((await mcpTools(client)).map(({ spec }) => spec.function.name)).toEqual(['first', 'second']);
    last = 'second';
    // Version 2 reads the pages itself, and stops at a repeat.
    if (version === 1) await expect(mcpTools(client)).rejects.toThrow('repeats the page');
    else expect(await mcpTools(client)).toHaveLength(2);
  });
});
