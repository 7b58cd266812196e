/** The official clients, each in a streamed conversation with tools. */
import { describe, expect, it } from 'vitest';
import { clientsOf, serve, tinyFormat } from './testing/serve.ts';

const parameters = { type: 'object', properties: { a: { type: 'number' }, b: { type: 'number' } } };
const add = (text) => ({ id: 'x', type: 'function', function: { name: 'add', arguments: text } });
const SCRIPT = [
  {
    reasoning_content: 'Two sums é.',
    content: 'Adding.',
    tool_calls: [add('{"b": 2.0, "a": 1}'), add('{"a": 3, "b": 4}')],
  },
  { tool_calls: [add('{"a": 3, "b": 7}')] },
  { reasoning_content: 'Done.', content: 'It is 10.\n\ndata: [DONE]\n\n😀' },
];
const sum = ({ a, b }) => String(a + b);
const [SYSTEM, QUESTION] = ['Be exact.', 'Add 1, 2, 3 and 4.'];

/** Each gives the text and the thinking that were streamed, and the output tokens that it was told of. */
const AGENTS = {
  async 'chat completions'({ openai }, seen) {
    const messages = [
      { role: 'developer', content: SYSTEM },
      { role: 'user', content: [{ type: 'text', text: QUESTION }] },
    ];
    const tools = [{ type: 'function', function: { name: 'add', parameters } }];
    for (;;) {
      const stream = openai.chat.completions.stream({
        model: 'm',
        messages,
        tools,
        reasoning_effort: 'xhigh',
        stream_options: { include_usage: true },
      });
      let thinking = '';
      for await (const { choices } of stream) {
        thinking += choices[0]?.delta.reasoning_content ?? '';
        seen.text += choices[0]?.delta.content ?? '';
      }
      const { choices, usage } = await stream.finalChatCompletion();
      seen.thinking += thinking;
      seen.tokens += usage.completion_tokens;
      messages.push({ ...choices[0].message, reasoning_content: thinking });
      if (choices[0].finish_reason !== 'tool_calls') return;
      for (const { id, function: call } of choices[0].message.tool_calls) {
        messages.push({ role: 'tool', tool_call_id: id, content: sum(JSON.parse(call.arguments)) });
      }
    }
  },
  async responses({ openai }, seen) {
    const input = [{ role: 'user', content: QUESTION }];
    const tools = [{ type: 'function', name: 'add', parameters }, { type: 'web_search' }];
    for (;;) {
      const stream = openai.responses.stream({
        model: 'm',
        instructions: SYSTEM,
        input,
        tools,
        reasoning: { effort: 'xhigh' },
      });
      for await (const { type, delta } of stream) {
        if (type === 'response.output_text.delta') seen.text += delta;
        if (type === 'response.reasoning_text.delta') seen.thinking += delta;
      }
      const { output, usage } = await stream.finalResponse();
      seen.tokens += usage.output_tokens;
      const calls = output.filter(({ type }) => type === 'function_call');
      if (calls.length === 0) return;
      input.push(
        ...output,
        ...calls.map((call) => ({
          type: 'function_call_output',
          call_id: call.call_id,
          output: sum(JSON.parse(call.arguments)),
        })),
      );
    }
  },
  async messages({ anthropic }, seen) {
    const messages = [{ role: 'user', content: QUESTION }];
    const tools = [{ name: 'add', input_schema: parameters }];
    for (;;) {
      const stream = anthropic.messages.stream({
        model: 'm',
        max_tokens: 999,
        system: SYSTEM,
        messages,
        tools,
        output_config: { effort: 'max' },
      });
      stream.on('text', (text) => {
        seen.text += text;
      });
      stream.on('thinking', (text) => {
        seen.thinking += text;
      });
      const { content, stop_reason, usage } = await stream.finalMessage();
      seen.tokens += usage.output_tokens;
      if (stop_reason !== 'tool_use') return;
      const results = content.flatMap(({ type, id, input }) =>
        type === 'tool_use' ? { type: 'tool_result', tool_use_id: id, content: sum(input) } : [],
      );
      messages.push({ role: 'assistant', content }, { role: 'user', content: results });
    }
  },
};

