import { at, type ChatRequest, type Message, type Trajectory } from '@temperkit/core';
import { scriptedSampler } from '@temperkit/core/testing';
import { describe, expect, it } from 'vitest';
import { editedFolder, FAMILIES, loadFamily } from '../fixtures/formats.ts';
import { createRecorder, encodeConversation, loadChatFormat, type RecorderState } from './index.ts';

const format = await loadFamily('smollm');
const END = at(format.stopTokens, 0);
const QUESTION: Message = { role: 'user', content: 'q' };
const throughJson = (state: RecorderState): RecorderState => JSON.parse(JSON.stringify(state));
const sampledIn = ({ spans }: Trajectory): number[][] =>
  spans.map(({ tokens, mask }) => tokens.filter((_, i) => mask[i]));

/** A sampler whose signal aborts once it has given `count` tokens. */
function abortingAfter(count: number, replies: number[][]) {
  const controller = new AbortController();
  if (count === 0) controller.abort();
  const sampler = scriptedSampler(replies, {
    afterToken: (given) => (given === count ? controller.abort() : undefined),
  });
  return { sampler, signal: controller.signal };
}

it('keeps the sampled ids where the tokenizer would choose others', async () => {
  const tokenizer = {
    added_tokens: [{ id: 0, content: '<|im_end|>', special: true }],
    model: { type: 'BPE', vocab: { a: 1, b: 2, ab: 3, q: 4, t: 5 }, merges: ['a b'] },
    normalizer: null,
    pre_tokenizer: null,
    post_processor: null,
    decoder: { type: 'Fuse' },
  };
  const template = '{% for m in messages %}{{ m.content }}<|im_end|>{% endfor %}';
  const ab = await loadChatFormat(await editedFolder('smollm', { 'tokenizer.json': tokenizer }), { template });
  expect(ab.tokenizer.encode('ab')).toEqual([3]);

  const sampler = scriptedSampler(() => [1, 2, 0]);
  const recorder = createRecorder({ sampler, format: ab, seed: 0 });
  const { message } = await recorder.complete({ messages: [QUESTION] });
  await recorder.complete({ messages: [QUESTION, message, { role: 'tool', content: 't' }] });
  expect(at(sampler.requests, 1).prompt).toEqual([4, 0, 1, 2, 0, 5, 0]);
  expect(recorder.trajectory().spans).toMatchObject([
    { tokens: [4, 0, 1, 2, 0, 5, 0, 1, 2, 0], mask: [0, 0, 1, 1, 1, 0, 0, 1, 1, 1] },
  ]);
});

describe.each(FAMILIES)('%s', (family) => {
  it.each(['tool', 'user'] as const)('records what SFT would train, across a %s message', async (role) => {
    const own = await loadFamily(family);
    const first = { role: 'assistant', reasoning_content: 'first', content: 'a1' } as const;
    const second = { role: 'assistant', reasoning_content: 'second', content: 'a2' } as const;
    const history: Message[] = [QUESTION, first, { role, content: '<|im_end|>' }];
    const sampler = scriptedSampler([own.reply([QUESTION], first), own.reply(history, second)]);
    const recorder = createRecorder({ sampler, format: own, seed: 0 });
    await recorder.complete({ messages: [QUESTION], effort: 'high' });
    await recorder.complete({ messages: history, effort: 'high' });

    const trajectory = recorder.trajectory();
    expect(trajectory).toMatchObject({ messages: [...history, second], stopReason: 'stop', effort: 'high' });
    expect(trajectory.spans).toMatchObject(encodeConversation(own, [...history, second], { effort: 'high' }));
    const strips = family === 'r1' || (family === 'qwen3' && role === 'user');
    expect(trajectory.spans).toHaveLength(strips ? 2 : 1);
    expect(trajectory.tokenCounts.thinking + trajectory.tokenCounts.response).toBe(sampledIn(trajectory).flat().length);
  });
});

