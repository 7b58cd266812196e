import { expect, it } from 'vitest';
import { CONVENTIONS, clientsOf, serve, tinyFormat } from './testing/serve.ts';

const parameters = { type: 'object', properties: { a: { type: 'string' }, b: { type: 'number' } } };
const tools = [{ type: 'function', function: { name: 'any', parameters } }];
const ARGUMENTS = [{ a: 'é\n"x"', b: 2 }, {}];
const tool_calls = ARGUMENTS.map((given) => ({
  id: 'x',
  type: 'function',
  function: { name: 'any', arguments: JSON.stringify(given) },
}));

it.for(CONVENTIONS)('under %s, a client finishes a tool loop in one span, whole or streamed', async (name) => {
  const { gateway, scripts } = await serve(await tinyFormat(name), [{ tool_calls }, { content: '{"sum": 2}' }]);
  for (const streams of [false, true]) {
    const attempt = gateway.record({ seed: 1 });
    const { completions } = clientsOf(attempt).openai.chat;
    const messages = [{ role: 'user', content: 'Add.' }];
    const ask = async () =>
      (
        await (streams
          ? completions.stream({ messages, tools }).finalChatCompletion()
          : completions.create({ messages, tools }))
      ).choices[0];
    const { message, finish_reason } = await ask();
    expect([finish_reason, message.content]).toEqual(['tool_calls', null]);
    expect(message.tool_calls.map((call) => JSON.parse(call.function.arguments))).toEqual(ARGUMENTS);
    messages.push(message, ...message.tool_calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: '2' })));
    expect(await ask()).toMatchObject({ finish_reason: 'stop', message: { content: '{"sum": 2}' } });
    expect(attempt.finish().spans.map(({ tokens, mask }) => tokens.filter((_, i) => mask[i]))).toEqual([
      scripts.flat(),
    ]);
  }
});
