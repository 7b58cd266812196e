import type { ChildProcess } from 'node:child_process';
import OpenAI from 'openai';
import { expect, onTestFinished, test } from 'vitest';
import { createWorkspace } from '../testing/workspace.ts';

test("serves what chat gives, with the model's own log-probabilities and under a schema", async () => {
  const workspace = await createWorkspace();
  onTestFinished(workspace.remove);
  let server: { child: ChildProcess; baseURL: string };
  const ended = workspace.cli(
    'serve --model base --port 0 --temperature 0.7 --cors http://localhost:5173/ --cors https://app.test',
    {
      onLine(line, child) {
        server ??= { child, baseURL: /http:\S+v1/.exec(line)[0] };
      },
    },
  );
  onTestFinished(() => void server?.child.kill());
  const { message, usage } = await workspace.json('chat --model base --seed 5 --max-tokens 12 --effort low 1+2');
  await expect.poll(() => server, { timeout: 60_000 }).toBeDefined();

  const { completions } = new OpenAI({ baseURL: server.baseURL, apiKey: 'none' }).chat;
  const ask = { model: 'any', messages: [{ role: 'user', content: '1+2' }], seed: 5, reasoning_effort: 'low' };
  const { choices, model } = await completions.create({ ...ask, max_tokens: 12, logprobs: true });
  expect([model, choices[0].message.content]).toEqual(['base', message.content]);
  expect(choices[0].logprobs.content.filter(({ logprob }) => logprob < 0)).toHaveLength(usage.outputTokens);
  const json = await completions.create({ ...ask, max_tokens: 40, response_format: { type: 'json_object' } });
  expect(JSON.parse(json.choices[0].message.content)).toBeTypeOf('object');

  const { headers } = await fetch(`${server.baseURL}/models`, { headers: { origin: 'http://localhost:5173' } });
  expect(headers.get('access-control-allow-origin')).toBe('http://localhost:5173');

  server.child.kill('SIGINT');
  expect((await ended).code).toBe(130);
  const exposed = await workspace.cli('serve --model base --host 0.0.0.0');
  expect([exposed.code, exposed.stderr]).toEqual([2, expect.stringContaining('--key-env')]);
  const mistyped = await workspace.cli('serve --model absent --cors localhost:5173');
  expect([mistyped.code, mistyped.stderr]).toEqual([2, expect.stringContaining('http://localhost:5173')]);
});
