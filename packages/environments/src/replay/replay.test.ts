import { join } from 'node:path';
import { scriptedChatModel } from '@temperkit/core/testing';
import { describe, expect, it } from 'vitest';
import { folderOf, PRESET_NAMES, resultsOf } from '../agents.test-support.ts';
import { runAgent } from '../episode/episode.ts';
import { call, play } from '../testing/index.ts';
import { replayEnvironment } from './replay.ts';
import { readReplayTasks, replayTasks } from './tasks.ts';

const calling = (...calls) => ({
  role: 'assistant',
  content: '',
  tool_calls: calls.map((one, i) => ({ id: `c${i}`, type: 'function', function: one })),
});
const find = call('find', { order: 'A1', tags: ['x', 'y'] });
const note = call('note', { text: 'Customer asked.' });
const tools = [
  { type: 'function', function: { name: 'find', parameters: { properties: { limit: { default: 10 } } } } },
  { name: 'note', input_schema: { type: 'object' } },
];
const messages = [
  { role: 'assistant', content: 'Welcome!' },
  { role: 'user', content: 'Where is A1?' },
  { role: 'assistant', content: 'Looking.' },
  calling(find, note),
  { role: 'tool', tool_call_id: 'c0', content: 'shipped' },
  { role: 'tool', tool_call_id: 'c1', content: 'ok' },
  { role: 'assistant', content: 'It has shipped.' },
];
const { tasks } = replayTasks([{ id: 'chat', messages, metadata: { tools } }]);
const [callTurn, textTurn] = tasks;
const making = (...calls) =>
  function* () {
    yield calls;
  };

describe('a log', () => {
  it('is cut at each whole assistant turn that answers something', () => {
    expect(tasks.map(({ id, messages }) => [id, messages.at(-1).role])).toEqual([
      ['chat/3', 'user'],
      ['chat/6', 'tool'],
    ]);
    expect(callTurn.metadata).toMatchObject({ conversation: 'chat', logged: { content: 'Looking.' } });
  });

  it('is read from a file, with tools implied by all of its calls, and bad rows named', async () => {
    const other = [{ role: 'user', content: 'Refund.' }, calling(call('refund', { cents: 5 }))];
    const rows = [{ id: 1, messages }, { id: 1, messages }, { messages: other }, { messages: other, tools: [{}] }];
    const folder = await folderOf({ 'log.jsonl': `${rows.map((row) => JSON.stringify(row)).join('\r\n')}\r\n{"cut` });
    const read = await readReplayTasks(join(folder, 'log.jsonl'));
    expect(new Set(read.tasks.map(({ id }) => id)).size).toBe(5);
    expect(read.tasks[0].metadata.tools.map((tool) => tool.function.name)).toEqual(['find', 'note', 'refund']);
    expect(read.skipped).toMatchObject([{ line: 4, reason: expect.stringContaining('column "tools"') }, { line: 5 }]);
  });
});

describe('replay', () => {
  const environment = replayEnvironment({ freeText: ['note.text'] });

  it.each(PRESET_NAMES)('rewards the logged calls under %s, in any order, and runs none', async (config) => {
    const same = call('find', '{"limit": 10.0, "tags": ["x", "y"], "order": "A1", "page": null}');
    const { reward, trajectory } = await play(environment, callTurn, making(call('note', { text: 'Hi' }), same), {
      config,
    });
    expect([reward, trajectory.stopReason, resultsOf(trajectory)]).toEqual([1, 'stop', []]);
  });

  it("sends the log's prompt and tools, and nothing of a harness", async () => {
    const model = scriptedChatModel(['Hi']);
    await runAgent({ environment, task: callTurn, model, config: 'hermes' });
    expect(model.requests.map((request) => request.messages)).toEqual([messages.slice(0, 2)]);
    expect(model.requests[0].tools.map((tool) => tool.function.name)).toEqual(['find', 'note']);
  });

  it.each([
    ['idling', ''],
    ['claiming success', 'I looked it up and made a note.'],
    ['a call too few', making(find)],
    ['many guesses', making(find, note, call('find', { order: 'A2' }))],
    ['one call twice', making(find, find)],
    ['another value', making(call('find', { order: 'a1', tags: ['x', 'y'] }), note)],
    ['another order in a list', making(call('find', { order: 'A1', tags: ['y', 'x'] }), note)],
    ['empty free text', making(find, call('note', { text: ' ' }))],
    ['malformed arguments', making(find, call('note', '{"text":'))],
    ['endless nesting', making(find, call('note', `{"a": ${'['.repeat(50_000)}${']'.repeat(50_000)}}`))],
  ])('scores 0 for %s', async (_, script) => expect((await play(environment, callTurn, script)).reward).toBe(0));

  it('tells long ids apart', async () => {
    const [right, wrong] = ['1', '2'].map((last) => call('find', `{"id": 1234567890123456789${last}}`));
    const [task] = replayTasks([{ messages: [messages[1], calling(right)] }]).tasks;
    expect((await play(environment, task, making(right))).reward).toBe(1);
    expect((await play(environment, task, making(wrong))).reward).toBe(0);
  });

  it('has a judge compare a reply with the logged one, and rewards no call in its place', async () => {
    const judge = scriptedChatModel(['Score: 9']);
    const judged = replayEnvironment({ judge });
    const rewards = [];
    for (const script of ['On its way.', '', making(find)]) rewards.push((await play(judged, textTurn, script)).reward);
    expect(rewards).toEqual([0.9, 0, 0]);
    expect(JSON.parse(judge.requests[0].messages[1].content)).toMatchObject({ reference: 'It has shipped.' });
  });

  it('refuses a turn that it cannot grade', async () => {
    expect(() => environment.check(textTurn)).toThrow(/Add a judge, or set anyReply/);
    expect((await play(replayEnvironment({ anyReply: true }), textTurn, 'Hi')).reward).toBe(1);
    const logging = (one) => replayTasks([{ messages: [messages[1], calling(one)], metadata: { tools } }]).tasks[0];
    expect(() => environment.check(logging(call('find', '[1]')))).toThrow(/not a JSON object/);
    expect(() => environment.check(logging(call('ship')))).toThrow(/does not declare/);
  });
});
