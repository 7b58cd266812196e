import { createRecorder, loadChatFormat, type RecorderState, writeTinyTokenizer } from '@temperkit/chat';
import { at, createRandom, type Random } from '@temperkit/core';
import { scriptedChatModel, scriptedSampler } from '@temperkit/core/testing';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { type Call, calling, fakeSandbox, resultsIn, temporaryFolder } from '../fixtures/world.ts';
import { createHarness, defineTool, type HarnessState } from './index.ts';

const throughJson = <T>(value: T): T => JSON.parse(JSON.stringify(value));

it('records the same tokens and effects, wherever an attempt is aborted, saved and rebuilt', async () => {
  const folder = await temporaryFolder();
  const { stopToken } = await writeTinyTokenizer(folder);
  const format = await loadChatFormat(folder);
  const written = (...calls: Call[]): string =>
    calls.map(([name, args]) => `<tool_call>\n${JSON.stringify({ name, arguments: args })}\n</tool_call>`).join('\n');
  const log = (word: string): Call => ['bash', { command: `echo ${word} >> log` }];
  const replies = [
    written(log('one'), ['memory', { action: 'add', content: 'a note' }]),
    written(['Agent', { prompt: 'help' }], log('three')),
    written(log('two')),
    'a long report '.repeat(15),
    'the summary',
    written(log('four')),
    'done',
  ].map((text) => [...format.tokenizer.encode(text), stopToken]);

  /** Only JSON passes from one step to the next. */
  async function attempt(random: Random) {
    let controller = new AbortController();
    const maybeAbort = (chance: number) => (random() < chance ? controller.abort() : undefined);
    const sampler = scriptedSampler(replies, { afterToken: () => maybeAbort(0.02) });
    let saved: { harness?: HarnessState; recorder?: RecorderState; files?: Record<string, string> } = {};
    for (let steps = 1; ; steps++) {
      controller = new AbortController();
      maybeAbort(0.1);
      const model = createRecorder({ sampler, format, seed: 0, state: saved.recorder });
      const files = fakeSandbox(saved.files);
      const exec: typeof files.exec = async (command, options) => {
        const result = await files.exec(command, options);
        maybeAbort(0.5);
        options?.signal?.throwIfAborted();
        return result;
      };
      const config = saved.harness?.config ?? { context: 'summarize', memory: 'notes', subagents: 'agent' };
      const harness = createHarness({ model, config, sandbox: { ...files, exec }, limits: { historyChars: 300 } });
      const progress = await harness.step(saved.harness ?? harness.start('task'), { signal: controller.signal });
      if (progress.done) return { steps, ...progress.result, trajectory: model.trajectory(), files: files.texts() };
      saved = throughJson({ harness: progress.state, recorder: model.snapshot(), files: files.texts() });
    }
  }

  const { steps, ...whole } = await attempt(() => 1);
  expect(steps).toBe(7 + 6);
  expect(whole).toMatchObject({ reply: 'done', notes: ['a note'], files: { log: 'one\ntwo\nthree\nfour\n' } });
  // One span up to the summary, one for the subagent, one after the summary. Nothing but the replies is trained.
  const trained = whole.trajectory.spans.map(({ tokens, mask }) => tokens.filter((_, index) => mask[index]));
  const turnsBySpan = [
    [0, 1, 4],
    [2, 3],
    [5, 6],
  ];
  expect(trained).toEqual(turnsBySpan.map((turns) => turns.flatMap((turn) => at(replies, turn))));

  for (let seed = 0; seed < 5; seed++) {
    const { steps: taken, ...resumed } = await attempt(createRandom(seed));
    expect(taken).toBeGreaterThan(steps);
    expect(resumed).toEqual(whole);
  }
});

it('does not run again a tool that was interrupted', async () => {
  const controller = new AbortController();
  let runs = 0;
  const run = () => new Promise(() => controller.abort(new Error(`stopped in run ${++runs}`)));
  const tools = [defineTool({ name: 'pay', description: 'Pays.', parameters: z.object({}), run })];
  const harness = createHarness({ model: scriptedChatModel([calling(['pay', {}]), 'done']), tools });
  const states: HarnessState[] = [];
  const onStep = (state: HarnessState) => void states.push(throughJson(state));
  await expect(harness.run('task', { signal: controller.signal, onStep })).rejects.toThrow('stopped in run 1');
  const result = await harness.run(at(states, states.length - 1));
  expect([runs, resultsIn(result)]).toEqual([1, [expect.stringContaining('pay was interrupted')]]);
});

it('refuses a state that is damaged, newer, or from other modules', async () => {
  const model = scriptedChatModel([]);
  const harness = createHarness({ model });
  const state = harness.start('task');
  await expect(harness.step(Object.assign({}, state, { main: null }))).rejects.toThrow('state: main');
  await expect(harness.step(Object.assign({}, state, { formatVersion: 2 }))).rejects.toThrow('formatVersion');
  await expect(createHarness({ model, config: 'codex' }).step(state)).rejects.toThrow('state.config');
});
