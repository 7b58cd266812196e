import { readFile } from 'node:fs/promises';
import { type AssistantMessage, at, type Message } from '@temperkit/core';
import { scriptedSampler } from '@temperkit/core/testing';
import { describe, expect, it } from 'vitest';
import { loadFamily, loadToolFamily, loadXtmlFamily } from '../fixtures/formats.ts';
import { call, calling, TOOLS } from '../fixtures/turns.ts';
import { createRecorder, encodeConversation, type TurnOptions } from './index.ts';

const QUESTION: Message = { role: 'user', content: 'q' };
const OPTIONS = { tools: TOOLS, effort: 'low' } as const;
const CALLS = { ...calling(call(1, 'add', '{"a": 1.0}'), call(2, 'add', '{}')), reasoning_content: 'hm' };
const ANSWER: AssistantMessage = { role: 'assistant', content: 'done', reasoning_content: 'so' };
const xtml = await loadXtmlFamily('qwen3');

describe.each([
  ['XTML', xtml],
  ['a template with tools', await loadToolFamily()],
  ['smollm', await loadFamily('smollm')],
  ['qwen3', await loadFamily('qwen3')],
  ['llama3', await loadFamily('llama3')],
])('under %s', (_name, format) => {
  const replies = [CALLS, CALLS, ANSWER].map((message) => format.reply([QUESTION], message, OPTIONS));

  /** Restores the recorder from JSON after every call. */
  async function episode(pauseAt = -1) {
    const controller = new AbortController();
    const sampler = scriptedSampler(replies, { afterToken: (n) => (n === pauseAt ? controller.abort() : undefined) });
    let recorder = createRecorder({ sampler, format, seed: 1 });
    const messages: Message[] = [QUESTION];
    const reasons: string[] = [];
    while (reasons.at(-1) !== 'stop') {
      const signal = reasons.includes('aborted') ? undefined : controller.signal;
      const { message, finishReason } = await recorder.complete({ messages, ...OPTIONS, signal });
      recorder = createRecorder({ sampler, format, seed: 1, state: JSON.parse(JSON.stringify(recorder.snapshot())) });
      reasons.push(finishReason);
      if (finishReason === 'aborted') continue;
      messages.push(message);
      for (const { id } of message.tool_calls ?? [])
        messages.push({ role: 'tool', tool_call_id: id, content: `OUT ${id}` });
    }
    return { reasons, ...recorder.trajectory() };
  }

  it('records in one span what SFT would train, and no tool output', async () => {
    const { reasons, spans, messages } = await episode();
    expect(reasons).toEqual(['tool_calls', 'tool_calls', 'stop']);
    expect(spans).toHaveLength(1);
    expect(spans).toMatchObject(encodeConversation(format, messages, OPTIONS));
    const { tokens, mask } = at(spans, 0);
    expect(tokens.filter((_, i) => mask[i])).toEqual(replies.flat());
    expect(format.tokenizer.decode(tokens).match(/(?<=OUT call_)\d_\d/g)).toEqual(['1_1', '1_2', '2_1', '2_2']);
  });

  it('resumes in the middle of a call as if never paused', async () => {
    const { reasons, ...resumed } = await episode(at(replies, 0).length + 30);
    expect(reasons).toEqual(['tool_calls', 'aborted', 'tool_calls', 'stop']);
    expect(await episode()).toMatchObject(resumed);
  });

  it('says `length` when a call is cut off, and goes on', async () => {
    const recorder = createRecorder({ sampler: scriptedSampler(replies), format, seed: 1 });
    const cut = await recorder.complete({ messages: [QUESTION], ...OPTIONS, maxTokens: at(replies, 0).length - 3 });
    expect(cut.finishReason).toBe('length');
    const next = await recorder.complete({ messages: [QUESTION, cut.message, QUESTION], ...OPTIONS });
    expect(next.finishReason).toBe('tool_calls');
  });
});

it.each<[TurnOptions, TurnOptions, number]>([
  [{ tools: TOOLS }, {}, 2],
  [{ tools: [], toolChoice: 'auto' }, {}, 1],
  [{}, { responseFormat: { type: 'json_object' } }, 1],
  [{ tools: TOOLS, toolChoice: 'none' }, { tools: TOOLS }, 2],
])('prompts as the format would when %j becomes %j', async (first, second, spans) => {
  const sampler = scriptedSampler(() => xtml.reply([QUESTION], ANSWER));
  const recorder = createRecorder({ sampler, format: xtml, seed: 1 });
  await recorder.complete({ messages: [QUESTION], ...first });
  const messages = [QUESTION, ANSWER, QUESTION];
  await recorder.complete({ messages, ...second });
  expect(at(sampler.requests, 1).prompt).toEqual(xtml.prompt(messages, second).tokens);
  expect(recorder.trajectory().spans).toHaveLength(spans);
});

it('continues the paused turn of a state that was saved with no options', async () => {
  const state = JSON.parse(await readFile(new URL('../fixtures/recorder-state.json', import.meta.url), 'utf8'));
  const format = await loadFamily('smollm');
  const sampler = scriptedSampler([[...format.tokenizer.encode('z'), at(format.stopTokens, 0)]]);
  const recorder = createRecorder({ sampler, format, seed: 1, state });
  expect(recorder.snapshot()).toEqual(state);
  const { message } = await recorder.complete({ messages: state.open.messages, effort: 'low' });
  expect([message.content, recorder.trajectory().spans.length]).toEqual(['xyz', 1]);
});
