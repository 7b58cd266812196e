import { expect, it } from 'vitest';
import { clientsOf, serve, tinyFormat } from './testing/serve.ts';

const format = await tinyFormat('chatml');
const [end] = format.stopTokens;
const user = (content) => ({ role: 'user', content });
const sampledIn = ({ spans }) => spans.map(({ tokens, mask }) => tokens.filter((_, i) => mask[i]));
const talk =
  (attempt) =>
  async (messages, fields = {}, options = {}) =>
    (await clientsOf(attempt).openai.chat.completions.create({ model: 'm', messages, ...fields }, options)).choices[0]
      .message;

it('keeps ids that their text would not give again', async () => {
  const apart = [97, 98, 32, end];
  expect(format.tokenizer.encode('ab')).toHaveLength(1);
  const { gateway, sampler } = await serve(format, [apart]);
  const attempt = gateway.record({ seed: 1 });
  const { content } = await talk(attempt)([user('1')]);
  await talk(attempt)([user('1'), { role: 'assistant', content: content.trim() }, user('2')]);
  expect(sampler.requests[1].prompt.join()).toContain(apart.join());
  expect(sampledIn(attempt.finish())).toEqual([[...apart, ...apart]]);
});

it('starts a span where the agent dropped thinking, changed a message or began another conversation', async () => {
  const { gateway, scripts, sampler } = await serve(format, [{ reasoning_content: 'Hm.', content: 'Yes.' }]);
  const attempt = gateway.record({ seed: 1 });
  const ask = talk(attempt);
  const [reply] = await Promise.all([ask([user('1')]), ask([user('A title?')])]);
  await ask([user('1'), { role: 'assistant', content: 'Yes.' }, user('2')]);
  expect(format.tokenizer.decode(sampler.requests[2].prompt)).not.toContain('Hm.');
  await ask([user('one'), reply, user('2')]);
  expect(sampledIn(attempt.finish())).toEqual(Array(4).fill(scripts[0]));
});

it("reads back Responses' free-text tools, namespaces and sealed thinking", async () => {
  const call = { id: 'x', type: 'function', function: { name: 'edit.patch', arguments: '{"input": "*** a\\n"}' } };
  const { gateway } = await serve(format, [{ reasoning_content: 'Hm é.', tool_calls: [call] }]);
  const attempt = gateway.record({ seed: 1 });
  const { responses } = clientsOf(attempt).openai;
  const fields = {
    tools: [{ type: 'namespace', name: 'edit', tools: [{ type: 'custom', name: 'patch' }] }],
    include: ['reasoning.encrypted_content'],
  };
  const [thought, made] = (await responses.create({ ...fields, input: [user('1')] })).output;
  expect(made).toMatchObject({ type: 'custom_tool_call', namespace: 'edit', name: 'patch', input: '*** a\n' });
  const result = { type: 'custom_tool_call_output', call_id: 'renamed', output: 'ok' };
  await responses.create({
    ...fields,
    input: [user('1'), { ...thought, content: null }, { ...made, call_id: 'renamed' }, result],
  });
  expect(attempt.finish().spans).toHaveLength(1);
});

it('leaves out a turn that its agent hung up on', async () => {
  const leaving = new AbortController();
  const afterToken = (count) => {
    if (count !== 2) return;
    sampler.pause();
    leaving.abort();
  };
  const { gateway, sampler, scripts } = await serve(format, [{ content: 'Yes.' }], { afterToken });
  const attempt = gateway.record({ seed: 1 });
  await expect(talk(attempt)([user('1')], {}, { signal: leaving.signal })).rejects.toThrow();
  await expect.poll(() => sampler.requests[0].signal.aborted, { timeout: 30_000 }).toBe(true);
  sampler.resume();
  expect((await talk(attempt)([user('1')])).content).toBe('Yes.');
  expect(sampledIn(attempt.finish())).toEqual(scripts);
});

it('holds an attempt to its own key, its own limits and its own time', async () => {
  const { gateway } = await serve(format, [{ content: 'Yes.' }], { apiKey: 'owner' });
  const [attempt, other] = [gateway.record({ seed: 1, maxTurns: 1, maxTokens: 2 }), gateway.record({ seed: 2 })];
  for (const wrong of [
    { ...attempt, apiKey: other.apiKey },
    { ...attempt, apiKey: 'owner' },
    { ...attempt, url: gateway.url },
  ]) {
    await expect(talk(wrong)([user('1')])).rejects.toMatchObject({ status: 401 });
  }
  expect((await talk(attempt)([user('1')], { max_tokens: 99 })).content).toBe('Ye');
  await expect(talk(attempt)([user('2')])).rejects.toThrow('has taken its 1 turns');
  expect([attempt.finish().stopReason, other.finish()]).toEqual(['turns', undefined]);
  await expect(talk(attempt)([user('1')])).rejects.toMatchObject({ status: 404 });
});
