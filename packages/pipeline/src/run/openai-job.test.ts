import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createRolloutPool } from '@temperkit/partial-rollouts';
import OpenAI from 'openai';
import { expect, it, onTestFinished } from 'vitest';

it("pauses a pool's job that hands its signal to the openai client, and loses no slow attempt", async () => {
  const asked = new Set<string>();
  // The last attempt at every other task is left unanswered the first time, until a round has passed it by.
  const server = createServer(async (request, response) => {
    const { model } = await json(request);
    if (/[02]\.2/.test(model) && !asked.has(model)) return asked.add(model);
    while (model.startsWith('1') && !asked.has('0.2')) await new Promise(setImmediate);
    while (model.startsWith('3') && !asked.has('2.2')) await new Promise(setImmediate);
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ model }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const client = new OpenAI({ baseURL: `http://127.0.0.1:${server.address().port}`, apiKey: 'none' });

  const results = [];
  for (const tasks of [
    [0, 1],
    [2, 3],
  ]) {
    const pool = createRolloutPool({
      ...{ tasks, groups: 2, groupSize: 3, lambda: 0.75 },
      async run({ task, attempt, signal }) {
        const { model } = await client.chat.completions.create(
          { model: `${task}.${attempt}`, messages: [] },
          { signal },
        );
        return { done: true, result: model };
      },
    });
    for (let groups = await pool.next(); groups.length > 0; groups = await pool.next()) {
      results.push(...groups.map((group) => group.results.join(' ')));
    }
  }
  expect(results).toEqual(['1.0 1.1 1.2', '0.0 0.1 0.2', '3.0 3.1 3.2', '2.0 2.1 2.2']);
});
