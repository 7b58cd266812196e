import { scriptedSampler } from '@temperkit/core/testing';
import { expect, test } from 'vitest';
import { FAMILIES, loadFamily, loadXtmlFamily } from '../fixtures/formats.ts';
import { createRecorder } from './recorder.ts';

const schema = { type: 'object' };
const request = {
  messages: [{ role: 'user', content: 'Reply in JSON.' }],
  responseFormat: { type: 'json_schema', json_schema: { schema, strict: true } },
};
const JSON_TEXT = '{"a": "é 😀 </think> <tool_call>"}';
const FORMATS = [...FAMILIES.map((name) => [name, () => loadFamily(name)]), ['xtml', () => loadXtmlFamily('zephyr')]];

const spell = ({ bytes, offsets }, ids) =>
  Buffer.concat(ids.map((id) => bytes.subarray(offsets[id], offsets[id + 1]))).toString();

test.each(FORMATS)(
  'under %s, JSON inside the constraint’s frame is the whole reply, across a pause',
  async (_, load) => {
    const format = await load();
    const body = format.tokenizer.encode(JSON_TEXT);
    const pause = new AbortController();
    const sampler = scriptedSampler(({ constraint }) => [...constraint.opening, ...body, ...constraint.closing], {
      afterToken: (count) => void (count === 3 && pause.abort()),
    });
    const first = createRecorder({ sampler, format, seed: 0 });
    await first.complete({ ...request, signal: pause.signal });
    const state = JSON.parse(JSON.stringify(first.snapshot()));
    const { message, finishReason } = await createRecorder({ sampler, format, seed: 0, state }).complete(request);

    expect([message.content.trim(), finishReason]).toEqual([JSON_TEXT, 'stop']);
    const [{ prompt, constraint }, resumed] = sampler.requests;
    expect(constraint).toMatchObject({ schema, start: prompt.length });
    expect(resumed.constraint.start).toBe(prompt.length);
    expect(format.stopTokens).toContain(constraint.closing.at(-1));
    expect(spell(constraint.spellings, body).trim()).toBe(JSON_TEXT);
    expect(spell(constraint.spellings, format.stopTokens)).toBe('');
  },
);

test('a strict format is refused beside tools', async () => {
  const recorder = createRecorder({ sampler: scriptedSampler([]), format: await loadFamily('qwen3'), seed: 0 });
  const tools = [{ type: 'function', function: { name: 'run' } }];
  await expect(recorder.complete({ ...request, tools })).rejects.toThrow('Leave out "tools"');
});
