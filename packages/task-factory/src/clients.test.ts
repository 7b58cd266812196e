import { join } from 'node:path';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { InputError, OutageError } from '@temperkit/core';
import { fromAiSdk, fromOpenAI } from '@temperkit/core/adapters';
import { CHAT_FAULTS, fails, replies, SILENCES, serveChat } from '@temperkit/core/testing';
import { readTasks } from '@temperkit/data';
import { searchEnvironment } from '@temperkit/environments';
import { guardModel } from '@temperkit/reward-judge';
import OpenAI from 'openai';
import { describe, expect, it, onTestFinished } from 'vitest';
import { localSearch, makeTasks, modelWriter, synthesize } from './index.ts';
import { calling, DOCUMENTS, FILMS, isRefining, rowsOf, scratch, write } from './testing/fixtures.ts';

const { film, director, year } = FILMS[29];
const settings = { search: localSearch(DOCUMENTS), seeds: [film], maxConcepts: 2, count: 1, maxAttempts: 1 };
const sound = replies(write);
const solving = replies(({ messages }) =>
  messages.at(-1).role === 'tool' ? `<answer>${year}</answer>` : calling('read_document', { name: director }),
);

describe.each([
  ['openai', (baseURL) => fromOpenAI(new OpenAI({ baseURL, apiKey: 'unused', maxRetries: 0 }), { model: 'm' })],
  [
    'the AI SDK',
    (baseURL) => fromAiSdk(createOpenAICompatible({ name: 'local', baseURL, supportsStructuredOutputs: true })('m')),
  ],
])('through %s', (_, connect) => {
  async function serve(script, rest, guard) {
    const { baseURL, requests, close } = await serveChat(script, rest);
    onTestFinished(close);
    return { model: guardModel(connect(baseURL), { retries: 1, backoffMs: 0, ...guard }), requests };
  }
  const make = (out, { model }, options) => makeTasks({ ...settings, out, writer: modelWriter(model, options) });

  it.each(CHAT_FAULTS)('outlasts %s, and keeps no task from one that lasts', async (_, fault, isOutage) => {
    const passing = await serve([fault, sound, fault], sound);
    expect(await make(scratch(), passing)).toMatchObject({ graph: { edges: 1 }, attempts: 1, kept: 1 });
    expect(passing.requests).toHaveLength(4);

    const out = scratch();
    const lasting = make(out, await serve([sound], fault));
    if (!isOutage) return expect(await lasting).toMatchObject({ kept: 0, rejected: { malformed: 1 } });
    await expect(lasting).rejects.toSatisfy(OutageError.is);
    // The outage used up no attempt, and the graph is not paid for again.
    expect(await make(out, passing)).toMatchObject({ attempts: 1, kept: 1 });
    expect(passing.requests.slice(4).map(isRefining)).toEqual([false]);
  });

  it('gives up on silence, before the headers or after them', async () => {
    const silent = await serve([SILENCES.beforeHeaders], SILENCES.afterHeaders, { timeoutMs: 40 });
    await expect(make(scratch(), silent)).rejects.toThrow('failed 2 times: no reply within 0.04 s');
  });

  it('loses one attempt to a refused prompt, and stops for a refused setting', async () => {
    const out = scratch();
    expect(await make(out, await serve([sound, fails(400)], replies('{}')))).toMatchObject({
      rejected: { unwritten: 1 },
    });
    expect((await rowsOf(join(out, 'journal.jsonl'))).at(-1).detail).toMatch(/refused the prompt.*not now/);
    await expect(make(scratch(), await serve([], fails(400)))).rejects.toSatisfy(InputError.is);
  });

  it('sends a schema, and turns attempts with tool calls into rows, whatever befalls the others', async () => {
    const writer = await serve([], sound);
    const { files } = await make(scratch(), writer, { constrained: true });
    expect(writer.requests[1].response_format.json_schema.schema.required).toEqual(['answer', 'steps', 'question']);

    const { model } = await serve(
      CHAT_FAULTS.map(([, act]) => act),
      solving,
      { retries: 0, concurrency: 1 },
    );
    const [out, { tasks }] = [scratch(), await readTasks(files[0].path)];
    const report = await synthesize({
      model,
      environment: searchEnvironment(),
      tasks,
      out,
      samples: CHAT_FAULTS.length + 1,
    });
    const outages = CHAT_FAULTS.filter(([, , isOutage]) => isOutage).length;
    expect(report).toMatchObject({ ungraded: outages, verified: 1, rows: 1 });
    const [{ messages }] = await rowsOf(out);
    expect(messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'assistant']);
  });
});
