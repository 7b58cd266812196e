/** The two real Granite models, as a user meets them: through the CLI, the `openai` client and transformers. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { encodeConversation, loadChatFormat } from '@temperkit/chat';
import { jsonLines } from '@temperkit/core';
import { resolveModel } from '@temperkit/engine';
import { calculatorEnvironment } from '@temperkit/environments';
import { readMetrics } from '@temperkit/pipeline';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../packages/cluster/src/testing/server.ts';
import { clientsOf } from '../../packages/gateway/src/testing/serve.ts';
import { pythonWith, TRANSFORMERS } from '../peers.ts';
import { startTransformers } from '../templates/peer.ts';
import { startPeer } from './server.ts';

const [DENSE, MIXTURE] = ['ibm-granite/granite-4.0-350m', 'ibm-granite/granite-3.1-1b-a400m-instruct'];
const MAIN = fileURLToPath(new URL('../../apps/cli/dist/main.js', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'temperkit-granite-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const cli = (...args) =>
  execFileSync(process.execPath, [MAIN, ...args], {
    cwd: scratch,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });

test.each([DENSE, MIXTURE])('chat answers with %s', (model) => {
  const reply = cli(
    'chat',
    '--model',
    model,
    '--temperature',
    '0',
    '--max-tokens',
    '40',
    'What is the capital of France?',
  );
  console.log(model, JSON.stringify(reply));
  expect(reply).toContain('Paris');
});

test.each([DENSE, MIXTURE])('%s, untrained, finishes a tool loop through serve, whole and streamed', async (model) => {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const server = await startPeer(
    [process.execPath, MAIN, 'serve', '--model', model, '--port', `${port}`],
    `${url}/v1/models`,
    {},
  );
  onTestFinished(server.stop);
  const { completions } = clientsOf({ url }).openai.chat;
  const parameters = {
    type: 'object',
    properties: { city: { type: 'string', description: 'Its name' } },
    required: ['city'],
  };
  const tools = [
    { type: 'function', function: { name: 'get_weather', description: 'The weather in a city now.', parameters } },
  ];

  const said = [];
  for (const streams of [false, true]) {
    const messages = [{ role: 'user', content: 'What is the weather in Zürich right now?' }];
    const ask = async () => {
      const request = { model, messages, tools, temperature: 0, max_tokens: 100 };
      return (await (streams ? completions.stream(request).finalChatCompletion() : completions.create(request)))
        .choices[0];
    };
    const { message, finish_reason } = await ask();
    expect(finish_reason, message.content).toBe('tool_calls');
    const [{ id, function: call }] = message.tool_calls;
    expect([call.name, JSON.parse(call.arguments)]).toEqual([
      'get_weather',
      { city: expect.stringMatching(/^Z.rich/) },
    ]);
    messages.push(message, { role: 'tool', tool_call_id: id, content: '{"celsius": 17, "sky": "cloudy"}' });
    const last = await ask();
    expect(last).toMatchObject({ finish_reason: 'stop', message: { content: expect.stringContaining('17') } });
    said.push([call.arguments, last.message.content]);
  }
  console.log(model, said[0]);
  expect(said[1]).toEqual(said[0]);
});

test(`${DENSE} takes RL steps with a calculator, and transformers renders its export as it was trained`, async () => {
  const tasks = Array.from({ length: 12 }, (_, n) => {
    const [crates, each, broken] = [137 + 29 * n, 48 + 7 * n, 311 + 53 * n];
    const prompt = `A shop has ${crates} crates of ${each} eggs, and ${broken} eggs break. How many whole eggs are left?`;
    return { prompt, answer: crates * each - broken };
  });
  writeFileSync(join(scratch, 'tasks.jsonl'), jsonLines(tasks));
  const recipe = {
    model: { base: DENSE, lora: { rank: 8 } },
    domains: {
      eggs: { environment: 'calculator', train: 'tasks.jsonl', harness: { from: ['minimal'], limits: { turns: 4 } } },
    },
    rollouts: { groups: 3, groupSize: 4, maxTokens: 128 },
    rl: { steps: 3 },
  };
  writeFileSync(join(scratch, 'recipe.json'), JSON.stringify(recipe));
  const { seconds, maxLogprobGap } = JSON.parse(cli('run', 'recipe.json', '--out', 'run', '--json'));
  const steps = (await readMetrics(join(scratch, 'run')))
    .filter(({ type }) => type === 'step')
    .map(({ values }) => values);
  console.log(
    { seconds, maxLogprobGap },
    steps.map(({ reward, toolCalls, gradNorm }) => ({ reward, toolCalls, gradNorm })),
  );
  expect([steps.length, maxLogprobGap]).toEqual([3, 0]);
  expect(Math.max(...steps.map(({ gradNorm = 0 }) => gradNorm))).toBeGreaterThan(0);

  const peer = startTransformers(pythonWith(TRANSFORMERS));
  onTestFinished(peer.close);
  const tools = (await calculatorEnvironment().tools()).map(({ spec }) => spec);
  const groups = readFileSync(join(scratch, 'run/trajectories/rl-eggs.jsonl'), 'utf8').trim().split('\n');
  const loops = groups
    .flatMap((line) => JSON.parse(line).attempts.map(({ trajectory }) => trajectory))
    .filter(({ messages, stopReason }) => stopReason === 'stop' && messages.at(-2).role === 'tool');
  const format = await loadChatFormat(await resolveModel(DENSE));
  expect(loops).not.toEqual([]);
  for (const { spans, messages } of loops) {
    const { ids } = await peer.render({ folder: join(scratch, 'run/model'), messages, tools, parses: true });
    const [taught] = encodeConversation(format, messages, { tools });
    expect(ids.slice(0, taught.tokens.length)).toEqual(taught.tokens);
    // RL trains the ids that were sampled, however the model spelled its call. All between them is the template's.
    const context = ({ tokens, mask }) => tokens.filter((_, index) => !mask[index]);
    expect(spans.map(context)).toEqual([context(taught)]);
  }
  console.log(`${loops.length} tool loops have transformers' ids`);
});