describe.for(['chatml', 'xtml'])('under %s', async (template) => {
  const format = await tinyFormat(template);
  const firstPrompt = (effort) =>
    format.prompt(
      [
        { role: 'system', content: SYSTEM },
        { role: 'user', content: QUESTION },
      ],
      { effort, tools: [{ type: 'function', function: { name: 'add', parameters } }] },
    ).tokens;

  it.for(Object.keys(AGENTS))('%s holds a streamed conversation with tools', async (api) => {
    const served = await serve(format, SCRIPT);
    const seen = { text: '', thinking: '', tokens: 0 };
    await AGENTS[api](served, seen);
    expect(seen).toEqual({
      text: `Adding.${SCRIPT[2].content}`,
      thinking: 'Two sums é.Done.',
      tokens: served.scripts.flat().length,
    });
    const prompts = served.sampler.requests.map(({ prompt }) => prompt);
    expect(prompts[0]).toEqual(firstPrompt('max'));
    expect(format.tokenizer.decode(prompts[2].slice(prompts[0].length))).toMatch(/Two sums.*\b3\b.*\b7\b.*\b10\b/s);
  });

  it.for(Object.keys(AGENTS))('%s is recorded as one span of exactly the sampled tokens', async (api) => {
    const { gateway, sampler, scripts } = await serve(format, SCRIPT);
    const attempt = gateway.record({ seed: 1, temperature: 0.8 });
    await AGENTS[api](clientsOf(attempt), { text: '', thinking: '', tokens: 0 });
    const { spans, stopReason } = attempt.finish();
    expect([spans.length, stopReason]).toEqual([1, 'stop']);
    const [{ tokens, mask, logprobs }] = spans;
    expect(tokens.filter((_, i) => mask[i])).toEqual(scripts.flat());
    expect(logprobs).toHaveLength(scripts.flat().length);
    expect(tokens).toEqual([...sampler.requests[2].prompt, ...scripts[2]]);
    expect(sampler.requests[0]).toMatchObject({ prompt: firstPrompt(undefined), temperature: 0.8, topP: 1 });
  });

  it('answers each API whole, with log-probabilities where it has them', async () => {
    const { openai, anthropic, scripts } = await serve(format, [SCRIPT[2]]);
    const messages = [{ role: 'user', content: 'Hi' }];
    const { content } = SCRIPT[2];
    const { choices, usage } = await openai.chat.completions.create({ model: 'm', messages, logprobs: true, seed: 3 });
    expect(choices[0]).toMatchObject({ message: { content, reasoning_content: 'Done.' }, finish_reason: 'stop' });
    expect(Buffer.from(choices[0].logprobs.content.flatMap(({ bytes }) => bytes)).toString()).toBe(
      format.tokenizer.decode(scripts[0]),
    );
    expect(usage.completion_tokens_details.reasoning_tokens).toBeGreaterThan(4);

    const response = await openai.responses.create({
      model: 'm',
      input: 'Hi',
      include: ['message.output_text.logprobs'],
    });
    expect([response.output_text, response.output[1].content[0].logprobs.length]).toEqual([content, scripts[0].length]);
    const message = await anthropic.messages.create({ model: 'm', max_tokens: 999, messages });
    expect(message).toMatchObject({ content: [{ thinking: 'Done.' }, { text: content }], stop_reason: 'end_turn' });
    expect((await anthropic.messages.countTokens({ model: 'm', messages })).input_tokens).toBe(usage.prompt_tokens);
    expect([(await openai.models.list()).data[0].id, (await anthropic.models.list()).data[0].id]).toEqual([
      'temperkit',
      'temperkit',
    ]);
  });
});
