import { appendFile, readFile, rm, writeFile } from 'node:fs/promises';
import { OutageError } from '@temperkit/core';
import { scriptedChatModel } from '@temperkit/core/testing';
import { readConversations, readTasks } from '@temperkit/data';
import { numberEnvironment, searchEnvironment } from '@temperkit/environments';
import { expect, it } from 'vitest';
import { makeTasks } from './factory.ts';
import { synthesize } from './flywheel.ts';
import { DOCUMENTS, rowsOf, scratch, solve } from './testing/fixtures.ts';

it("writes an agent's verified attempts as conversations, with their tools", async () => {
  const { files } = await makeTasks({ out: scratch(), documents: DOCUMENTS, count: 2 });
  const { tasks } = await readTasks(files[0].path);
  const out = scratch('sft.jsonl');
  const options = { model: scriptedChatModel(solve), environment: searchEnvironment(), tasks, out, keep: 3 };
  expect(await synthesize(options)).toEqual({ tasks: 2, attempts: 8, ungraded: 0, verified: 8, rows: 2 });
  const { conversations, skipped } = await readConversations(out);
  expect(skipped).toEqual([]);
  expect(conversations.map(({ messages }) => messages)).toEqual((await rowsOf(out)).map(({ messages }) => messages));
  expect(conversations[1].messages.at(-1).content).toBe(`<answer>${tasks[1].answer}</answer>`);
  expect(conversations[1].metadata.tools.map((tool) => tool.function.name)).toContain('read_document');
});

const tasks = [{ id: 'sum', messages: [{ role: 'user', content: '3 + 4?' }], answer: '7' }];

it('keeps the shortest right replies, and fences them for the reader', async () => {
  const out = scratch('sft.jsonl');
  const model = scriptedChatModel(['8', 'After a long and careful count, it is 7', '```\n7', 'It must be 7']);
  const report = await synthesize({ model, environment: numberEnvironment(), tasks, out, keep: 2 });
  expect(report).toMatchObject({ verified: 3, rows: 2 });
  expect((await rowsOf(out)).map(({ messages }) => messages.at(-1).content)).toEqual(['```\n7', 'It must be 7']);
  expect(await readFile(`${out}.md`, 'utf8')).toContain('````text\n```\n7\n````');
  expect(new Set(model.requests.map(({ seed }) => seed)).size).toBe(4);
});

it('keeps no attempt that was ungraded or cut off', async () => {
  const model = scriptedChatModel(['7', 'It is 7 or']);
  const environment = { grade: async () => [null, 1] };
  const options = { model, environment, tasks, samples: 2, minReward: 0, limits: { turnTokens: 2 } };
  expect(await synthesize({ ...options, out: scratch() })).toMatchObject({ ungraded: 1, verified: 0, rows: 0 });
});

const sums = Array.from({ length: 12 }, (_, i) => ({
  id: `sum-${i}`,
  messages: [{ role: 'user', content: `${i}` }],
  answer: `${i}`,
}));
const echo = ({ messages, seed }) => `${'So '.repeat(seed % 3)}${messages.at(-1).content}`;
const adding = (out, reply = echo) => ({
  model: scriptedChatModel(reply),
  environment: numberEnvironment(),
  tasks: sums,
  out,
  keep: 2,
});
const textOf = (file) => readFile(file, 'utf8');

it('resumes to the same files, whatever the concurrency, and samples no finished task again', async () => {
  const [whole, out] = [scratch(), scratch()];
  const expected = await synthesize({ ...adding(whole), concurrency: 1 });
  const stop = new AbortController();
  const onProgress = ({ tasks }) => tasks === 3 && stop.abort(new Error('stopped'));
  await expect(synthesize({ ...adding(out), signal: stop.signal, onProgress })).rejects.toThrow('stopped');
  // As if killed between a task's rows and its line in the journal.
  const lines = (await textOf(`${out}.journal`)).split('\n').slice(0, -1);
  await writeFile(`${out}.journal`, lines.join('\n').slice(0, -5));
  const again = adding(out);
  expect(await synthesize({ ...again, concurrency: 5 })).toEqual(expected);
  expect(again.model.requests).toHaveLength(4 * (sums.length - (lines.length - 2)));
  for (const ending of ['', '.md']) expect(await textOf(out + ending)).toBe(await textOf(whole + ending));
});

it("adds to a reviewer's file, and brings back no deleted row", async () => {
  const out = scratch();
  await synthesize({ ...adding(out), tasks: sums.slice(0, 2), keep: 1 });
  await writeFile(out, (await textOf(out)).split('\n')[1]);
  expect(await synthesize({ ...adding(out), tasks: sums.slice(0, 3), keep: 1 })).toMatchObject({ tasks: 3, rows: 3 });
  expect((await rowsOf(out)).map(({ task }) => task)).toEqual(['sum-1', 'sum-2']);
});

it('refuses a file that it did not start, other settings, a changed task and a file that is gone', async () => {
  const [taken, out] = [scratch('mine.jsonl'), scratch()];
  await appendFile(taken, 'mine');
  await expect(synthesize(adding(taken))).rejects.toThrow(/mine.jsonl exists/);
  await expect(synthesize(adding(`${taken}/below`))).rejects.toThrow(/cannot be written/);
  const options = { ...adding(out), tasks: sums.slice(0, 1) };
  await synthesize(options);
  await expect(synthesize({ ...options, name: 'other', keep: 1 })).rejects.toThrow(/other settings: name, keep\./);
  await expect(synthesize({ ...options, tasks: [{ ...sums[0], answer: '5' }] })).rejects.toThrow(/"sum-0" has changed/);
  await expect(synthesize({ ...options, tasks: [sums[1], sums[1]] })).rejects.toThrow(/two tasks have the id/);
  await rm(out);
  await expect(synthesize(options)).rejects.toThrow(/is gone/);
});

it('passes over a lost task and tries it next time, but stops when task after task is lost', async () => {
  const out = scratch();
  const downFor = (isDown) =>
    adding(out, (request) =>
      isDown(Number(request.messages.at(-1).content)) ? new OutageError('down') : echo(request),
    );
  await expect(synthesize({ ...downFor(() => true), tasks: sums.slice(0, 2) })).rejects.toThrow(/last 2 tasks.*down/);
  await expect(synthesize(downFor((i) => i > 1))).rejects.toThrow(/last 8 tasks.*down/);
  expect(await synthesize(downFor((i) => i === 5))).toMatchObject({ tasks: 11, lost: { tasks: 1, reason: 'down' } });
  expect(await synthesize(adding(out))).toEqual(await synthesize(adding(scratch())));
});
