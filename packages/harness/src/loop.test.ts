import { at, type ChatModel, InputError, OutageError, type Tool } from '@temperkit/core';
import { scriptedChatModel } from '@temperkit/core/testing';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { calling, fakeSandbox, play, resultsIn } from '../fixtures/world.ts';
import { createHarness, defineTool } from './index.ts';

const toolOf = (run: (args: { x?: number }, context: { signal?: AbortSignal }) => unknown, name = 'f'): Tool =>
  defineTool({ name, description: 'A tool.', parameters: z.object({ x: z.number().optional() }), run });

describe('a call that goes wrong', () => {
  it.each([
    ['{"x": 1,', 'are not valid JSON'],
    ['null', 'are null'],
    ['[1]', 'are an array'],
    ['"x"', 'are a string'],
    ['{"x": "1"}', '"x": Invalid input: expected number'],
  ])('does not run on the arguments %s, says why, and goes on', async (args, why) => {
    const run = vi.fn(() => 'ran');
    const { results, stopReason } = await play({ tools: [toolOf(run)] }, ['f', args], ['f', { x: 1 }]);
    expect(results).toEqual([expect.stringContaining(why), 'ran']);
    expect([run.mock.calls.length, stopReason]).toEqual([1, 'stop']);
  });

  it('takes empty arguments as none, and returns other values as JSON', async () => {
    expect((await play({ tools: [toolOf((args) => [args])] }, ['f', ''])).results).toEqual(['[{}]']);
  });

  it('names the tools that exist', async () => {
    const { results } = await play({ tools: [toolOf(() => '')] }, ['constructor', {}]);
    expect(results).toEqual(['Error: There is no tool named "constructor". Use one of: f.']);
  });

  it('shows what a tool threw', async () => {
    const run = () => {
      throw new Error('no stock');
    };
    expect((await play({ tools: [{ ...toolOf(run), run }] }, ['f', {}])).results).toEqual(['Error: no stock']);
  });

  it('lets an outage through, unread by the model', async () => {
    const outage = new OutageError('the sandbox died');
    await expect(play({ tools: [toolOf(() => Promise.reject(outage))] }, ['f', {}])).rejects.toBe(outage);
  });

  it('stops waiting for a tool that hangs, and signals it', async () => {
    const signals: (AbortSignal | undefined)[] = [];
    const tools = [toolOf((_, { signal }) => new Promise(() => signals.push(signal)))];
    const { results, reply } = await play({ tools, limits: { toolTimeoutMs: 5 } }, ['f', {}]);
    expect([results[0], signals[0]?.aborted, reply]).toEqual([expect.stringContaining('after 5 ms'), true, 'done']);
  });

  it('cuts a flood down to both ends, in whole characters', async () => {
    const tools = [toolOf(() => `ab${'😀'.repeat(1e6)}yz`)];
    const { results } = await play({ tools, limits: { resultChars: 10 } }, ['f', {}]);
    expect(results).toEqual(['ab😀\n[1999996 characters cut]\n😀yz']);
  });

  it('answers every call of a turn, but runs only the first few', async () => {
    const model = scriptedChatModel([calling(['f', { x: 1 }], ['f', { x: 2 }], ['f', {}], ['f', {}]), 'done']);
    const result = await createHarness({ model, tools: [toolOf(({ x }) => x)], limits: { callsPerTurn: 2 } }).run('t');
    const refused = expect.stringContaining('2 calls at most');
    expect(resultsIn(result)).toEqual(['1', '2', refused, refused]);
    expect(result.messages.at(-2)).toMatchObject({ tool_call_id: 'call_3', name: 'f' });
  });
});

describe('stop reasons', () => {
  const cutOff = (outputTokens: number): ChatModel => ({
    complete: async () => ({
      message: { role: 'assistant', content: '', ...calling(['f', {}]) },
      finishReason: 'length',
      usage: { inputTokens: 9, outputTokens },
    }),
  });

  it('ends an endless loop, after the calls of its last turn', async () => {
    const model = scriptedChatModel(() => calling(['f', {}]));
    const result = await createHarness({ model, tools: [toolOf(() => 'ok')], limits: { turns: 3 } }).run('task');
    expect([result.stopReason, model.requests.length, resultsIn(result).length]).toEqual(['turns', 3, 3]);
  });

  it.each([
    [8, 'length'],
    [5, 'context'],
  ])('runs no call from a turn cut off after %i of 8 tokens', async (tokens, stopReason) => {
    const run = vi.fn();
    const harness = createHarness({ model: cutOff(tokens), tools: [toolOf(run)], limits: { turnTokens: 8 } });
    expect(await harness.run('task')).toMatchObject({ stopReason, usage: { inputTokens: 9, outputTokens: tokens } });
    expect(run).not.toHaveBeenCalled();
  });

  it('rejects on an outage, and the same state can be stepped again', async () => {
    const harness = createHarness({ model: scriptedChatModel([new Error('overloaded'), 'done']) });
    const state = harness.start('task');
    await expect(harness.step(state)).rejects.toThrow('overloaded');
    expect(state).toEqual(harness.start('task'));
    expect(await harness.run(state)).toMatchObject({ reply: 'done', turns: 1 });
  });

  it('does not spin on a model that only ever aborts', async () => {
    const model: ChatModel = { complete: async (r) => ({ ...(await cutOff(0).complete(r)), finishReason: 'aborted' }) };
    await expect(createHarness({ model }).run('task')).rejects.toThrow('without being asked');
  });
});

