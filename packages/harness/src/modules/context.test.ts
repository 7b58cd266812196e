import type { ChatRequest } from '@temperkit/core';
import { type ScriptedReply, scriptedChatModel } from '@temperkit/core/testing';
import { expect, it } from 'vitest';
import { calling, fakeSandbox, resultsIn } from '../../fixtures/world.ts';
import { createHarness } from '../index.ts';
import { sizeOf } from './context.ts';

const OUTPUT = 'x'.repeat(100);
const WORK = calling(['bash', { command: 'a' }], ['bash', { command: 'b' }]);
const asksForSummary = ({ messages }: ChatRequest) => messages.at(-1)?.content.includes('about to be cleared');

async function work(context: string, summary: ScriptedReply = 'So ``` far.') {
  const model = scriptedChatModel((request) => (asksForSummary(request) ? summary : WORK));
  const sandbox = fakeSandbox({}, { stdout: OUTPUT });
  const harness = createHarness({ model, sandbox, config: { context }, limits: { historyChars: 1200, turns: 20 } });
  const result = await harness.run('task');
  const turns = model.requests.filter((request) => !asksForSummary(request));
  return { result, turns, histories: turns.map(({ messages }) => messages.slice(2)) };
}

it('keep sends everything', async () => {
  expect((await work('keep')).histories.at(-1)).toHaveLength(19 * 3);
});

it.each<[string, ScriptedReply?]>([['window'], ['elide'], ['summarize'], ['summarize', WORK], ['summarize', ' ']])(
  '%s stays under the limit, keeps the task and whole turns, and seldom rewrites (%#)',
  async (context, summary) => {
    const { result, turns, histories } = await work(context, summary);
    expect(turns.every(({ messages }) => messages[1]?.content.startsWith('task'))).toBe(true);
    for (const history of histories) {
      expect(sizeOf(history)).toBeLessThanOrEqual(1200);
      expect(history.map(({ role }) => role[0]).join('')).toMatch(/^(att)*$/);
    }
    const rewrites = histories.filter((history, i) => i > 0 && sizeOf(history) <= sizeOf(histories[i - 1] ?? []));
    expect(rewrites.length).toBeGreaterThan(0);
    expect(rewrites.length).toBeLessThan(turns.length / 2);
    expect(resultsIn(result)).toEqual(Array(turns.length * 2).fill(OUTPUT));
  },
);

it('elide removes old results but not those that the model has yet to read', async () => {
  const results = resultsIn({ messages: (await work('elide')).histories[6] ?? [] });
  expect(results).toEqual([...Array(10).fill(expect.stringContaining('was removed')), OUTPUT, OUTPUT]);
});

it("summarize puts the model's own summary, as text, in place of the history", async () => {
  const content = expect.stringMatching(/^task\n\n.*\n````\nSo ``` far.\n````$/);
  expect((await work('summarize')).turns[6]?.messages.slice(1)).toEqual([{ role: 'user', content }]);
});

it.each(['window', 'elide', 'summarize'])('%s keeps the latest follow-up, and roles alternate', async (context) => {
  const model = scriptedChatModel((request) => {
    if (asksForSummary(request)) return 'So far.';
    return model.requests.length === 1 ? 'y'.repeat(2000) : WORK;
  });
  const sandbox = fakeSandbox({}, { stdout: OUTPUT });
  const harness = createHarness({ model, sandbox, config: { context }, limits: { historyChars: 1200, turns: 20 } });
  await harness.run(harness.followUp((await harness.run('task')).state, 'day two'));
  expect(model.requests[1]?.messages.at(-1)).toEqual({ role: 'user', content: 'day two' });
  for (const { messages } of model.requests.slice(1)) {
    expect(messages.filter(({ content }) => content.includes('day two'))).toHaveLength(1);
    expect(messages.map(({ role }) => role[0]).join('')).not.toContain('uu');
  }
  expect(sizeOf(model.requests.at(-1)?.messages ?? [])).toBeLessThan(2000);
});
