import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { scriptedChatModel, scriptedSampler } from './index.ts';

describe('scriptedSampler', () => {
  const request = { prompt: [1], maxTokens: 9, seed: 0 };

  it.each([
    [{}, {}, [5, 6, 7], 'stop'],
    [{ stop: [6] }, {}, [5, 6], 'stop'],
    [{ maxTokens: 2 }, {}, [5, 6], 'length'],
    [{}, { contextLength: 2 }, [5], 'context'],
    [{ signal: AbortSignal.abort() }, {}, [], 'aborted'],
  ])('keeps the contract for %j %j', async (fields, options, tokens, stopReason) => {
    const heard: number[] = [];
    const onToken = (token: number): number => heard.push(token);
    const sample = await scriptedSampler([[5, 6, 7]], options).sample({ ...request, ...fields, onToken });
    expect(sample).toMatchObject({ tokens, stopReason });
    expect(heard).toEqual(tokens);
  });

  it('lets an abort through a pause, then continues the same reply', async () => {
    const sampler = scriptedSampler([[5, 6, 7]], {
      afterToken: (count) => (count === 1 ? sampler.pause() : undefined),
    });
    const controller = new AbortController();
    const call = sampler.sample({ ...request, signal: controller.signal });
    await setImmediate();
    controller.abort();
    const first = await call;
    sampler.resume();
    const rest = await sampler.sample({ ...request, prompt: [1, ...first.tokens] });
    const whole = await scriptedSampler(() => [5, 6, 7]).sample(request);
    expect([first.tokens, rest.tokens]).toEqual([[5], [6, 7]]);
    expect([...first.logprobs, ...rest.logprobs]).toEqual(whole.logprobs);
  });
});

describe('scriptedChatModel', () => {
  const messages = [{ role: 'user', content: 'two words' }] as const;

  it('gives text, tool calls and errors in turn, then runs out', async () => {
    const tool_calls = [{ id: '1', type: 'function', function: { name: 'f', arguments: '{}' } } as const];
    const model = scriptedChatModel(['a b c', { tool_calls }, new Error('overloaded')]);
    expect(await model.complete({ messages, maxTokens: 2 })).toEqual({
      message: { role: 'assistant', content: 'a b' },
      finishReason: 'length',
      usage: { inputTokens: 2, outputTokens: 2 },
    });
    expect(await model.complete({ messages })).toMatchObject({ message: { tool_calls }, finishReason: 'tool_calls' });
    await expect(model.complete({ messages })).rejects.toThrow('overloaded');
    await expect(model.complete({ messages })).rejects.toThrow('reply 4 of 3');
    expect(model.requests).toHaveLength(4);
  });

  it('waits while paused, and spends no reply on an aborted call', async () => {
    const model = scriptedChatModel(['only']);
    const controller = new AbortController();
    model.pause();
    const [aborted, waiting] = [model.complete({ messages, signal: controller.signal }), model.complete({ messages })];
    controller.abort();
    expect((await aborted).finishReason).toBe('aborted');
    expect(await Promise.race([waiting, setImmediate('still waiting')])).toBe('still waiting');
    model.resume();
    expect((await waiting).message.content).toBe('only');
  });
});
