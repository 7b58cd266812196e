import { writeFile } from 'node:fs/promises';
import { fromOpenAI } from '@temperkit/core/adapters';
import { fails, replies, serveChat } from '@temperkit/core/testing';
import OpenAI from 'openai';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { agentRecipe, createAgentWorld, groupsOf, scriptedRuntime } from '../testing/agents.ts';
import { trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { type World, writeLines } from '../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createAgentWorld(scratch);
  for (const name of ['train', 'validation']) {
    await writeLines(
      world.path(`${name}.jsonl`),
      [1, 2].map((n) => ({ prompt: `${name} ${n}` })),
    );
  }
  await writeFile(world.path('own.js'), 'export default (context) => globalThis.factory(context);');
  await writeFile(world.path('model.js'), 'export default { complete: (request) => globalThis.complete(request) };');
});
afterEach(() => void vi.unstubAllGlobals());

/** Prefers the higher digit. */
async function complete({ messages: [, { content }] }) {
  const [A, B] = [...content.matchAll(/^Response [AB]: "(\d)/gm)].map(([, digit]) => Number(digit));
  const reply = A === undefined ? { criteria: [{ text: 'High.' }] } : { scores: [{ criterion: 1, A, B }] };
  const message = { role: 'assistant', content: JSON.stringify(reply) };
  return { message, finishReason: 'stop', usage: { inputTokens: 100, outputTokens: 10 } };
}

/** One job at a time, run by a loop that started before any job, and so outside their asynchronous context. */
function startQueue() {
  const jobs = [];
  let wake = () => {};
  (async () => {
    for (;;) await (jobs.shift()?.() ?? new Promise((resolve) => (wake = resolve)));
  })();
  return (job) =>
    new Promise((resolve, reject) => {
      jobs.push(() => job().then(resolve, reject));
      wake();
    });
}

const digit = ({ luck }) => String(Math.floor(10 * luck));
const replyOf = ({ messages }) => messages.at(-1).content;

/** `ask` gets the factory's judge, a request, and the context of `grade`. */
function run(ask, { judge = {}, runtime = scriptedRuntime(digit), enqueue = startQueue() } = {}) {
  vi.stubGlobal('complete', complete);
  vi.stubGlobal('factory', ({ judge }) => ({
    grade: (task, attempts, context) =>
      enqueue(async () => ask(judge, { task, criterion: 'High.', candidates: attempts.map(replyOf) }, context)),
  }));
  const domain = {
    environment: world.path('own.js'),
    train: world.path('train.jsonl'),
    validation: world.path('validation.jsonl'),
    judge: typeof judge === 'string' ? judge : { file: world.path('model.js'), maxTokens: 50, ...judge },
  };
  return trial(world, [...agentRecipe(domain), 'rollouts.groupSize=3'], { runtime });
}

describe('an environment that asks its judge from a queue', () => {
  it.each([
    ["the judge in grade's context", (_, request, { judge }) => judge(request)],
    ["the factory's judge, with the context", (judge, request, context) => judge({ ...request, ...context })],
    ["the factory's judge, with a copy of the request alone", (judge, request) => judge(structuredClone(request))],
    [
      "the factory's judge, with the signal and a task of its own",
      (judge, request, { signal }) => judge({ ...request, task: { ...request.task, id: 'other' }, signal }),
    ],
  ])('gets true win rates from %s', async (_, ask) => {
    const { out, summary } = await run(ask);
    const groups = await groupsOf(out);
    expect(groups).toHaveLength(6);
    for (const { attempts } of groups) {
      const digits = attempts.map(({ trajectory }) => Number(replyOf(trajectory)));
      const points = (own) => digits.reduce((sum, other) => sum + (1 + Math.sign(own - other)) / 2, -0.5);
      expect(attempts.map(({ reward }) => reward)).toEqual(digits.map((own) => points(own) / 2));
    }
    // With no rivals on record, every attempt would beat the cold start.
    expect(summary.experts[0].validation.score).toBeLessThan(1);
  });

  it('stops the run if nothing says which group it asks about, even if it hides the error', async () => {
    const ask = (judge, request) =>
      judge({ ...request, task: { ...request.task, id: 'other' } }).catch(() => request.candidates.map(() => 1));
    await expect(run(ask)).rejects.toThrow(/task "other".*grade\(task, attempts, \{ judge \}\)/s);
  });

  it('is refused once its grading has ended', async () => {
    const later = [];
    await run((judge, request, context) => {
      later.push(
        () => judge(request),
        () => context.judge(request),
      );
      return judge(request);
    });
    for (const ask of later) await expect(ask()).rejects.toThrow('not being graded');
  });

  it('still meets the spending cap', async () => {
    await expect(run((judge, request) => judge(request), { judge: { maxTotalTokens: 10 } })).rejects.toThrow(
      'judge.maxTotalTokens',
    );
  });
});

it('measures the cold start on the task that is graded, whatever task the judge is shown', async () => {
  const prompts = [];
  const runtime = scriptedRuntime((turn) => prompts.push(turn.prompt) && digit(turn));
  const messages = [{ role: 'user', content: 'For the judge alone.' }];
  await run((judge, request) => judge({ ...request, task: { ...request.task, messages } }), { runtime });
  expect(prompts.filter((prompt) => prompt.includes('judge alone'))).toEqual([]);
});

it('warns of a group that is wholly over the length limit', async () => {
  const [brief, wordy] = [digit, (turn) => digit(turn).repeat(9)].map((policy) => scriptedRuntime(policy));
  const runtime = { ...brief, open: (options) => (options.train ? wordy : brief).open(options) };
  const warningsOf = ({ warnings }) => warnings.filter((message) => message.includes('length limit'));
  const ask = (judge, request) => judge(request);
  expect(warningsOf(await run(ask, { runtime, enqueue: (job) => job() }))).toHaveLength(1);
  expect(warningsOf(await run(ask, { enqueue: (job) => job() }))).toEqual([]);
});

it("retries a judge file's chat model in one layer, and sends it no temperature", async () => {
  const { baseURL, requests, close } = await serveChat([fails(503, { 'retry-after-ms': '1' })], replies('Score: 7'));
  onTestFinished(close);
  vi.stubGlobal('model', fromOpenAI(new OpenAI({ baseURL, apiKey: 'unused' }), { model: 'm' }));
  const complete = vi.spyOn(globalThis.model, 'complete');
  await writeFile(world.path('scores.js'), 'export default globalThis.model;');
  const { out } = await run((_, request, { judge }) => judge(request), { judge: world.path('scores.js') });
  const rewards = (await groupsOf(out)).flatMap(({ attempts }) => attempts.map(({ reward }) => reward));
  expect(new Set(rewards)).toEqual(new Set([0.7]));
  expect(requests).toHaveLength(complete.mock.calls.length);
  expect(requests.filter((request) => 'temperature' in request)).toEqual([]);
});