describe('a follow-up', () => {
  it('carries the conversation on, and its turns count towards the same limit', async () => {
    const model = scriptedChatModel(['one', 'two']);
    const harness = createHarness({ model, config: { prompt: 'none' }, limits: { turns: 2 } });
    const first = await harness.run('a');
    const second = await harness.run(harness.followUp(JSON.parse(JSON.stringify(first.state)), 'b'));
    expect(second.messages.map(({ content }) => content)).toEqual(['a', 'one', 'b', 'two']);
    expect(model.requests[1]?.messages).toEqual(second.messages.slice(0, 3));
    expect((await harness.run(harness.followUp(second.state, 'c'))).stopReason).toBe('turns');
  });

  it('is refused before the agent has replied', () => {
    const harness = createHarness({ model: scriptedChatModel([]) });
    expect(() => harness.followUp(harness.start('a'), 'b')).toThrow('has not replied');
  });
});

describe('subagents', () => {
  it('fork joins its brief to the task when nothing lies between them', async () => {
    const model = scriptedChatModel([calling(['spawn_agent', { message: 'count' }]), 'three', 'done']);
    await createHarness({ model, config: { subagents: 'fork' } }).run('task');
    expect(model.requests[1]?.messages.slice(1)).toEqual([{ role: 'user', content: 'task\n\ncount' }]);
  });

  it.each([
    ['agent', 'Agent', { prompt: 'count' }, ['count']],
    ['session', 'sessions_spawn', { task: 'count' }, ['count']],
    ['delegate', 'delegate_task', { goal: 'count', context: 'sheep' }, ['count\n\nsheep']],
    ['fork', 'spawn_agent', { message: 'count' }, ['task', '', 'ok', 'count']],
  ])('%s works apart, cannot delegate, and reports back', async (subagents, name, args, seen) => {
    const work = calling(['f', {}]);
    const model = scriptedChatModel([work, calling([name, args], ['f', {}]), calling([name, args]), 'three', 'done']);
    const result = await createHarness({ model, config: { subagents }, tools: [toolOf(() => 'ok')] }).run('task');
    const { messages, tools } = at(model.requests, 2);
    expect(messages.map(({ content }) => content)).toEqual([expect.stringContaining('You are a subagent'), ...seen]);
    expect(tools?.map((tool) => tool.function.name)).toEqual(['f']);
    expect(model.requests[3]?.messages.at(-1)?.content).toContain('no tool named');
    expect([resultsIn(result), result.turns]).toEqual([['ok', 'three', 'ok'], 5]);
  });

  it.each([
    [{ subagentTurns: 2 }, 'stop'],
    [{ turns: 3 }, 'turns'],
  ])('ends a looping subagent under %j', async (limits, stopReason) => {
    const loop = calling(['f', {}]);
    const model = scriptedChatModel([calling(['Agent', { prompt: 'p' }]), loop, loop, 'done']);
    const result = await createHarness({ model, config: { subagents: 'agent' }, limits }).run('task');
    expect([resultsIn(result), result.stopReason]).toEqual([[expect.stringContaining('limit (turns)')], stopReason]);
  });

  it('starts none on bad arguments', async () => {
    expect((await play({ config: 'kimi-code' }, ['Agent', {}])).results[0]).toContain('Agent did not run');
  });
});

describe('setting up', () => {
  const model = scriptedChatModel(() => 'done');

  it("joins the task's system prompt to its own, and passes on the sampling settings", async () => {
    const sampling = { effort: 'low', temperature: 0.5 } as const;
    const modules = { prompt: { mine: () => 'Mine.' } };
    const task = { role: 'user', content: 'task' } as const;
    const harness = createHarness({ model, sampling, modules, config: { prompt: 'mine' } });
    await harness.run([{ role: 'system', content: 'Theirs.' }, task]);
    const messages = [{ role: 'system', content: 'Mine.\n\nTheirs.' }, task];
    expect(model.requests.at(-1)).toMatchObject({ ...sampling, messages, tools: undefined });
  });

  it("lets a task's tool take the place of a module's", async () => {
    const tools = [toolOf(() => 'mine', 'Read'), toolOf(() => 'mine too', 'Agent')];
    const { results } = await play({ config: 'kimi-code', sandbox: fakeSandbox(), tools }, ['Read', {}], ['Agent', {}]);
    expect(results).toEqual(['mine', 'mine too']);
  });

  it.each([
    [() => createHarness({ model, config: 'kimi' }), 'no preset named "kimi". Use one of: minimal, kimi-code'],
    [() => createHarness({ model, config: { context: 'toString' } }), 'Use one of: keep, window'],
    [() => createHarness({ model, config: JSON.parse('{"contxt": "keep"}') }), 'kind of module named "contxt"'],
    [() => createHarness({ model, limits: { turns: 0 } }), 'limits: turns'],
    [() => createHarness({ model, tools: [toolOf(() => 1), toolOf(() => 2)] }), 'Two tools are named "f"'],
    [() => createHarness({ model }).start([]), 'The task'],
    [() => toolOf(() => 1, 'two words'), 'cannot name a tool'],
    [() => defineTool({ name: 'f', description: '', parameters: z.string(), run: String }), 'Use z.object()'],
  ])('refuses bad input %#', (make, message) => {
    expect(make).toThrow(InputError);
    expect(make).toThrow(message);
  });
});
