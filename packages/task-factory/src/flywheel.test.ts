import { readFile } from 'node:fs/promises';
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
  await expect(synthesize(options)).rejects.toThrow(/sft.jsonl exists/);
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
