import { scriptedChatModel } from '@temperkit/core/testing';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { calling, fakeSandbox, play } from '../../fixtures/world.ts';
import { createHarness, createHarnessPool, defineTool, MODULES, PRESETS, translated } from '../index.ts';

const toolNamed = (name, text = 'one\ntwo') =>
  defineTool({ name, description: 'A tool.', parameters: z.object({}), run: () => text });
const tools = [toolNamed('find_item')];

it('spells a name in each way', () => {
  expect(Object.values(MODULES.names).map((rename) => rename('find_item'))).toEqual([
    ...['find_item', 'findItem', 'FindItem', 'find-item', 'FIND_ITEM', 'item_find'],
    ...['find_item_tool', 'mcp__task__find_item'],
  ]);
});

it("renames the task's tools alone, and shows results and errors alike", async () => {
  const options = { tools, sandbox: fakeSandbox(), config: { names: 'upper', results: 'json' } };
  const { requests, results } = await play(options, ['FIND_ITEM', {}], ['find_item', {}]);
  expect(requests[0].tools.map((tool) => tool.function.name)).toEqual(['bash', 'FIND_ITEM']);
  expect(results.map((result) => JSON.parse(result).output)).toEqual([
    'one\ntwo',
    expect.stringContaining('no tool named "find_item"'),
  ]);
});

it('cuts a long result before it writes it', async () => {
  const options = {
    tools: [toolNamed('f', '"'.repeat(9000))],
    config: { results: 'json' },
    limits: { resultChars: 500 },
  };
  const { results } = await play(options, ['f', {}]);
  expect(JSON.parse(results[0]).output.length).toBeLessThan(600);
});

it('refuses two tools that a variant gives one name', () => {
  const options = { model: scriptedChatModel([]), tools: [...tools, toolNamed('findItem')] };
  expect(() => createHarness({ ...options, config: { names: 'kebab' } })).toThrow('Two tools are named "find-item"');
});

it.each(Object.entries(MODULES.results))('reads back whatever %s wrote', (_, { write, read }) => {
  const text = fc.string({ unit: fc.constantFrom('a', '"', '\n', '```', '</result>', '\\') });
  fc.assert(
    fc.property(text, (own) => read(write(own)) === own),
    { seed: 1 },
  );
});

it('draws names and results only where they are listed', () => {
  expect(createHarnessPool({ seed: 1 }).training.filter((config) => 'names' in config || 'results' in config)).toEqual(
    [],
  );
  const { training, heldOut } = createHarnessPool({
    seed: 1,
    from: { names: ['plain', 'camel'], results: ['json', 'tags'] },
    holdOut: [{ names: 'camel', results: 'tags' }],
  });
  const pairsOf = (configs) => [...new Set(configs.map(({ names, results }) => `${names} ${results}`))];
  expect([training, heldOut].map(pairsOf)).toEqual([['plain json', 'plain tags', 'camel json'], ['camel tags']]);
});

it('refuses a state that was saved under other names', async () => {
  const [plain, camel] = [{}, { names: 'camel' }].map((config) =>
    createHarness({ model: scriptedChatModel([]), config }),
  );
  await expect(camel.step(plain.start('task'))).rejects.toThrow('other modules');
  await expect(plain.step(camel.start('task'))).rejects.toThrow('other modules');
});

it('translates for a script that knows only the given names', async () => {
  const config = { ...PRESETS.minimal, names: 'pascal', results: 'tags' };
  const script = scriptedChatModel([calling(['find_item', {}], ['bash', { command: 'ls' }]), 'done']);
  const harness = createHarness({ model: translated(script, config), config, tools, sandbox: fakeSandbox() });
  const [, , { tool_calls: calls }, shown] = (await harness.run('task')).messages;
  expect(calls.map((call) => call.function.name)).toEqual(['FindItem', 'bash']);
  expect([shown.content, script.requests[1].messages[3].content]).toEqual([
    '<result>\none\ntwo\n</result>',
    'one\ntwo',
  ]);
});

it.each([{ colors: 'red' }, { tools: undefined }])('refuses a state whose config has %o', async (change) => {
  const harness = createHarness({ model: scriptedChatModel([]) });
  const state = harness.start('task');
  await expect(harness.step({ ...state, config: { ...state.config, ...change } })).rejects.toThrow(
    "The harness's state",
  );
});
