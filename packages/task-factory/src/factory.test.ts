import { appendFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { scriptedChatModel } from '@temperkit/core/testing';
import { readTasks } from '@temperkit/data';
import { runAgent, searchEnvironment } from '@temperkit/environments';
import { expect, it } from 'vitest';
import { makeTasks } from './factory.ts';
import { taskOf } from './manifest.ts';
import { DOCUMENTS, FILMS, rowsOf, scratch, solve } from './testing/fixtures.ts';
import { clozeWriter } from './writers/cloze.ts';
import { modelWriter } from './writers/model.ts';
import { EXAMPLES } from './writers/prompts.ts';

const documents = DOCUMENTS;
const textOf = (out, name = 'search.jsonl') => readFile(join(out, name), 'utf8');

it('writes rows that read back as the admitted tasks, and that an agent can solve from the documents', async () => {
  const report = await makeTasks({ out: scratch(), documents, count: 8 });
  expect(report).toMatchObject({ kept: 8, graph: { concepts: 60, edges: 30 } });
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
  const expected = await makeTasks({ out: whole, documents, count: 8, concurrency: 1 });
  const cloze = clozeWriter(documents);
  const stop = new AbortController();
  const onEvent = ({ kept }) => kept === 2 && stop.abort(new Error('stopped'));
  await expect(makeTasks({ out, documents, count: 8, signal: stop.signal, onEvent })).rejects.toThrow('stopped');
  expect((await rowsOf(join(out, 'search.jsonl'))).length).toBeGreaterThanOrEqual(2);

  await appendFile(join(out, 'journal.jsonl'), '{"attempt":9,"task":{"prompt":"é');
  const down = () => Promise.reject(new Error('down'));
  await expect(makeTasks({ out, documents, count: 8, writer: { ...cloze, write: down } })).rejects.toThrow('down');

  const done = (await rowsOf(join(out, 'journal.jsonl'))).filter((entry) => 'attempt' in entry).length;
  let writes = 0;
  const writer = { ...cloze, refine: down, write: (brief) => ++writes && cloze.write(brief) };
  await makeTasks({ out, documents, count: 8, concurrency: 3, writer });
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

it('gives generated office weeks and bugs a reference that is admitted', async () => {
  expect(await makeTasks({ out: scratch(), kind: 'office', count: 5 })).toMatchObject({ attempts: 5, kept: 5 });
  const code = await makeTasks({ out: scratch(), kind: 'code', count: 1 });
  expect(code).toMatchObject({ attempts: 1, files: [{ environment: 'repository', tasks: 1 }] });
});

const isRefining = ({ messages }) => messages[0].content.includes('finer concepts');

it.each(['code', 'office'])('admits the %s task that a model is shown as an example', async (kind) => {
  const model = scriptedChatModel((request) => JSON.stringify(isRefining(request) ? { finer: [] } : EXAMPLES[kind]));
  const report = await makeTasks({ out: scratch(), kind, count: 1, seeds: ['Work'], writer: modelWriter(model) });
  expect(report).toMatchObject({ attempts: 1, kept: 1 });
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