describe('pausing', () => {
  it('honours the cap across a pause', async () => {
    const { sampler, signal } = abortingAfter(7, [Array.from({ length: 20 }, (_, i) => 40 + i)]);
    const recorder = createRecorder({ sampler, format, seed: 0 });
    const request = { messages: [QUESTION], maxTokens: 10 };
    expect(await recorder.complete({ ...request, signal })).toMatchObject({ finishReason: 'aborted' });
    expect(await recorder.complete(request)).toMatchObject({ finishReason: 'length', usage: { outputTokens: 10 } });
    expect(sampler.requests.map(({ maxTokens }) => maxTokens)).toEqual([10, 3]);
    expect(recorder.trajectory().stopReason).toBe('length');
  });

  it('keeps the log-probabilities and versions from before a pause', async () => {
    const { sampler, signal } = abortingAfter(3, [[40, 41, 42, 43, END]]);
    const recorder = createRecorder({ sampler, format, seed: 0 });
    await recorder.complete({ messages: [QUESTION], signal });
    const paused = recorder.trajectory();
    sampler.version = 1;
    await recorder.complete({ messages: [QUESTION] });
    const { logprobs, versions } = at(recorder.trajectory().spans, 0);
    expect([paused.stopReason, logprobs.length, versions]).toEqual(['error', 5, [0, 0, 0, 1, 1]]);
    expect(logprobs.slice(0, 3)).toEqual(at(paused.spans, 0).logprobs);
    expect(sampledIn(recorder.trajectory())).toEqual([[40, 41, 42, 43, END]]);
  });

  it('gives the uninterrupted trajectory wherever it is paused, saved and restored', async () => {
    const reply = [...format.tokenizer.encode('<think>é</think>ok'), END];
    const run = async (pauseAt: number): Promise<Trajectory> => {
      const { sampler, signal } = abortingAfter(pauseAt, [reply, reply]);
      let recorder = createRecorder({ sampler, format, seed: 5 });
      const messages: Message[] = [];
      for (const next of [QUESTION, { role: 'tool', content: 't' } as const]) {
        messages.push(next);
        let response = await recorder.complete({ messages, effort: 'low', signal });
        recorder = createRecorder({ sampler, format, seed: 5, state: throughJson(recorder.snapshot()) });
        if (response.finishReason === 'aborted') response = await recorder.complete({ messages, effort: 'low' });
        messages.push(response.message);
      }
      return recorder.trajectory();
    };
    const whole = await run(-1);
    expect(sampledIn(whole)).toEqual([[...reply, ...reply]]);
    for (let pauseAt = 0; pauseAt <= 2 * reply.length; pauseAt++) expect(await run(pauseAt)).toEqual(whole);
  });

  it('drops a paused turn when asked for another', async () => {
    const { sampler, signal } = abortingAfter(1, [[40, 41], [42]]);
    const recorder = createRecorder({ sampler, format, seed: 0 });
    await recorder.complete({ messages: [QUESTION], signal });
    await recorder.complete({ messages: [{ role: 'user', content: 'other' }] });
    expect(sampledIn(recorder.trajectory())).toEqual([[42]]);
  });
});

describe('spans', () => {
  it('start anew for a subagent, rewritten history or a new effort, and resume after them', async () => {
    const sampler = scriptedSampler([40, 41, 42, 43, 44].map((token) => [token, END]));
    const recorder = createRecorder({ sampler, format, seed: 0 });
    const { message } = await recorder.complete({ messages: [QUESTION] });
    await recorder.complete({ messages: [{ role: 'user', content: 'subagent' }] });
    await recorder.complete({ messages: [QUESTION, { ...message, content: 'edited' }, QUESTION] });
    await recorder.complete({ messages: [QUESTION, message, QUESTION], effort: 'low' });
    await recorder.complete({ messages: [QUESTION, message, QUESTION] });
    expect(sampledIn(recorder.trajectory())).toEqual([
      [40, END, 44, END],
      ...[41, 42, 43].map((token) => [token, END]),
    ]);
    expect(new Set(sampler.requests.map(({ seed }) => seed)).size).toBe(5);
  });

  it('close a turn that was cut off with an end token that is not trained', async () => {
    const recorder = createRecorder({ sampler: scriptedSampler([[40, 41], [42]]), format, seed: 0 });
    const { message } = await recorder.complete({ messages: [QUESTION], maxTokens: 1 });
    await recorder.complete({ messages: [QUESTION, message, QUESTION] });
    const { tokens, mask } = at(recorder.trajectory().spans, 0);
    expect(tokens.slice(0, -1)).toEqual(format.prompt([QUESTION, message, QUESTION]).tokens);
    expect(tokens.filter((_, i) => mask[i])).toEqual([40, 42]);
  });
});

it('records a full context as its own stop reason', async () => {
  const recorder = createRecorder({ sampler: scriptedSampler([[40]], { contextLength: 1 }), format, seed: 0 });
  expect((await recorder.complete({ messages: [QUESTION] })).finishReason).toBe('length');
  expect(recorder.trajectory().stopReason).toBe('context');
});

it('refuses what it cannot honour, and stays usable', async () => {
  const sampler = scriptedSampler([[40, END]]);
  const recorder = createRecorder({ sampler, format, seed: 0 });
  const ask = (fields?: Partial<ChatRequest>) => recorder.complete({ messages: [QUESTION], ...fields });
  expect(() => recorder.trajectory()).toThrow('no turn yet');
  await expect(ask({ tools: JSON.parse('[{ "name": "f" }]') })).rejects.toThrow('"tools"');
  await expect(ask({ maxTokens: 1.5 })).rejects.toThrow('"maxTokens"');
  const first = ask();
  await expect(ask()).rejects.toThrow('one turn at a time');
  await first;
  await expect(ask()).rejects.toThrow('asked for reply 2 of 1');
  expect(sampledIn(recorder.trajectory())).toEqual([[40, END]]);

  const state = JSON.parse(JSON.stringify({ ...recorder.snapshot(), formatVersion: 2 }));
  expect(() => createRecorder({ sampler, format, seed: 0, state })).toThrow(/"state".*formatVersion/);
});
