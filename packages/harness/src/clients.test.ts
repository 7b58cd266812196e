import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { fromOpenAI } from '@temperkit/core/adapters';
import OpenAI from 'openai';
import { expect, it, onTestFinished } from 'vitest';
import { calling, fakeSandbox } from '../fixtures/world.ts';
import { createHarness } from './index.ts';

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
