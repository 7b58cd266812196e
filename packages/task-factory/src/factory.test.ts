import { appendFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { OutageError } from '@temperkit/core';
import { scriptedChatModel } from '@temperkit/core/testing';
import { readTasks } from '@temperkit/data';
import { runAgent, searchEnvironment } from '@temperkit/environments';
import { expect, it, vi } from 'vitest';
import { makeTasks } from './factory.ts';
import { taskOf } from './manifest.ts';
import { DOCUMENTS, FILMS, isRefining, rowsOf, scratch, solve, write } from './testing/fixtures.ts';
import { clozeWriter } from './writers/cloze.ts';
import { modelWriter } from './writers/model.ts';

const documents = DOCUMENTS;
const textOf = (out, name = 'search.jsonl') => readFile(join(out, name), 'utf8');

it('writes rows that read back as the admitted tasks, and that an agent can solve from the documents', async () => {
  const report = await makeTasks({ out: scratch(), documents, count: 4 });
  expect(report).toMatchObject({ kept: 4, graph: { concepts: 60, edges: 30 } });
  const [{ path }] = report.files;
  const { tasks, skipped } = await readTasks(path);
  expect(skipped).toEqual([]);
  expect(tasks.map(({ line: _, ...task }) => task)).toEqual((await rowsOf(path)).map(taskOf));
  const environment = searchEnvironment();
  for (const task of tasks) {
    expect(task.metadata.formatVersion).toBe(1);
    const attempt = await runAgent({ environment, task, model: scriptedChatModel(solve) });
    expect(await environment.grade(task, [attempt])).toEqual([1]);
  }
});

it('resumes after an abort, a failure and a torn line to the same file, and repeats no finished work', async () => {
  const [whole, out] = [scratch(), scratch()];
  const expected = await makeTasks({ out: whole, documents, count: 5, concurrency: 1 });
  const cloze = clozeWriter(documents);
  const stop = new AbortController();
  const onEvent = ({ kept }) => kept === 2 && stop.abort(new Error('stopped'));
  await expect(makeTasks({ out, documents, count: 5, signal: stop.signal, onEvent })).rejects.toThrow('stopped');
  expect((await rowsOf(join(out, 'search.jsonl'))).length).toBeGreaterThanOrEqual(2);

  await appendFile(join(out, 'journal.jsonl'), '{"attempt":9,"task":{"prompt":"é');
  const down = () => Promise.reject(new Error('down'));
  await expect(makeTasks({ out, documents, count: 5, writer: { ...cloze, write: down } })).rejects.toThrow('down');

  const done = (await rowsOf(join(out, 'journal.jsonl'))).filter((entry) => 'attempt' in entry).length;
  let writes = 0;
  const writer = { ...cloze, refine: down, write: (brief) => ++writes && cloze.write(brief) };
  await makeTasks({ out, documents, count: 5, concurrency: 3, writer });
  expect(writes).toBe(expected.attempts - done);
  expect(await textOf(out)).toBe(await textOf(whole));
  expect(await textOf(out, 'graph.json')).toBe(await textOf(whole, 'graph.json'));
});

it('refuses other settings, a damaged journal and a folder of other files', async () => {
  const [out, taken] = [scratch(), scratch()];
  await makeTasks({ out, documents, count: 1 });
  await expect(makeTasks({ out, documents, hops: 1 })).rejects.toThrow(/other settings: hops\./);
  await expect(makeTasks({ out, documents: documents.slice(1) })).rejects.toThrow(/writer, search/);
  await appendFile(join(out, 'journal.jsonl'), 'oops\n');
  await expect(makeTasks({ out, documents })).rejects.toThrow(/journal.jsonl line \d+ is damaged/);
  await mkdir(taken);
  await writeFile(join(taken, 'search.jsonl'), 'mine');
  await expect(makeTasks({ out: taken, documents })).rejects.toThrow(/holds other files/);
  await expect(makeTasks({ out: scratch(), documents, count: 0 })).rejects.toThrow(/count/);
  await expect(makeTasks({ out: scratch(), documents, kind: 'office' })).rejects.toThrow(/reads no documents/);
});

it('keeps nothing twice, and nothing of the evaluation set', async () => {
  const first = await makeTasks({ out: scratch(), documents, count: 3 });
  const { tasks: evaluation } = await readTasks(first.files[0].path);
  const again = await makeTasks({ out: scratch(), documents, count: 3, maxAttempts: first.attempts, evaluation });
  expect(again).toMatchObject({ kept: 0, files: [], rejected: { 'in-evaluation': 3 } });
  const few = await makeTasks({ out: scratch(), documents: documents.slice(1, 2), hops: 1, maxAttempts: 12 });
  expect(few).toMatchObject({ kept: 2, rejected: { duplicate: 10 } });
});

it('keeps the tasks that a policy solves sometimes', async () => {
  const run = (reply) =>
    makeTasks({ out: scratch(), documents, count: 2, maxAttempts: 8, policy: { model: scriptedChatModel(reply) } });
  const [always, never] = [await run(solve), await run(() => 'No idea.')];
  expect([always.kept, never.kept]).toEqual([0, 0]);
  expect(always.rejected['too-easy']).toBeGreaterThan(0);
  expect(never.rejected['too-hard']).toBe(always.rejected['too-easy']);
  const sometimes = await run((request) => (request.seed % 5 === 0 ? 'No idea.' : solve(request)));
  expect(sometimes.kept).toBeGreaterThan(0);
});

it("grows a graph and writes a question with a model, which is told of its reply's faults once", async () => {
  const { film, director, year } = FILMS[29];
  const model = scriptedChatModel((request) => {
    const { concepts, passages } = JSON.parse(request.messages[1].content);
    if (isRefining(request)) return JSON.stringify({ finer: concepts.length === 1 ? [director] : [] });
    const numberOf = (name) => passages.find((passage) => passage.name === name).passage;
    const isRetry = request.messages.at(-1).content.includes('steps[1].passage');
    const steps = [film, director].map((query, i) => ({ query, passage: i && !isRetry ? 99 : numberOf(query) }));
    const question = `When did whoever directed the drama ${film} first sail?`;
    return `<think>{</think>Here:\n\`\`\`json\n${JSON.stringify({ answer: Number(year), steps, question })}\n\`\`\``;
  });
  const report = await makeTasks({ out: scratch(), documents, count: 1, seeds: [film], writer: modelWriter(model) });
  expect(await rowsOf(report.files[0].path)).toMatchObject([{ answer: year, concepts: [film, director] }]);
  expect(model.requests).toHaveLength(4);
});

it.each(['I cannot help with that.', '{"answer": "19', '', '{}'])('counts the reply %j as malformed', async (reply) => {
  const writer = modelWriter(scriptedChatModel(() => reply));
  const report = await makeTasks({ out: scratch(), documents, maxAttempts: 2, seeds: ['drama'], writer });
  expect(report).toMatchObject({ graph: { concepts: 1 }, rejected: { malformed: 2 } });
});

it('keeps its concurrency of drafts and of policy attempts under way, and stops at an outage of the policy', async () => {
  const seeds = FILMS.slice(-3).map(({ film }) => film);
  const [writer, policy] = [scriptedChatModel(write), scriptedChatModel(() => new OutageError('down'))];
  const options = { out: scratch(), documents, count: 3, seeds, maxConcepts: 6, writer: modelWriter(writer) };
  policy.pause();
  const making = makeTasks({ ...options, policy: { model: policy, samples: 2 } });
  await vi.waitUntil(() => policy.requests.length === 6, { interval: 1, timeout: 60_000 });
  policy.resume();
  await expect(making).rejects.toThrow('down');
  expect((await rowsOf(join(options.out, 'journal.jsonl'))).filter((entry) => 'attempt' in entry)).toEqual([]);
});

it('holds a constrained model to a schema, shows it no example, and drops what the schema had to cut off', async () => {
  const { film, director } = FILMS[29];
  const model = scriptedChatModel((request) => {
    const reply = JSON.parse(write(request));
    const { properties } = request.responseFormat.json_schema.schema;
    expect(Object.keys(properties)).toEqual(Object.keys(reply));
    if (reply.finer) return JSON.stringify({ finer: [...reply.finer, 'x'.repeat(properties.finer.items.maxLength)] });
    expect(properties.steps.items.properties.passage.maximum).toBe(2);
    return JSON.stringify({ ...reply, question: reply.question.padEnd(properties.question.maxLength, '?') });
  });
  const [out, writer] = [scratch(), modelWriter(model, { constrained: true, passages: 2 })];
  const report = await makeTasks({ out, documents, maxAttempts: 1, seeds: [film], writer });
  expect(report).toMatchObject({ graph: { concepts: 2 }, rejected: { malformed: 1 } });
  expect(await textOf(out, 'journal.jsonl')).toContain('The question did not end');
  expect(await textOf(out, 'graph.json')).toContain(director);
  expect(JSON.stringify(model.requests)).not.toContain('Alder Quay');
});
